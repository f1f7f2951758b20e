import { Utils } from '@mikro-orm/core';

/** Equal for equal plain data, and for nothing else. Undefined where anything but plain data is inside. */
export function fingerprint(value: unknown): string | undefined {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (value == null || typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (value instanceof Date) return `@${value.getTime()}`;

  const list = Array.isArray(value);
  // MikroORM's SQL fragments become symbols when they are used as keys.
  if (!list && (!Utils.isPlainObject(value) || Object.getOwnPropertySymbols(value).length > 0))
    return undefined;
  let text = '';
  for (const [name, item] of Object.entries(value)) {
    const part = fingerprint(item);
    if (part === undefined) return undefined;
    text += list ? `${part},` : `${JSON.stringify(name)}:${part},`;
  }
  return list ? `[${text}]` : `{${text}}`;
}
