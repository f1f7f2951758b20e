import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Actor } from '../core/actor.ts';
import { BreakwaterError } from '../core/breakwater-error.ts';
import { isLoopback } from '../core/settings/loopback.ts';
import type { Caller } from '../gateway/auth/caller.ts';
import type { TokenVerifier } from '../gateway/auth/token-verifier.ts';
import { AdminRefusal } from './admin-refusal.ts';

export interface Access {
  readonly sharedToken: string | undefined;
  /** Verifies operators' own tokens. Undefined where no key is configured. */
  readonly verifier: TokenVerifier | undefined;
}

/** Any one of these scopes lets an operator read, or act. */
const SCOPES = {
  read: ['breakwater:view', 'breakwater:operate'],
  act: ['breakwater:operate'],
};

/** Rejects requests from other web sites. Listening on loopback doesn't stop a page in the operator's own browser. */
export function refuseOtherSites({ host, origin }: IncomingHttpHeaders, token: string | undefined): void {
  const asked = URL.parse(`http://${host ?? ''}`);
  // With DNS rebinding, a site points its own name at this address and becomes same-origin. It can't know a token, so
  // without a token the host must be a loopback name.
  if (!token && !(asked && isLoopback(asked.hostname))) {
    throw new AdminRefusal(403, 'Reach the admin port as localhost, or set ADMIN_TOKEN to use another name.');
  }
  if (origin !== undefined && URL.parse(origin)?.host !== (asked?.host ?? '')) {
    throw new AdminRefusal(403, 'The admin port takes no requests from other sites.');
  }
}

/** Returns who has sent a request, or throws unless they may do what it needs. */
export async function authorize(
  { authorization }: IncomingHttpHeaders,
  needs: keyof typeof SCOPES,
  { sharedToken, verifier }: Access,
): Promise<Actor> {
  if (!authorization) {
    if (sharedToken)
      throw new AdminRefusal(
        401,
        `The admin port needs an operator's own token, or its ADMIN_TOKEN, as "Authorization: Bearer <token>".`,
      );
    return { kind: 'loopback' };
  }
  const given = /^bearer +(.*)$/i.exec(authorization)?.[1] ?? '';
  if (sharedToken && timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', sharedToken, 'buffer')))
    return { kind: 'shared-token' };

  // A token is judged even where none is needed. Otherwise an operator whose token has expired would act without a name.
  const caller = verifier && isJwt(given) ? await verify(authorization, verifier) : null;
  if (!caller) throw new AdminRefusal(401, "That is not the value of ADMIN_TOKEN, nor an operator's token.");
  if (SCOPES[needs].some((scope) => caller.scopes.includes(scope)))
    return { kind: 'operator', id: caller.id };
  throw new AdminRefusal(403, `To ${needs} here, your token needs the scope ${SCOPES[needs].join(' or ')}.`);
}

/** A JWT has three parts, of which the first is a JSON object in base64url. */
export function isJwt(token: string): boolean {
  return /^e[wy][\w-]+\.[\w-]+\.[\w-]+$/.test(token);
}

async function verify(header: string, verifier: TokenVerifier): Promise<Caller | null> {
  try {
    return await verifier.callerOf(header);
  } catch (error) {
    // A project's `caller` function may refuse with either code.
    if (!(error instanceof BreakwaterError) || !['UNAUTHENTICATED', 'FORBIDDEN'].includes(error.code))
      throw error;
    throw new AdminRefusal(error.code === 'FORBIDDEN' ? 403 : 401, error.message);
  }
}
