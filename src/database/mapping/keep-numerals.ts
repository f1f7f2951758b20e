import { isPlainObject } from '../../core/values/plain-data.ts';

// Node has both since version 21; TypeScript's es2024 library doesn't describe them.
const json = JSON as unknown as {
  rawJSON(text: string): { rawJSON: string };
  isRawJSON(value: unknown): value is { rawJSON: string };
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source: string }) => unknown,
  ): unknown;
};

// More digits than a float has, a trailing zero, or an exponent that JavaScript would write otherwise.
const MAY_BE_RESPELLED = /[\d.]{16}|\.\d*0\b|\d[eE]|0\.0{6}/;

function withNumerals(text: string): unknown {
  return json.parse(text, (_key, value, { source }) =>
    typeof value === 'number' ? json.rawJSON(source) : value,
  );
}

/** The new JSON, in which each number that was not changed is spelled as in the old one, with all its digits. */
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

/** An item that has only moved is still the same item. */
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
