import { UsageError } from '../../core/usage-error.ts';
import { HMAC_SCHEMES } from '../../signatures/hmac-schemes.ts';
import { keyOf } from '../../signatures/webhook-secrets.ts';
import { signWebhook } from '../../signatures/webhook-signatures.ts';
import type { AuthFunction } from '../../upstream/definition/auth.ts';
import type { CallTenant } from '../../upstream/tenants/call-tenant.ts';

const SCHEME = HMAC_SCHEMES['standard-webhooks'];
/** The Standard Webhooks specification asks for at least this many random bytes. */
const SHORTEST_KEY_BYTES = 24;

/**
 * Signs each attempt as Standard Webhooks does, with the tenant's secret. The event's id is the write's idempotency
 * key, so a receiver can recognise a repeat.
 */
export function standardWebhooks(secretOf: (tenant: CallTenant) => Promise<string> | string): AuthFunction {
  return async ({ tenant, db, body = '', idempotencyKey }) => {
    if (idempotencyKey === undefined) throw new UsageError('standardWebhooks() signs only writes.');
    const secret: unknown = await secretOf({ tenant, db });
    if (typeof secret !== 'string' || (keyOf(SCHEME, secret)?.length ?? 0) < SHORTEST_KEY_BYTES)
      throw new UsageError(
        `A tenant's signing secret must be whsec_ and at least ${SHORTEST_KEY_BYTES} bytes in base64.`,
      );
    return signWebhook(SCHEME, secret, Buffer.from(body), idempotencyKey, Date.now());
  };
}
