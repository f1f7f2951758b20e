import { isAscii } from 'node:buffer';
import { parseJson } from '../../core/values/exact-json.ts';
import type { RawResponse } from './http-attempt.ts';

export const unreadable: unique symbol = Symbol('unreadable');

const CHARSET = /;\s*charset\s*=\s*["']?([^\s"';,]+)/i;
const ASCII = /^((us-)?ascii|ansi_x3\.4-1968)$/;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** In the declared charset, or else UTF-8. Nothing is guessed, and no byte is replaced. */
export function bodyText({ body, headers }: RawResponse): string | typeof unreadable {
  if (!body) return unreadable;
  if (body.length === 0) return '';
  let charset = CHARSET.exec(String(headers['content-type']))?.[1]?.toLowerCase() ?? 'utf-8';
  // This label leaves the byte order to a mark, which TextDecoder doesn't heed.
  if (charset === 'utf-16' && body[0] === 0xfe && body[1] === 0xff) charset = 'utf-16be';
  try {
    const decoder = charset === 'utf-8' ? utf8 : new TextDecoder(charset, { fatal: true });
    const text = decoder.decode(body);
    // TextDecoder takes ASCII for Windows-1252, and the first byte of a syllable that EUC-KR lacks for a control.
    if (ASCII.test(charset) && !isAscii(body)) return unreadable;
    return decoder.encoding === 'euc-kr' && /[\x80-\x9f]/.test(text) ? unreadable : text;
  } catch {
    return unreadable;
  }
}

/** JSON, else text, and undefined when empty. Many servers send JSON objects and lists under another type. */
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
