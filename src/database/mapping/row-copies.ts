import type { EntityMetadata } from '@mikro-orm/core';
import { copyData } from '../../core/values/plain-data.ts';
import type { Fields } from '../orm/entities.ts';
import { keyIn } from './snapshot.ts';

/** The frozen copies of stored rows that a workflow's steps return. */
export const rowCopies = new WeakSet<object>();

/**
 * Makes such copies, and their parts, fit to be a new entity's data. The ORM would take a related row's copy for another
 * new row, and would keep a frozen value as the entity's own.
 */
export function withoutRowCopies<Data extends object>(data: Data, meta: () => EntityMetadata): Data {
  let own: Fields | undefined;
  for (const [name, value] of Object.entries(data)) {
    if (!isFrozenObject(value) && !(Array.isArray(value) && value.some(isFrozenObject))) continue;
    const prop = meta().relations.find((relation) => relation.name === name);
    const related = (item: object): unknown => (rowCopies.has(item) ? keyIn(item, prop!) : item);
    own ??= { ...data } as Fields;
    own[name] = !prop
      ? copyData(value)
      : Array.isArray(value)
        ? value.map(related)
        : related(value as object);
  }
  return (own ?? data) as Data;
}

function isFrozenObject(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.isFrozen(value);
}
