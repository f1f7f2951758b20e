/** What `@public` and `@scope` say in an SDL. */
export interface Access {
  /** Needs no token. Without this, a root field or an entity needs a valid one. */
  readonly public?: boolean;
  /** Needs a token with all of these scopes. */
  readonly scopes?: readonly string[];
}

/** The `extensions` of a field or a type in a schema that is made in code: `extensions: access({ public: true })`. */
export function access(rule: Access): { readonly breakwater: Access } {
  return { breakwater: rule };
}
