import { z } from 'zod';
import { flag, type SettingsReader } from '../../core/settings/settings-reader.ts';

export interface TokenSettings {
  readonly secret?: string | undefined;
  readonly jwksUrl?: string | undefined;
  readonly issuer?: string | undefined;
  /** A token must be for one of these. */
  readonly audiences?: readonly string[] | undefined;
  readonly acceptsIdTokens?: boolean | undefined;
  /** The algorithms that are accepted, whatever a token's own header asks for. */
  readonly algorithms: readonly string[];
}

// RFC 7518, section 3.2: an HS256 key is at least as long as the hash.
const secret = z.string().refine((value) => Buffer.byteLength(value) >= 32, {
  error: 'must be at least 32 bytes long; `openssl rand -hex 32` makes one',
});

const text = z.string().trim();
const list = text
  .transform((names) => names.split(/\s*,\s*/).filter(Boolean))
  .refine((names) => names.length > 0, { error: 'must name an audience' });
const httpUrl = text.pipe(z.url({ protocol: /^https?$/, error: 'must be an http or https URL' }));

const PUBLIC_KEY_ALGORITHMS = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(
  ' ',
);

export function readTokenSettings(reader: SettingsReader): TokenSettings {
  const hasSecret = reader.has('JWT_SECRET');
  const hasKeySet = reader.has('JWKS_URL');
  if (hasSecret && hasKeySet) reader.report('JWT_SECRET', 'and JWKS_URL are both set; keep one of them');
  if (reader.production && !hasSecret && !hasKeySet) {
    reader.report('JWT_SECRET', 'or JWKS_URL must be set in production, to verify tokens');
  }
  if (reader.production && hasKeySet && !reader.has('JWT_AUDIENCE')) {
    reader.report(
      'JWT_AUDIENCE',
      "must be set with JWKS_URL in production, or tokens for the provider's other APIs would pass; for Clerk, list your pages' origins",
    );
  }
  return {
    secret: reader.optional('JWT_SECRET', secret),
    jwksUrl: reader.optional('JWKS_URL', httpUrl),
    issuer: reader.optional('JWT_ISSUER', text),
    audiences: reader.optional('JWT_AUDIENCE', list),
    acceptsIdTokens: reader.optional('JWT_ACCEPT_ID_TOKENS', flag),
    algorithms: hasKeySet ? PUBLIC_KEY_ALGORITHMS : ['HS256'],
  };
}
