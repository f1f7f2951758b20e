function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A deep copy, so that callers who share an answer can't change it for each other. Other classes stay shared. */
export function copyOf<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyOf) as T;
  if (value instanceof Date || value instanceof Map || value instanceof Set) return structuredClone(value);
  if (!isPlainObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(item)])) as T;
}

/** Text that is equal only for equal data. Undefined if any part could hide a difference, as a class can. */
export function identityOf(value: unknown): string | undefined {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function' || typeof value === 'symbol') return undefined;
  if (typeof value !== 'object' || value === null) return `${typeof value}:${String(value)}`;
  if (value instanceof Date) return `date:${value.getTime()}`;
  const isList = Array.isArray(value);
  if (!isList && !isPlainObject(value)) return undefined;
  const parts = (isList ? value : Object.entries(value).flat()).map(identityOf);
  return parts.includes(undefined) ? undefined : `${isList ? 'list' : 'object'}(${parts.join()})`;
}
