/** Describes how a sender signs its webhooks. Nearly all use an HMAC of the body, and differ only in these details. */
export interface HmacScheme {
  /** The header that holds the signature. */
  readonly header: string;
  /** How the signature is encoded. Default hex. */
  readonly encoding?: 'hex' | 'base64' | 'base64url';
  /** The hash function. Default sha256. */
  readonly algorithm?: 'sha1' | 'sha256' | 'sha512';
  /** The text before each signature, such as `sha256=`. */
  readonly prefix?: string;
  /** The text between the header's parts, if the header may hold several signatures. */
  readonly separator?: string;
  /**
   * Where the time of sending is, in seconds since the epoch: in its own header, or in a part of `header` with this
   * prefix.
   */
  readonly timestamp?: { readonly header: string } | { readonly prefix: string };
  /** The header that holds the event's id. The id must then be signed. */
  readonly idHeader?: string;
  /** What is signed before the body, such as `{id}.{timestamp}.`. */
  readonly before?: string;
  /** How the key is encoded in the secret. Default text. A `base64` secret may start with `whsec_`. */
  readonly key?: 'text' | 'base64' | 'hex';
}

export const HMAC_SCHEMES = {
  'standard-webhooks': {
    header: 'webhook-signature',
    encoding: 'base64',
    prefix: 'v1,',
    separator: ' ',
    timestamp: { header: 'webhook-timestamp' },
    idHeader: 'webhook-id',
    before: '{id}.{timestamp}.',
    key: 'base64',
  },
  stripe: {
    header: 'stripe-signature',
    prefix: 'v1=',
    separator: ',',
    timestamp: { prefix: 't=' },
    before: '{timestamp}.',
  },
  github: { header: 'x-hub-signature-256', prefix: 'sha256=' },
  shopify: { header: 'x-shopify-hmac-sha256', encoding: 'base64' },
  slack: {
    header: 'x-slack-signature',
    prefix: 'v0=',
    timestamp: { header: 'x-slack-request-timestamp' },
    before: 'v0:{timestamp}:',
  },
} as const satisfies Record<string, HmacScheme>;

export type SchemeName = keyof typeof HMAC_SCHEMES;

/** The header in which each sender puts an id that stays the same for a redelivery. The signature doesn't cover it. */
export const DELIVERY_HEADERS: Partial<Record<SchemeName, string>> = {
  github: 'x-github-delivery',
  // X-Shopify-Event-Id can't be used, because all the deliveries that one action causes share it.
  shopify: 'x-shopify-webhook-id',
};
