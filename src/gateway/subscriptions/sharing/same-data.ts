import { isDate, isProxy } from 'node:util/types';
import { isPlainObject } from '../../../core/values/plain-data.ts';

export type Matcher = (value: unknown) => boolean;

/**
 * Gives a test for values that no code could tell from `model`, except by their identity. So hidden properties and the
 * order of keys count. Nothing matches a model that isn't plain data, because a class may have private state.
 */
export function sameDataAs(model: unknown): Matcher {
  if (typeof model !== 'object' || model === null) return (value) => Object.is(value, model);
  const time = isDate(model) ? model.getTime() : undefined;
  if (time === undefined && !Array.isArray(model) && !isPlainObject(model)) return () => false;

  const prototype: unknown = Object.getPrototypeOf(model);
  // `Reflect.ownKeys` gives both lists at once, but takes five times as long.
  const hasNames = sameMembersAs(model, Object.getOwnPropertyNames);
  const hasSymbols = sameMembersAs(model, Object.getOwnPropertySymbols);
  return (value) => {
    if (typeof value !== 'object' || value === null || isProxy(value)) return false;
    if (Object.getPrototypeOf(value) !== prototype) return false;
    if (time !== undefined && !(isDate(value) && Object.is(value.getTime(), time))) return false;
    return hasNames(value) && hasSymbols(value);
  };
}

function sameMembersAs(model: object, keysOf: (value: object) => PropertyKey[]): (value: object) => boolean {
  const keys = keysOf(model);
  const members = keys.map((key) => sameDataAs(Reflect.get(model, key)));
  return (value) => {
    const own = keysOf(value);
    if (own.length !== keys.length) return false;
    for (let i = 0; i < keys.length; i += 1)
      if (own[i] !== keys[i] || !members[i]!((value as Record<PropertyKey, unknown>)[keys[i]!])) return false;
    return true;
  };
}
