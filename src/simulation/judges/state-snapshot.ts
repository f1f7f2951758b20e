import { types } from 'node:util';
import { isBookkeeping } from './bookkeeping.ts';

/**
 * Every plain value in a stand-in's state, by its path. Its **field** is that path without the keys of collections, so
 * the amounts of all payments are in the one field `state.payments[].amount`. Counts and logs of calls are left out.
 */
export type Snapshot = ReadonlyMap<string, { readonly field: string; readonly value: unknown }>;

/** `fresh` is a state that no request has changed. It shows which plain objects are used as collections. */
export function takeSnapshot(state: unknown, fresh: unknown): Snapshot {
  const snapshot = new Map<string, { field: string; value: unknown }>();
  const ancestors = new Set<object>();
  const visit = (value: unknown, atFirst: unknown, path: string, field: string): void => {
    const isObject = isComposite(value);
    // An object counts too, so that an empty one is not overlooked.
    snapshot.set(path, { field, value: isObject ? 'an object' : comparable(value) });
    if (!isObject || ancestors.has(value)) return;
    ancestors.add(value);
    const isCollection = Symbol.iterator in value;
    for (const [key, inner] of entriesOf(value)) {
      if (!isCollection && isBookkeeping(key)) continue;
      // A stand-in that has noted a missing key would seem to recognise the repeat.
      if (key === 'undefined' || (types.isSet(value) && inner === undefined)) continue;
      const isItem = isCollection || (isComposite(atFirst) && !Object.hasOwn(atFirst, key));
      const innerAtFirst: unknown = isItem ? undefined : Reflect.get(Object(atFirst) as object, key);
      visit(inner, innerAtFirst, `${path}\0${key}`, isItem ? `${field}[]` : `${field}.${key}`);
    }
    ancestors.delete(value);
  };
  visit(state, fresh, '', 'state');
  return snapshot;
}

/** The fields that have gained a value. */
export function addedFields(before: Snapshot, after: Snapshot): Set<string> {
  return new Set(
    addedValues(before, after)
      .values()
      .map(({ field }) => field),
  );
}

/** The fields in which a value was added, removed or replaced. */
export function changedFields(before: Snapshot, after: Snapshot): Set<string> {
  const changed = addedFields(before, after);
  for (const [path, { field, value }] of before)
    if (!after.has(path) || !Object.is(value, after.get(path)!.value)) changed.add(field);
  return changed;
}

/** The fields in which a number has moved twice by the same amount, and further than a counter does. */
export function movedAmounts(first: Snapshot, second: Snapshot, third: Snapshot): Set<string> {
  const hasMoved = (path: string): boolean => {
    const amountIn = (snapshot: Snapshot): number => {
      const value = snapshot.get(path)?.value;
      return typeof value === 'number' || typeof value === 'bigint' ? Number(value) : NaN;
    };
    const move = amountIn(second) - amountIn(first);
    // Sums of fractions are rounded.
    return Math.abs(move) > 1 && Math.abs(amountIn(third) - amountIn(second) - move) < 0.001;
  };
  return new Set(third.entries().flatMap(([path, { field }]) => (hasMoved(path) ? [field] : [])));
}

/** The values that `after` has gained. */
export function addedValues(before: Snapshot, after: Snapshot): Snapshot {
  return new Map(after.entries().filter(([path]) => !before.has(path)));
}

/** The fields in which `state` still has one of these values. */
export function keptFields(values: Snapshot, state: Snapshot): Set<string> {
  const kept = values
    .entries()
    .filter(([path, { value }]) => state.has(path) && Object.is(value, state.get(path)!.value));
  return new Set(kept.map(([, { field }]) => field));
}

function isComposite(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !types.isDate(value) && !ArrayBuffer.isView(value);
}

function comparable(value: unknown): unknown {
  if (types.isDate(value)) return value.getTime();
  if (!ArrayBuffer.isView(value)) return value;
  return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64');
}

function entriesOf(value: object): (readonly [string, unknown])[] {
  if (types.isSet(value)) return Object.entries([...value]);
  if (!types.isMap(value)) return Object.entries(value);
  return [...value].map(([key, inner], index) => [isComposite(key) ? `#${index}` : String(key), inner]);
}
