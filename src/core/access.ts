// These belong to the gateway's API. They are here so that `import 'breakwater'` loads none of the gateway.
import { BreakwaterError } from './breakwater-error.ts';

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

/** The caller, or UNAUTHENTICATED where the request has no token. */
export function signedIn<Caller extends object>(caller: Caller | null): Caller {
  if (caller) return caller;
  throw new BreakwaterError(
    'UNAUTHENTICATED',
    'This needs a token. Send it as "Authorization: Bearer <token>".',
  );
}
