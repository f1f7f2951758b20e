import { badInput } from '../../core/breakwater-error.ts';
import type { Scope } from '../../core/scope.ts';

/** With names in lower case. */
export type HeaderMap = Record<string, string>;

// These describe the connection and the framing, which are the pool's business.
const NOT_OURS_TO_SET = new Set([
  'connection',
  'content-length',
  'expect',
  'host',
  'keep-alive',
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
