import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { variablePrefix } from './upstream-variables.ts';

/** Names are in lower case. */
export type WebhookHeaders = Readonly<Record<string, string | undefined>>;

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

export function secretVariable(webhook: string): string {
  return `${variablePrefix(webhook).replaceAll('.', '_')}_WEBHOOK_SECRET`;
}

/**
 * The secrets in a variable, which has commas between them. Supabase shows a secret as `v1,whsec_…`, and puts `|`
 * between several. Its `v1` names the kind of signature, and must not be taken for a secret.
 */
export function splitSecrets(text: string): string[] {
  return text
    .split(/(?:^|[,|])\s*v1,\s*(?=whsec_)|,/)
    .map((secret) => secret.trim())
    .filter(Boolean);
}

/** One that every scheme takes. */
export function makeSecret({ key }: Pick<HmacScheme, 'key'> = {}): string {
  return key === 'hex' ? randomBytes(32).toString('hex') : `whsec_${randomBytes(24).toString('base64')}`;
}

/** Undefined for a secret that spells no key. */
export function keyOf({ key = 'text' }: Pick<HmacScheme, 'key'>, secret: string): Buffer | undefined {
  if (key === 'text') return Buffer.from(secret);
  const spelled = secret.replace(/^whsec_/, '');
  const isValid = key === 'hex' ? /^([0-9a-f]{2})+$/i.test(spelled) : /^[\w+/-]{2,}={0,2}$/.test(spelled);
  return isValid ? Buffer.from(spelled, key) : undefined;
}

function signatureOf(scheme: HmacScheme, key: Buffer, body: Buffer, id: string, timestamp: string): Buffer {
  const before = (scheme.before ?? '').replaceAll(/\{(id|timestamp)\}/g, (_, name) =>
    name === 'id' ? id : timestamp,
  );
  // Node gives a header's bytes as Latin-1.
  return createHmac(scheme.algorithm ?? 'sha256', key)
    .update(before, 'latin1')
    .update(body)
    .digest();
}

/**
 * Compares text, because Node's decoders skip whatever they can't read: decoded, a signature with junk in it would
 * equal the right one. Senders differ in the case of hex, and in whether they pad base64url.
 */
function isSameSignature(
  given: string,
  right: Buffer,
  encoding: NonNullable<HmacScheme['encoding']>,
): boolean {
  const text = right.toString(encoding);
  const spellings = {
    hex: [text, text.toUpperCase()],
    base64: [text],
    base64url: [text, text.padEnd(Math.ceil(text.length / 4) * 4, '=')],
  }[encoding];
  const bytes = Buffer.from(given);
  return spellings.some((each) => each.length === bytes.length && timingSafeEqual(bytes, Buffer.from(each)));
}

export function signWebhook(
  scheme: HmacScheme,
  secret: string,
  body: Buffer,
  id: string,
  nowMs: number,
): Record<string, string> {
  const { header, encoding = 'hex', prefix = '', separator, timestamp: place, idHeader } = scheme;
  const timestamp = String(Math.floor(nowMs / 1000));
  const signature =
    prefix + signatureOf(scheme, keyOf(scheme, secret)!, body, id, timestamp).toString(encoding);
  return {
    [header]: place && 'prefix' in place ? `${place.prefix}${timestamp}${separator}${signature}` : signature,
    ...(place && 'header' in place && { [place.header]: timestamp }),
    ...(idHeader && { [idHeader]: id }),
  };
}

/** `stale` is a right signature with a time outside the window, which points to a clock or to a replay. */
export function checkSignature(
  scheme: HmacScheme,
  keys: readonly Buffer[],
  { headers, body }: { readonly headers: WebhookHeaders; readonly body: Buffer },
  window: { readonly nowMs: number; readonly ms: number },
): 'valid' | 'wrong' | 'stale' {
  const { header, encoding = 'hex', prefix = '', separator, timestamp: place, idHeader } = scheme;
  const valueOf = (name: string): string | undefined => headers[name.toLowerCase()];
  const parts = separator ? (valueOf(header)?.split(separator) ?? []) : [valueOf(header) ?? ''];
  const after = (start: string): string[] =>
    parts
      .map((part) => part.trim())
      .filter((part) => part.startsWith(start))
      .map((part) => part.slice(start.length));
  const timestamp = place && ('header' in place ? valueOf(place.header) : after(place.prefix)[0]);
  const id = idHeader && valueOf(idHeader);
  if ((place && !/^\d{1,15}$/.test(timestamp ?? '')) || (idHeader && !id)) return 'wrong';

  const given = after(prefix);
  const isSignedWith = (key: Buffer): boolean => {
    const right = signatureOf(scheme, key, body, id ?? '', timestamp ?? '');
    return given.some((signature) => isSameSignature(signature, right, encoding));
  };
  if (given.length === 0 || !keys.some(isSignedWith)) return 'wrong';
  return place && Math.abs(Number(timestamp) * 1000 - window.nowMs) > window.ms ? 'stale' : 'valid';
}
