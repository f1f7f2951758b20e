import { isPlainObject } from './plain-data.ts';

// Node has had `JSON.rawJSON` since version 21, but TypeScript's es2024 library doesn't declare it.
declare const JSON: typeof globalThis.JSON & { rawJSON(text: string): unknown };

/** Matches a string, or an integer of 16 to 1,000 digits. Shorter integers are exact, and longer ones slow to parse. */
const QUOTE_OR_LONG_INTEGER = /"|(?<![\d.eE+-])-?\d{16,1000}(?![\d.eE])/g;

/** Parses JSON, and returns a bigint for each integer that a number would round. */
export function parseJson(text: string): unknown {
  const rounded: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return rounded;
  // The text is parsed again with long integers quoted. A reviver could read the digits too, but is 40 times slower.
  const quoted = quoteLongIntegers(text);
  return quoted.length === text.length ? rounded : withDigits(rounded, JSON.parse(quoted));
}

/** The text must be valid JSON. */
function quoteLongIntegers(text: string): string {
  const tokens = new RegExp(QUOTE_OR_LONG_INTEGER);
  let quoted = '';
  let copied = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === '"') tokens.lastIndex = endOfString(text, tokens.lastIndex);
    else [quoted, copied] = [`${quoted}${text.slice(copied, token.index)}"${token[0]}"`, tokens.lastIndex];
  }
  return quoted + text.slice(copied);
}

/** A pattern for a whole string would use stack for each escape, and overflow on a string that has millions. */
function endOfString(text: string, start: number): number {
  let at = start;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/** Restores the long integers in `value` from `quoted`, which is the same document with those integers as strings. */
function withDigits(value: unknown, quoted: unknown): unknown {
  if (typeof value === 'number')
    return typeof quoted === 'string' && !Number.isSafeInteger(value) ? BigInt(quoted) : value;
  if (typeof value !== 'object' || value === null) return value;
  const members = value as Record<string | number, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    members[key] = withDigits(members[key], (quoted as typeof members)[key]);
  }
  return value;
}

/** Returns a value that JSON.stringify writes as the integer's bare digits. */
export function jsonInteger(value: bigint): unknown {
  return JSON.rawJSON(String(value));
}

export function stringifyJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    typeof item === 'bigint' ? jsonInteger(item) : item,
  );
}

/** Whether `parseJson` gives this value back from `stringifyJson`. Past `levels` it says no, which also ends a cycle. */
export function isExactJson(value: unknown, levels = 300): boolean {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return true;
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER && !Object.is(value, -0);
  if (typeof value === 'bigint') return !Number.isSafeInteger(Number(value)) && String(value).length <= 1000;
  if (levels === 0 || !(Array.isArray(value) || isPlainObject(value))) return false;
  for (const member of Array.isArray(value) ? value : Object.values(value))
    if (!isExactJson(member, levels - 1)) return false;
  return true;
}
