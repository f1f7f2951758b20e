// A step's result is a copy, so a change to a row in it would never reach the database. Such a row is stored with a
// mark, and comes back as an object that throws at any change.
import { types } from 'node:util';
import { Utils } from '@mikro-orm/core';
import { isPlainObject } from '../../core/values/plain-data.ts';
import { UsageError } from '../../core/usage-error.ts';
import { rowCopies } from '../../database/mapping/row-copies.ts';
import { toPlain } from '../../database/mapping/snapshot.ts';

const rows = new WeakSet<object>();

/** Marks snapshots as rows, because nothing else tells them from other plain objects. */
export function markAsRows(snapshots: readonly unknown[]): void {
  for (const snapshot of snapshots) if (isPlainObject(snapshot)) rows.add(snapshot);
}

/** The fields of an entity or a snapshot. False for any other value. */
export function fieldsOfRow(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return false;
  return (rows.has(value) || (!isPlainObject(value) && Utils.isEntity(value, true))) && toPlain(value);
}

export function unchangeableRow(fields: object): object {
  rows.add(fields);
  rowCopies.add(fields);
  return unchangeable(fields, '');
}

/** Freezing doesn't stop a date's methods at all, and stops a list's with an error that names no way out. */
const DATE_CHANGERS = Object.getOwnPropertyNames(Date.prototype).filter((name) => name.startsWith('set'));
const LIST_CHANGERS = ['push', 'pop', 'shift', 'unshift', 'splice', 'sort', 'reverse', 'fill', 'copyWithin'];

function unchangeable<Value>(value: Value, field: string): Value {
  const changers = Array.isArray(value) ? LIST_CHANGERS : types.isDate(value) ? DATE_CHANGERS : undefined;
  if (Object.isFrozen(value) || !(changers || isPlainObject(value))) return value;
  const members = Object.entries(value as object);
  const refusal = { value: () => refuseChange(field) };
  for (const name of changers ?? []) Object.defineProperty(value, name, refusal);
  // A setter can say what to do instead, which the error of a frozen object doesn't.
  if (!changers)
    for (const [name, member] of members)
      Object.defineProperty(value, name, {
        get: () => member,
        set() {
          refuseChange(name);
        },
      });
  Object.freeze(value);
  for (const [name, member] of members) unchangeable(member, changers ? field : name);
  return value;
}

function refuseChange(field: string): never {
  throw new UsageError(
    `The field "${field}" belongs to a copy of a row that an earlier step returned, so a change to it would not be ` +
      'stored. Load the row with tx.lock() in the transaction that changes it, or work on a structuredClone() of it.',
  );
}
