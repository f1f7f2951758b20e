import { copyDate, microsecondsOf } from './exact-date.ts';

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isDeeperThan(value: unknown, levels: number, seen = new Set<object>()): boolean {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value) || seen.has(value))
    return false;
  seen.add(value);
  const members: unknown[] =
    value instanceof Map ? [...value].flat() : value instanceof Set ? [...value] : Object.values(value);
  return levels === 0 || members.some((member) => isDeeperThan(member, levels - 1, seen));
}

type CopyOther = (other: object) => unknown;

// Data is seldom this deep unless it has a cycle, so visited objects are tracked only beyond this depth.
const SUSPICIOUS_DEPTH = 100;

class MayContainItself extends Error {}

/**
 * Makes a deep copy. Values that aren't plain data, such as class instances, go through `copyOther`, or are shared
 * without it.
 */
export function copyData<T>(value: T, copyOther?: CopyOther): T {
  try {
    return copyAt(0, value, copyOther, undefined) as T;
  } catch (error) {
    if (!(error instanceof MayContainItself)) throw error;
    return copyAt(0, value, copyOther, new Map()) as T;
  }
}

function copyAt(
  depth: number,
  value: unknown,
  copyOther: CopyOther | undefined,
  copies: Map<object, object> | undefined,
): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (copies?.has(value)) return copies.get(value);
  if (!copies && depth > SUSPICIOUS_DEPTH) throw new MayContainItself();
  const next = depth + 1;

  if (Array.isArray(value)) {
    const copy: unknown[] = value.slice();
    copies?.set(value, copy);
    for (let i = 0; i < copy.length; i += 1)
      if (typeof copy[i] === 'object') copy[i] = copyAt(next, copy[i], copyOther, copies);
    return copy;
  }
  if (isPlainObject(value)) {
    // The object is spread, because assigning a key named __proto__ to a new object would set its prototype.
    const copy: Record<string, unknown> = { ...value };
    copies?.set(value, copy);
    for (const name in copy)
      if (typeof copy[name] === 'object') copy[name] = copyAt(next, copy[name], copyOther, copies);
    return copy;
  }
  if (value instanceof Date) return copyDate(value);
  if (value instanceof Uint8Array) return Buffer.from(value);
  if (value instanceof Map) {
    const copy = new Map();
    copies?.set(value, copy);
    for (const [key, item] of value)
      copy.set(copyAt(next, key, copyOther, copies), copyAt(next, item, copyOther, copies));
    return copy;
  }
  if (value instanceof Set) {
    const copy = new Set();
    copies?.set(value, copy);
    for (const item of value) copy.add(copyAt(next, item, copyOther, copies));
    return copy;
  }
  return copyOther ? copyOther(value) : value;
}

/**
 * Returns a string that is equal exactly for equal plain data. Returns undefined for a cycle or for anything but plain
 * data.
 */
export function fingerprint(value: unknown, depth = 0): string | undefined {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (value == null || typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (value instanceof Date) return `@${value.getTime()}.${microsecondsOf(value)}`;

  if (depth > SUSPICIOUS_DEPTH) return undefined;
  const list = Array.isArray(value);
  if (!list && (!isPlainObject(value) || Object.getOwnPropertySymbols(value).length > 0)) return undefined;
  let text = '';
  for (const [name, item] of list ? value.entries() : Object.entries(value)) {
    const part = fingerprint(item, depth + 1);
    if (part === undefined) return undefined;
    text += list ? `${part},` : `${JSON.stringify(name)}:${part},`;
  }
  return list ? `[${text}]` : `{${text}}`;
}
