import { TextDecoder } from 'node:util';
import { unzipSync } from 'node:zlib';
import { parseJson } from '../../core/values/exact-json.ts';
import { isDeeperThan } from '../../core/values/plain-data.ts';
import type { WebhookRequest } from './webhook.ts';

const MAX_DEPTH = 256;

/** Decompresses a request's body, if it is compressed. Returns undefined if the result would exceed `maxBytes`. */
export function inflate(request: WebhookRequest, maxBytes: number): WebhookRequest | undefined {
  if (!/gzip|deflate/i.test(request.headers['content-encoding'] ?? '')) return request;
  try {
    // This is synchronous, because in the thread pool many small requests could each hold `maxBytes` at once.
    return { ...request, body: unzipSync(request.body, { maxOutputLength: maxBytes }) };
  } catch (error) {
    // A proxy may have inflated it, and left the header.
    return (error as { code?: string }).code === 'ERR_BUFFER_TOO_LARGE' ? undefined : request;
  }
}

/**
 * Parses JSON or a form, and returns XML as text. An empty body becomes an empty object. Throws for anything else.
 */
export function parseBody({ headers, body }: WebhookRequest, formField: string | undefined): unknown {
  if (body.length === 0) return {};
  const type = headers['content-type'] ?? '';
  const decoder = new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1], { fatal: true });
  const text = decoder.decode(body);
  if (/[/+]xml/i.test(type)) return text;
  // Many clients label JSON as a form. A real form never starts with a bracket, because it would be escaped.
  if (!/x-www-form-urlencoded/i.test(type) || /^\s*[{[]/.test(text)) return jsonOf(text);
  const fields = fieldsOf(body, decoder);
  const wrapped = formField && fields.get(formField);
  if (wrapped) return jsonOf(wrapped[0]!);
  return Object.fromEntries(
    [...fields].map(([name, values]) => [name, values.length > 1 ? values : values[0]]),
  );
}

function jsonOf(text: string): unknown {
  const value = parseJson(text);
  if (isDeeperThan(value, MAX_DEPTH)) throw new RangeError(`The body is more than ${MAX_DEPTH} levels deep.`);
  return value;
}

/** Parses a form in any charset. URLSearchParams knows only UTF-8, and silently garbles anything else. */
function fieldsOf(form: Buffer, decoder: TextDecoder): Map<string, string[]> {
  const unescape = (escaped: string): string => {
    const bytes = escaped
      .replaceAll('+', ' ')
      .replaceAll(/%([0-9a-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
    return decoder.decode(Buffer.from(bytes, 'latin1'));
  };
  const fields = new Map<string, string[]>();
  for (const pair of form.toString('latin1').split('&').filter(Boolean)) {
    const [escapedName, ...rest] = pair.split('=');
    const name = unescape(escapedName!);
    const values = fields.get(name) ?? [];
    values.push(unescape(rest.join('=')));
    fields.set(name, values);
  }
  return fields;
}
