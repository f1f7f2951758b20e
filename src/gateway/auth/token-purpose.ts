import type { JWTPayload } from 'jose';

export function hasAudience(audiences: readonly string[], claims: JWTPayload): boolean {
  const named: unknown[] = [claims.aud ?? audienceWithoutAud(claims)].flat();
  return audiences.some((audience) => named.includes(audience));
}

/**
 * Cognito's access tokens name their app client, unless they are bound to a resource. Clerk's session tokens name the
 * origin of the page that asked for them. Other providers put a client's id in `azp`, which is no audience.
 */
function audienceWithoutAud({ token_use, client_id, azp }: JWTPayload): unknown {
  if (token_use === 'access') return client_id;
  return typeof azp === 'string' && azp.includes('://') ? azp : undefined;
}

/** An ID token tells a client who signed in, and grants nothing. It may have the API's own keys and audience. */
export function isIdToken(claims: JWTPayload, headerType: unknown): boolean {
  const has = (...names: string[]): boolean => names.some((name) => claims[name] !== undefined);
  // Cognito, Keycloak and Okta mark their ID tokens, in these three ways.
  if (claims.token_use === 'id' || claims.typ === 'ID' || String(claims.jti).startsWith('ID.')) return true;
  const saysAccess =
    claims.token_use === 'access' ||
    claims.typ === 'Bearer' ||
    /^(application\/)?at\+jwt$/i.test(String(headerType)) ||
    has('scope', 'scp');
  if (saysAccess || !has('iss') || !has('aud')) return false;
  // Entra's access tokens always name the client that asked for them.
  const entraWithoutClient = has('tid') && has('ver') && !has('azp', 'appid', 'idtyp');
  return entraWithoutClient || has('nonce', 'at_hash', 'c_hash');
}

/** A provider signs its refresh and logout tokens with the same keys. */
export function isRefreshOrLogoutToken({ typ, token_use }: JWTPayload, headerType: unknown): boolean {
  return /^(refresh|offline|logout)$/i.test(String(token_use ?? typ)) || headerType === 'logout+jwt';
}
