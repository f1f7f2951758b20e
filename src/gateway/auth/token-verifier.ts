import type { JWTVerifyResult } from 'jose';
import { JOSEError, JWTClaimValidationFailed, JWTExpired } from 'jose/errors';
import { decodeJwt } from 'jose/jwt/decode';
import { jwtVerify } from 'jose/jwt/verify';
import { LRUCache } from 'lru-cache';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { CancelTimer, Clock } from '../../core/clock.ts';
import { Refusal } from '../refusal.ts';
import { isStorable } from '../schema/storable-text.ts';
import { type Caller, type CallerFromClaims, type Claims, standardCaller } from './caller.ts';
import type { KeySource } from './key-source.ts';
import { hasAudience, isIdToken, isRefreshOrLogoutToken } from './token-purpose.ts';
import type { TokenSettings } from './token-settings.ts';

/** How long the result of a project's `caller` hook is kept for a token. */
const REMEMBER_MS = 5 * 60_000;
/** A provider's clock may be ahead of ours, and a client uses a new token at once. */
const SKEW_SECONDS = 10;
const TIMER_SLACK_MS = 5;
const CACHE_BYTES = 32 * 2 ** 20;
const ENTRY_BYTES = 300;

interface Verified {
  readonly caller: Caller;
  readonly until: number;
  readonly keysVersion: number;
}

/** Checking a signature costs more than the rest of a small request, so verified tokens are remembered. */
export class TokenVerifier {
  readonly #settings: TokenSettings;
  readonly #keys: KeySource;
  readonly #toCaller: CallerFromClaims;
  readonly #verified = new LRUCache<string, Verified>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (_, header) => header.length + ENTRY_BYTES,
  });

  constructor(settings: TokenSettings, keys: KeySource, toCaller: CallerFromClaims = standardCaller) {
    this.#settings = settings;
    this.#keys = keys;
    this.#toCaller = toCaller;
  }

  /** Takes the Authorization header. An empty one, as clients send while signed out, is no token. */
  callerOf(header: string | undefined): Caller | null | Promise<Caller> {
    const known = this.knownCallerOf(header);
    return known === undefined ? this.#verify(header!, this.#keys.version()) : known;
  }

  /** Gives undefined for a token that must be verified first. */
  knownCallerOf(header: string | undefined): Caller | null | undefined {
    if (!header) return null;
    const known = this.#verified.get(header);
    return known?.keysVersion === this.#keys.version() && Date.now() < known.until ? known.caller : undefined;
  }

  async #verify(header: string, keysVersion: number): Promise<Caller> {
    const claims = await this.#claimsOf(header);
    const mapped = await this.#toCaller(claims);
    if (!mapped) throw invalidToken('is not accepted here');
    if (!isUsableId(mapped.id)) throw invalidToken('must name its caller in 1 to 255 storable characters');
    // Frozen, because every request with this token gets the same object.
    const caller = Object.freeze({ ...mapped, scopes: Object.freeze([...mapped.scopes]) });
    const until = Math.min(claims.exp * 1000, Date.now() + REMEMBER_MS);
    this.#verified.set(header, { caller, until, keysVersion });
    return caller;
  }

  async #claimsOf(header: string): Promise<Claims> {
    const token = tokenIn(header);
    if (!token) throw invalidToken('must be sent as "Authorization: Bearer <token>"');
    const { payload: claims, protectedHeader } = await this.#checkSigned(token);
    const { audiences, acceptsIdTokens } = this.#settings;
    // jose applies its clock tolerance to `exp` too, which would let every token outlive its expiry.
    if (claims.exp * 1000 <= Date.now()) throw invalidToken('has expired');
    if (isRefreshOrLogoutToken(claims, protectedHeader.typ)) throw invalidToken('is not an access token');
    if (!acceptsIdTokens && isIdToken(claims, protectedHeader.typ))
      throw invalidToken('is an ID token; send the access token');
    // Clerk signs a token for a user who has yet to finish signing in, and its own SDKs take that user as signed out.
    if (claims.sts === 'pending') throw invalidToken('is for a sign-in that is not finished');
    if (audiences && !hasAudience(audiences, claims)) throw invalidToken('has no acceptable "aud"');
    return claims;
  }

  async #checkSigned(token: string): Promise<JWTVerifyResult<Claims>> {
    const { issuer, algorithms } = this.#settings;
    try {
      return await jwtVerify<Claims>(token, this.#keys.getKey, {
        issuer,
        algorithms: [...algorithms],
        requiredClaims: ['exp', 'sub'],
        clockTolerance: SKEW_SECONDS,
      });
    } catch (error) {
      if (error instanceof JWTExpired) throw invalidToken('has expired');
      if (error instanceof JWTClaimValidationFailed) throw invalidToken(`has no acceptable "${error.claim}"`);
      if (error instanceof JOSEError)
        throw invalidToken('is not a JWT signed with a key that is trusted here');
      if (error instanceof BreakwaterError)
        throw new Refusal(503, error.code, error.message, { retryAfterMs: error.retryAfterMs });
      throw error;
    }
  }
}

/** Calls back when the token in a verified header expires. It gives undefined if there is no token. */
export function whenExpired(
  clock: Clock,
  header: string | undefined,
  callback: () => void,
): CancelTimer | undefined {
  if (!header) return undefined;
  // A timer may fire a moment early, and the client would come back with the same token.
  return clock.after(decodeJwt(tokenIn(header)!).exp! * 1000 - Date.now() + TIMER_SLACK_MS, callback);
}

function tokenIn(header: string): string | undefined {
  return /^Bearer +(\S+)$/i.exec(header)?.[1];
}

function isUsableId(id: unknown): boolean {
  return typeof id === 'string' && /^.{1,255}$/su.test(id) && isStorable(id);
}

function invalidToken(problem: string): Refusal {
  return new Refusal(401, 'UNAUTHENTICATED', `The token ${problem}.`, {
    headers: { 'www-authenticate': 'Bearer error="invalid_token"' },
  });
}
