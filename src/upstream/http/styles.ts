import { badInput } from '../../core/breakwater-error.ts';
import type { Style } from '../definition/operation-options.ts';
import { stringifyJson } from '../../core/values/exact-json.ts';

/** Escapes a name or a value for the part of the request where it goes. */
export type Escape = (text: string) => string;
export type Pair = readonly [name: string, value: string];

const DELIMITERS: Partial<Record<Style['style'], string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

export const percentEncode: Escape = (text) => encodeURIComponent(text.toWellFormed());
export const asItIs: Escape = (text) => text;

export function isScalar(value: unknown): boolean {
  return value === null || typeof value !== 'object' || value instanceof Date;
}

export function textOf(value: unknown): string {
  return value instanceof Date ? value.toISOString() : String(value);
}

/** Serializes a value for a query, a form or a cookie. */
export function styledPairs(name: string, value: unknown, style: Style, escape: Escape): Pair[] {
  if (value == null) return [];
  if (style.style === 'deepObject' && !isScalar(value)) {
    return membersOf(value).flatMap(([key, item]) => styledPairs(`${name}[${key}]`, item, style, escape));
  }
  if (style.style === 'json' && style.explode) {
    const items = [value].flat().filter((item) => item != null);
    return items.map((item) => [escape(name), escape(isScalar(item) ? textOf(item) : stringifyJson(item))]);
  }
  if (!style.explode || isScalar(value)) return [[escape(name), joined(name, value, style, escape)]];

  // OpenAPI specifies only flat values. Deeper ones are nested in brackets, which is how most servers read them.
  return membersOf(value).flatMap(([key, item]) => {
    if (!Array.isArray(value))
      return styledPairs(key, item, Array.isArray(item) ? style : { style: 'deepObject' }, escape);
    if (isScalar(item) || style.items)
      return styledPairs(name, item, { style: style.items ?? 'form' }, escape);
    return styledPairs(`${name}[${key}]`, item, { style: 'deepObject' }, escape);
  });
}

/** Serializes a value for a path or a header. */
export function styledText(name: string, value: unknown, style: Style, escape: Escape): string {
  if (style.style === 'matrix') {
    const pairs = styledPairs(style.name ?? name, value, style, escape);
    return pairs.map(([key, text]) => (text ? `;${key}=${text}` : `;${key}`)).join('');
  }
  const isLabel = style.style === 'label';
  if (!style.explode || isScalar(value)) return (isLabel ? '.' : '') + joined(name, value, style, escape);

  const delimiter = isLabel ? '.' : ',';
  const part = (item: unknown): string =>
    withoutDelimiter(
      name,
      joined(name, scalar(name, item), style, escape).replaceAll('.', isLabel ? '%2E' : '.'),
      delimiter,
    );
  const parts = membersOf(value).map(([key, item]) =>
    Array.isArray(value) ? part(item) : `${withoutDelimiter(name, part(key), '=')}=${part(item)}`,
  );
  return (isLabel ? '.' : '') + parts.join(delimiter);
}

/** Joins a list's items, or an object's alternating keys and values, with the style's delimiter. */
function joined(name: string, value: unknown, { style, items }: Style, escape: Escape): string {
  if (style === 'json') return escape(stringifyJson(value));
  if (isScalar(value)) return escape(textOf(value));
  const delimiter = DELIMITERS[style] ? escape(DELIMITERS[style]) : ',';
  const parts = membersOf(value).flatMap(([key, item]) => (Array.isArray(value) ? [item] : [key, item]));
  return parts
    .map((part) => joined(name, items ? part : scalar(name, part), { style: items ?? style }, escape))
    .map((text) => withoutDelimiter(name, text, delimiter))
    .join(delimiter);
}

function membersOf(value: unknown): [string, unknown][] {
  return Object.entries(value as object).filter(([, member]) => member != null);
}

function scalar(name: string, value: unknown): unknown {
  if (isScalar(value)) return value;
  throw badInput(name, 'holds a list or an object, where the service takes only plain values');
}

/** Throws if the text contains the delimiter, because the service would read two values where one was given. */
export function withoutDelimiter(name: string, text: string, delimiter: string): string {
  if (!text.includes(delimiter)) return text;
  throw badInput(name, `holds '${decodeURIComponent(delimiter)}', which the service reads as a separator`);
}
