import { BreakwaterError } from '../../core/breakwater-error.ts';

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

export function standardCaller({ sub, scope }: Claims): Caller {
  return { id: sub, scopes: typeof scope === 'string' ? scope.split(' ').filter(Boolean) : [] };
}

/** The caller, or UNAUTHENTICATED where the request has no token. */
export function signedIn(caller: Caller | null): Caller {
  if (caller) return caller;
  throw new BreakwaterError(
    'UNAUTHENTICATED',
    'This needs a token. Send it as "Authorization: Bearer <token>".',
  );
}
