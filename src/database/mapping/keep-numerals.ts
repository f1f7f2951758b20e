import { isPlainObject } from '../../core/values/plain-data.ts';

// Node has had raw JSON and the reviver's source text since version 21, but TypeScript's es2024 library doesn't declare
// them.
const json = JSON as unknown as {
  rawJSON(text: string): { rawJSON: string };
  isRawJSON(value: unknown): value is { rawJSON: string };
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source: string }) => unknown,
  ): unknown;
};

// Matches a number that JavaScript would print differently: one with many digits, a trailing zero or an exponent.
const MAY_BE_RESPELLED = /[\d.]{16}|\.\d*0\b|\d[eE]|0\.0{6}/;

function withNumerals(text: string): unknown {
  return json.parse(text, (_key, value, { source }) =>
    typeof value === 'number' ? json.rawJSON(source) : value,
  );
}

/** Gives the new JSON with each unchanged number written exactly as in the old JSON, so that it loses no digits. */
export function keepNumerals(text: string, old: string): string {
  return MAY_BE_RESPELLED.test(old) ? JSON.stringify(merge(withNumerals(text), withNumerals(old))) : text;
}

function merge(value: unknown, old: unknown): unknown {
  if (json.isRawJSON(value))
    return json.isRawJSON(old) && isSameNumber(value.rawJSON, old.rawJSON) ? old : value;
  if (Array.isArray(value)) return Array.isArray(old) ? mergeLists(value, old) : value;
  if (!isPlainObject(value) || !isPlainObject(old)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, merge(item, old[name])]));
}

/** Matches items by value first, so that an item which has only moved keeps its digits. */
function mergeLists(items: readonly unknown[], old: readonly unknown[]): unknown[] {
  const unused = Map.groupBy(old, asRead);
  return items.map((item, i) => merge(item, unused.get(asRead(item))?.shift() ?? old[i]));
}

function asRead(item: unknown): string {
  return JSON.stringify(JSON.parse(JSON.stringify(item)));
}

/** A whole number was read exactly, as a bigint if need be. Any other was read as the nearest float. */
function isSameNumber(numeral: string, old: string): boolean {
  return /^-?\d{1,1000}$/.test(old) ? numeral === old : Number(numeral) === Number(old);
}
