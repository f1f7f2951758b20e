import type { ArrayStyle } from '../definition/operation-options.ts';

const SEPARATORS: Partial<Record<ArrayStyle, string>> = { comma: ',', space: '%20', pipe: '%7C' };

/** A query string or a form body. Objects nest as `a[b]=1`; null and undefined are left out. */
export function urlEncode(fields: object, arrays: ArrayStyle): string {
  return Object.entries(fields)
    .flatMap(([name, value]) => pairs(name, value, arrays))
    .join('&');
}

function pairs(name: string, value: unknown, arrays: ArrayStyle): string[] {
  if (value == null) return [];
  if (isScalar(value)) return [`${encode(name)}=${encode(value)}`];
  if (!Array.isArray(value) || arrays === 'brackets' || !value.every(isScalar)) {
    return Object.entries(value).flatMap(([key, item]) => pairs(`${name}[${key}]`, item, arrays));
  }
  const items = value.filter((item) => item != null).map(encode);
  const separator = SEPARATORS[arrays];
  const values = separator && items.length > 0 ? [items.join(separator)] : items;
  return values.map((item) => `${encode(name)}=${item}`);
}

function isScalar(value: unknown): boolean {
  return value === null || typeof value !== 'object' || value instanceof Date;
}

function encode(value: unknown): string {
  return encodeURIComponent((value instanceof Date ? value.toISOString() : String(value)).toWellFormed());
}
