/** Whom a verified token stands for. A project adds to it with the `caller` option and `declare module`. */
export interface Caller {
  readonly id: string;
  readonly scopes: readonly string[];
}

export interface Claims {
  readonly sub: string;
  readonly exp: number;
  readonly [claim: string]: unknown;
}

export type CallerFromClaims = (claims: Claims) => Caller | null | Promise<Caller | null>;

/** Most providers give `scope` as text. Entra gives `scp` as text, and Okta gives it as a list. */
export function standardCaller({ sub, scope, scp }: Claims): Caller {
  const names = [scope, scp].flatMap((given): unknown =>
    typeof given === 'string' ? given.split(' ') : given,
  );
  return {
    id: sub,
    scopes: [...new Set(names.filter((name): name is string => typeof name === 'string' && name !== ''))],
  };
}
