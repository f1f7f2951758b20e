import { DELIVERY_HEADERS } from '../../signatures/hmac-schemes.ts';
import type { WebhookHeaders } from '../../signatures/webhook-signatures.ts';

/**
 * How a known sender's requests differ from others, apart from their signature.
 *
 * To add a sender, add its signature to `HMAC_SCHEMES` in src/signatures/hmac-schemes.ts. If it needs any of these
 * fields, also add a profile with the same name to `SENDER_PROFILES`.
 */
export interface SenderProfile {
  /** The field of the body that holds the event's id. */
  readonly idField?: string;
  /** The header that the sender documents for finding repeats, where its signature doesn't cover that header. */
  readonly deliveryHeader?: string;
  /** The headers that say what kind of event it is. */
  readonly kindHeaders?: readonly string[];
  /** The field of a form that holds the JSON. */
  readonly formField?: string;
  /** The default limit on a body, for a sender that is known to send large ones. */
  readonly bodyBytes?: number;
  /** Maps the sender's alternative headers to those that its signature scheme reads. */
  readonly normalizeHeaders?: (headers: WebhookHeaders) => WebhookHeaders;
  /** Returns the response to the sender's check of a new endpoint, or undefined for an ordinary event. */
  readonly handshake?: (body: unknown) => string | undefined;
}

const MIB = 1024 * 1024;

export const SENDER_PROFILES: Readonly<Record<string, SenderProfile>> = {
  'standard-webhooks': {
    normalizeHeaders: (headers) => ({
      'webhook-id': headers['svix-id'],
      'webhook-timestamp': headers['svix-timestamp'],
      ...headers,
      // Supabase puts a comma as well as a space between its signatures.
      'webhook-signature': (headers['webhook-signature'] ?? headers['svix-signature'])?.replaceAll(', ', ' '),
    }),
  },
  stripe: { idField: 'id' },
  github: {
    deliveryHeader: DELIVERY_HEADERS.github,
    kindHeaders: ['x-github-event'],
    formField: 'payload',
    bodyBytes: 25 * MIB,
  },
  shopify: {
    deliveryHeader: DELIVERY_HEADERS.shopify,
    kindHeaders: ['x-shopify-topic', 'x-shopify-shop-domain'],
    bodyBytes: 10 * MIB,
    // Shopify's newer deliveries have the same headers without the `X-`, and its own library prefers those.
    normalizeHeaders(headers) {
      const newer = Object.entries(headers).filter(([name]) => name.startsWith('shopify-'));
      return { ...headers, ...Object.fromEntries(newer.map(([name, value]) => [`x-${name}`, value])) };
    },
  },
  slack: {
    idField: 'event_id',
    formField: 'payload',
    handshake(body) {
      const { type, challenge } = Object(body) as { type?: unknown; challenge?: unknown };
      return type === 'url_verification' ? String(challenge) : undefined;
    },
  },
};
