import { createHmac, timingSafeEqual } from 'node:crypto';
import type { HmacScheme } from './hmac-schemes.ts';
import { keyOf } from './webhook-secrets.ts';

/** A webhook request's headers, with names in lower case. */
export type WebhookHeaders = Readonly<Record<string, string | undefined>>;

function signatureOf(scheme: HmacScheme, key: Buffer, body: Buffer, id: string, timestamp: string): Buffer {
  const before = (scheme.before ?? '').replaceAll(/\{(id|timestamp)\}/g, (_, name) =>
    name === 'id' ? id : timestamp,
  );
  // Node decodes headers as Latin-1, so encoding them that way restores the bytes that were signed.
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

/**
 * Verifies a signature against each key. `stale` means a correct signature whose timestamp is outside the window, which
 * points to a wrong clock or a replay attack.
 */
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
