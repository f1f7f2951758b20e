/** An HMAC of the body, which is what nearly every sender uses. They differ only in these details. */
export interface HmacScheme {
  /** Holds the signature. */
  readonly header: string;
  /** Default hex. */
  readonly encoding?: 'hex' | 'base64' | 'base64url';
  /** Default sha256. */
  readonly algorithm?: 'sha1' | 'sha256' | 'sha512';
  /** Before each signature, such as `sha256=`. */
  readonly prefix?: string;
  /** Between the header's parts, where it may hold several signatures. */
  readonly separator?: string;
  /** Seconds since the epoch: in a header of its own, or in a part of `header` with this prefix. */
  readonly timestamp?: { readonly header: string } | { readonly prefix: string };
  /** Holds the event's id, which must then be signed. */
  readonly idHeader?: string;
  /** What is signed before the body, such as `{id}.{timestamp}.`. */
  readonly before?: string;
  /** How the secret spells the key. Default text; `base64` may start with `whsec_`. */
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

/** Where these senders put the id that a redelivery keeps. Their signatures don't cover it. */
export const DELIVERY_HEADERS: Partial<Record<SchemeName, string>> = {
  github: 'x-github-delivery',
  // X-Shopify-Event-Id would not do: all the deliveries that one action causes share it.
  shopify: 'x-shopify-webhook-id',
};
