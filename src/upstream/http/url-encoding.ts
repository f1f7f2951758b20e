import type { ArrayStyle, Style, StyleMap } from '../definition/operation-options.ts';
import { isScalar, percentEncode, styledPairs, textOf } from './styles.ts';

const SEPARATORS: Partial<Record<ArrayStyle, string>> = { comma: ',', space: '%20', pipe: '%7C' };
/** The reserved characters that mean nothing inside a query's value: `$ , / : ; = ? @`. */
const HARMLESS = /%(?:24|2C|2F|3A|3B|3D|3F|40)/g;

/** A query string or a form body. Objects nest as `a[b]=1`; null and undefined are left out. */
export function urlEncode(fields: object, arrays: ArrayStyle, styles?: StyleMap): string {
  return Object.entries(fields)
    .flatMap(([name, value]) =>
      styles && Object.hasOwn(styles, name)
        ? inStyle(name, value, styles[name]!, fields)
        : pairs(name, value, arrays),
    )
    .join('&');
}

function inStyle(name: string, value: unknown, style: Style, fields: object): string[] {
  // A key of an exploded object must not override another field that was given.
  const others = Object.entries(fields).filter(([other, given]) => other !== name && given != null);
  const taken = new Set(others.map(([other]) => encode(other)));
  return styledPairs(name, value, style, percentEncode)
    .filter(([key]) => !taken.has(key))
    .map(
      ([key, text]) => `${key}=${style.allowReserved ? text.replaceAll(HARMLESS, decodeURIComponent) : text}`,
    );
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

function encode(value: unknown): string {
  return percentEncode(textOf(value));
}
