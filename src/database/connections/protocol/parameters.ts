import { types } from 'node:util';
import { stringifyJson } from '../../../core/values/exact-json.ts';
import type { Texts } from '../result.ts';

export type Parameter = string | Buffer | null;

const NEEDS_ESCAPE = /["\\]/;

/** PostgreSQL's text for a list of texts. */
export function arrayText(items: Texts): string {
  let text = '{';
  for (let i = 0; i < items.length; i += 1) text += (i === 0 ? '' : ',') + element(items[i] ?? null);
  return `${text}}`;
}

/** A list is an array, unless the statement takes JSON there. Any other object is JSON. */
export function toParameter(value: unknown, takesJson = false): Parameter {
  if (typeof value === 'string') return value;
  if (value == null) return null;
  if (typeof value !== 'object') return (value as number).toString();
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  if (types.isDate(value)) return value.toISOString();
  if (Array.isArray(value) && !takesJson) return `{${value.map(nestedElement).join()}}`;
  const { toPostgres } = value as { toPostgres?: (prepare: typeof toParameter) => unknown };
  return toPostgres ? toParameter(toPostgres.call(value, toParameter)) : stringifyJson(value);
}

function nestedElement(value: unknown): string {
  const item = toParameter(value);
  if (Array.isArray(value)) return item as string;
  return element(Buffer.isBuffer(item) ? `\\x${item.toString('hex')}` : item);
}

function element(text: string | null): string {
  if (text === null) return 'NULL';
  return `"${NEEDS_ESCAPE.test(text) ? text.replaceAll('\\', '\\\\').replaceAll('"', '\\"') : text}"`;
}
