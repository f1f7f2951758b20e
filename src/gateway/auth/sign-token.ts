import { SignJWT } from 'jose/jwt/sign';
import { type Duration, milliseconds } from '../../core/values/duration.ts';
import { StartupError } from '../../core/startup-error.ts';
import type { TokenSettings } from './token-settings.ts';

export interface TokenRequest {
  readonly id: string;
  readonly scopes?: readonly string[];
  readonly lifetime?: Duration;
  /** More claims, for a project whose `caller` option reads them. */
  readonly claims?: Readonly<Record<string, unknown>>;
}

/** For development and tests; in production, tokens come from an identity provider. */
export async function signToken(settings: TokenSettings, request: TokenRequest): Promise<string> {
  const { secret, issuer, audiences } = settings;
  const { id, scopes = [], lifetime = '30d', claims } = request;
  if (!secret) throw new StartupError('With JWKS_URL set, only the identity provider can sign a token.');
  return new SignJWT({
    sub: id,
    iss: issuer,
    aud: audiences?.[0],
    scope: scopes.join(' ') || undefined,
    ...claims,
  })
    .setProtectedHeader({ alg: 'HS256' })
    .setExpirationTime(new Date(Date.now() + milliseconds(lifetime, "A token's lifetime")))
    .sign(Buffer.from(secret));
}
