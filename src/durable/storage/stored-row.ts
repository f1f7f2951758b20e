// A step's result is a copy, so a change to a row in it would never reach the database. Such a row is stored with a
// mark, and comes back as an object that throws at any change.
import { types } from 'node:util';
import { Utils } from '@mikro-orm/core';
import { LRUCache } from 'lru-cache';
import { isPlainObject } from '../../core/values/plain-data.ts';
import { UsageError } from '../../core/usage-error.ts';
import { rowCopies } from '../../database/mapping/row-copies.ts';
import { toPlain } from '../../database/mapping/snapshot.ts';
import type { Fields } from '../../database/orm/entities.ts';

const snapshotRows = new WeakSet<object>();

/**
 * Names the property that holds the values behind an unchangeable object's getters. A private field couldn't be read through
 * a proxy, and a symbol would change the hash of a write's input.
 */
const FIELDS = '\0fields';
type Copy = { readonly [FIELDS]: Fields };

/** Marks snapshots as rows, because nothing else tells them from other plain objects. */
export function markAsRows(snapshots: readonly unknown[]): void {
  for (const snapshot of snapshots) if (isPlainObject(snapshot)) snapshotRows.add(snapshot);
}

/** The fields of an entity or a snapshot. False for any other value. */
export function fieldsOfRow(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return false;
  if (rowCopies.has(value)) return toPlain((value as Copy)[FIELDS]);
  return (
    (snapshotRows.has(value) || (!isPlainObject(value) && Utils.isEntity(value, true))) && toPlain(value)
  );
}

export function unchangeableRow(fields: Fields): object {
  const row = unchangeableObject(fields);
  rowCopies.add(row);
  return row;
}

/** Freezing doesn't stop a date's methods at all, and stops a list's with an error that names no way out. */
const DATE_CHANGERS = Object.getOwnPropertyNames(Date.prototype).filter((name) => name.startsWith('set'));
const LIST_CHANGERS = ['push', 'pop', 'shift', 'unshift', 'splice', 'sort', 'reverse', 'fill', 'copyWithin'];

/** All objects share each name's accessors, which lets V8 give them one shape. */
const accessors = new LRUCache<string, PropertyDescriptor>({
  max: 2_000,
  memoMethod: (name) => ({
    enumerable: true,
    // A member is made unchangeable when it is first read, because most never are.
    get(this: Copy) {
      const fields = this[FIELDS];
      return (fields[name] = unchangeable(fields[name], name));
    },
    // A setter can say what to do instead, which the error of a frozen object doesn't.
    set() {
      refuseChange(name);
    },
  }),
});

function unchangeableObject(fields: Fields): object {
  const copy = Object.defineProperty({}, FIELDS, { value: fields });
  for (const name of Object.keys(fields)) Object.defineProperty(copy, name, accessors.memo(name));
  return Object.freeze(copy);
}

function unchangeable(value: unknown, field: string): unknown {
  if (Object.isFrozen(value)) return value;
  if (isPlainObject(value)) return unchangeableObject(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => unchangeable(item, field));
    return frozenWithout(LIST_CHANGERS, items, field);
  }
  return types.isDate(value) ? frozenWithout(DATE_CHANGERS, value, field) : value;
}

function frozenWithout(changers: readonly string[], value: object, field: string): object {
  const refusal = { value: () => refuseChange(field) };
  for (const name of changers) Object.defineProperty(value, name, refusal);
  return Object.freeze(value);
}

function refuseChange(field: string): never {
  throw new UsageError(
    `The field "${field}" belongs to a copy of a row that an earlier step returned, so a change to it would not be ` +
      'stored. Load the row with tx.lock() in the transaction that changes it, or work on a structuredClone() of it.',
  );
}
