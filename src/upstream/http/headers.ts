import { badInput } from '../../core/breakwater-error.ts';
import type { Scope } from '../../core/scope.ts';
import type { StyleMap } from '../definition/operation-options.ts';
import { withoutDelimiter, asItIs, percentEncode, styledPairs, styledText } from './styles.ts';

/** With names in lower case. */
export type HeaderMap = Record<string, string>;

// These describe the connection, the framing and what can be unpacked, which are the pool's business.
const NOT_OURS_TO_SET = new Set([
  'accept-encoding',
  'connection',
  'content-length',
  'expect',
  'host',
  'keep-alive',
  'proxy-authorization',
  'transfer-encoding',
  'upgrade',
]);

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export function fitsInHeader(text: string): boolean {
  return !/[^\t\x20-\x7e\x80-\xff]/.test(text);
}

/** Refuses here what would fail on the wire, where it would count against the upstream. */
export function headerValue(name: string, value: unknown): string {
  const text = String(value);
  if (HEADER_NAME.test(name) && fitsInHeader(text)) return text;
  throw badInput(name, 'holds a character that a header cannot carry');
}

/** Null and undefined are left out. */
export function addHeaders(headers: HeaderMap, more: Readonly<Record<string, unknown>>): HeaderMap {
  for (const [name, value] of Object.entries(more)) {
    const lowerCase = name.toLowerCase();
    if (value != null && !NOT_OURS_TO_SET.has(lowerCase)) headers[lowerCase] = headerValue(name, value);
  }
  return headers;
}

/** A call's own headers, with those that have a style written in it. */
export function styledHeaders(
  given: Readonly<Record<string, unknown>>,
  styles: StyleMap,
): Record<string, unknown> {
  const headers = { ...given };
  for (const [name, style] of Object.entries(styles)) {
    if (headers[name] != null) headers[name] = styledText(name, headers[name], style, asItIs);
  }
  return headers;
}

/** Adds to a Cookie header. Those that it has, which may be credentials, can't be replaced. */
export function withCookies(header: string | undefined, given: object, styles: StyleMap): string | undefined {
  const own = header?.split(/;\s*/) ?? [];
  const added = Object.entries(styles).flatMap(([name, style]) => {
    const escape =
      style.style === 'cookie' ? (text: string) => withoutDelimiter(name, text, ';') : percentEncode;
    return styledPairs(name, (given as Record<string, unknown>)[name], style, escape)
      .filter(([key]) => !own.some((cookie) => cookie.startsWith(`${key.trim()}=`)))
      .map(([key, value]) => `${withoutDelimiter(name, key, '=')}=${value}`);
  });
  return [...own, ...added].join('; ') || undefined;
}

export function forwardedHeaders(names: readonly string[] = [], scope: Scope): HeaderMap {
  return addHeaders({}, Object.fromEntries(names.map((name) => [name, scope.headers[name.toLowerCase()]])));
}

/** Seconds or a date. A date is read against the upstream's own Date header, as our clocks may differ. */
export function retryAfterMs(headers: Readonly<Record<string, unknown>>): number | undefined {
  const { 'retry-after': retryAfter, date } = headers;
  if (typeof retryAfter !== 'string') return undefined;
  const ms = Number.isNaN(Number(retryAfter))
    ? Date.parse(retryAfter) - (Date.parse(String(date)) || Date.now())
    : Number(retryAfter) * 1_000;
  return Number.isFinite(ms) && ms > 0 ? ms : undefined;
}
