import { DELIVERY_HEADERS } from '../../signatures/hmac-schemes.ts';
import type { WebhookHeaders } from '../../signatures/webhook-signatures.ts';

/** What a known sender does beside signing. */
export interface SenderProfile {
  /** The event's own field for its id. */
  readonly idField?: string;
  /** The header that the sender documents for finding repeats, where its signature doesn't cover that header. */
  readonly deliveryHeader?: string;
  /** The headers that say what kind of event it is. */
  readonly kindHeaders?: readonly string[];
  /** The field of a form that holds the JSON. */
  readonly formField?: string;
  /** The default limit on a body, for a sender that is known to send large ones. */
  readonly bodyBytes?: number;
  /** Gives the headers the names that the scheme has for them. */
  readonly normalizeHeaders?: (headers: WebhookHeaders) => WebhookHeaders;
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
