import { isAscii } from 'node:buffer';
import { parseJson } from '../../core/values/exact-json.ts';
import type { RawResponse } from './http-attempt.ts';

export const unreadable: unique symbol = Symbol('unreadable');

const CHARSET = /;\s*charset\s*=\s*["']?([^\s"';,]+)/i;
const ASCII = /^((us-)?ascii|ansi_x3\.4-1968)$/;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/**
 * Decodes the body in its declared charset, or else as UTF-8. An invalid byte makes it unreadable, and is never
 * replaced.
 */
export function bodyText({ body, headers }: RawResponse): string | typeof unreadable {
  if (!body) return unreadable;
  if (body.length === 0) return '';
  let charset = CHARSET.exec(String(headers['content-type']))?.[1]?.toLowerCase() ?? 'utf-8';
  // The label utf-16 leaves the byte order to a byte order mark, which TextDecoder ignores.
  if (charset === 'utf-16' && body[0] === 0xfe && body[1] === 0xff) charset = 'utf-16be';
  try {
    const decoder = charset === 'utf-8' ? utf8 : new TextDecoder(charset, { fatal: true });
    const text = decoder.decode(body);
    // TextDecoder is too lenient for two charsets. It decodes ASCII as Windows-1252, and it turns the first byte of a
    // syllable that EUC-KR lacks into a control character.
    if (ASCII.test(charset) && !isAscii(body)) return unreadable;
    return decoder.encoding === 'euc-kr' && /[\x80-\x9f]/.test(text) ? unreadable : text;
  } catch {
    return unreadable;
  }
}

/**
 * Parses the body as JSON if it is JSON, and else returns its text, or undefined if it is empty. The content type isn't
 * enough to tell, as many servers send JSON under another.
 */
export function bodyValue(answer: RawResponse): unknown {
  const text = bodyText(answer);
  if (text === unreadable) return unreadable;
  if (text === '') return undefined;
  const declaredJson = /[/+]json\s*([;,]|$)/i.test(String(answer.headers['content-type']));
  if (!declaredJson && !/^\s*[[{]/.test(text)) return text;
  try {
    return parseJson(text);
  } catch {
    return declaredJson ? unreadable : text;
  }
}
