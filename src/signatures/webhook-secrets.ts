import { randomBytes } from 'node:crypto';
import { variablePrefix } from '../core/settings/upstream-variables.ts';
import type { HmacScheme } from './hmac-schemes.ts';

export function secretVariable(webhook: string): string {
  return `${variablePrefix(webhook).replaceAll('.', '_')}_WEBHOOK_SECRET`;
}

/**
 * Splits a variable into its comma-separated secrets. Supabase shows a secret as `v1,whsec_…`, and puts `|` between
 * several. Its `v1` names the kind of signature, and must not be taken for a secret.
 */
export function splitSecrets(text: string): string[] {
  return text
    .split(/(?:^|[,|])\s*v1,\s*(?=whsec_)|,/)
    .map((secret) => secret.trim())
    .filter(Boolean);
}

/** Generates a random secret that is valid for the scheme. */
export function makeSecret({ key }: Pick<HmacScheme, 'key'> = {}): string {
  return key === 'hex' ? randomBytes(32).toString('hex') : `whsec_${randomBytes(24).toString('base64')}`;
}

/** Decodes the HMAC key from a secret. Returns undefined if the secret isn't in the scheme's encoding. */
export function keyOf({ key = 'text' }: Pick<HmacScheme, 'key'>, secret: string): Buffer | undefined {
  if (key === 'text') return Buffer.from(secret);
  const spelled = secret.replace(/^whsec_/, '');
  const isValid = key === 'hex' ? /^([0-9a-f]{2})+$/i.test(spelled) : /^[\w+/-]{2,}={0,2}$/.test(spelled);
  return isValid ? Buffer.from(spelled, key) : undefined;
}
