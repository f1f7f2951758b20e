import { badInput } from '../../core/breakwater-error.ts';
import type { Scope } from '../../core/scope.ts';
import { HEADER_NAME, type StyleMap } from '../definition/operation-options.ts';
import { withoutDelimiter, asItIs, percentEncode, styledPairs, styledText } from './styles.ts';

/** Headers by their lower-case names. */
export type HeaderMap = Record<string, string>;

// These headers describe the connection, the framing and the accepted codings, so callers may not set them.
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

export function fitsInHeader(text: string): boolean {
  return !/[^\t\x20-\x7e\x80-\xff]/.test(text);
}

/** Validates a header before it is sent. If it failed on the wire instead, that would count against the upstream. */
export function headerValue(name: string, value: unknown): string {
  const text = String(value);
  if (HEADER_NAME.test(name) && fitsInHeader(text)) return text;
  throw badInput(name, 'holds a character that a header cannot carry');
}

/** Adds `more` to `headers`, and skips null and undefined values. */
export function addHeaders(headers: HeaderMap, more: Readonly<Record<string, unknown>>): HeaderMap {
  for (const [name, value] of Object.entries(more)) {
    const lowerCase = name.toLowerCase();
    if (value != null && !NOT_OURS_TO_SET.has(lowerCase)) headers[lowerCase] = headerValue(name, value);
  }
  return headers;
}

/** Returns a call's own headers, and serializes each one that has a style in that style. */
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

/** Adds cookies to a Cookie header. Existing cookies may be credentials, so they can't be replaced. */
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

/**
 * Parses Retry-After, which holds seconds or a date. A date is compared with the upstream's Date header, as our clocks
 * may differ.
 */
export function retryAfterMs(headers: Readonly<Record<string, unknown>>): number | undefined {
  const { 'retry-after': retryAfter, date } = headers;
  if (typeof retryAfter !== 'string') return undefined;
  const ms = Number.isNaN(Number(retryAfter))
    ? Date.parse(retryAfter) - (Date.parse(String(date)) || Date.now())
    : Number(retryAfter) * 1_000;
  return Number.isFinite(ms) && ms > 0 ? ms : undefined;
}
