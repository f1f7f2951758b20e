import { type EntityProperty, Reference, Utils } from '@mikro-orm/core';
import { runInScope, type Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import { keyIn } from '../mapping/snapshot.ts';
import { type Fields, isLoaded, isStored, isToOne, metaOf } from '../orm/entities.ts';
import type { Transaction } from '../transaction.ts';

export type Change = (entity: never) => unknown;

/** Marks the scope of a change, in which neither the database nor the network may be used. */
const INSIDE_CHANGE = { open: true };

/** Thrown for an async change function. That function keeps running, so its changes can't be undone. */
export class AsyncChange extends UsageError {}

/** Runs the function given to `db.update`. */
export function applyChange(tx: Pick<Transaction, 'em'>, entity: object, change: Change, scope: Scope): void {
  const returned = runInScope({ ...scope, transaction: INSIDE_CHANGE }, () => change(entity as never));
  if (typeof (returned as Promise<unknown> | undefined)?.then === 'function') {
    Promise.resolve(returned).catch(() => {});
    throw new AsyncChange(
      'The change given to db.update() must be synchronous. Use db.unitOfWork() to await.',
    );
  }
  // The change may have assigned a key or a snapshot to a relation, which MikroORM needs as a reference.
  for (const prop of metaOf(entity).relations) {
    const given = (entity as Fields)[prop.name];
    if (given == null || !isToOne(prop) || prop.mapToPk || Utils.isEntity(given, true)) continue;
    const key = keyIn(given, prop) as never;
    (entity as Fields)[prop.name] = tx.em.getReference(prop.targetMeta!.class, key, {
      wrapped: Boolean(prop.ref),
      key: prop.targetKey as never,
    });
  }
}

/** A change may point a relation at another row, but not edit that row, which would not be locked, saved or undone. */
export function refuseChangesToOthers(entity: object): void {
  const touched = relationToOthers(entity);
  if (!touched) return;
  throw new UsageError(
    `db.update() changes one row, but ${metaOf(entity).className}.${touched.name} reaches others. Use db.unitOfWork().`,
  );
}

/** Finds a relation through which a flush would write more than the entity's own row. */
export function relationToOthers(entity: object): EntityProperty | undefined {
  return metaOf(entity).relations.find((prop) => reachesOthers(prop, (entity as Fields)[prop.name]));
}

function reachesOthers(prop: EntityProperty, value: unknown): boolean {
  if (!isToOne(prop)) return Utils.isCollection(value) && value.isDirty();
  if (!Utils.isEntity(value, true)) return false;
  const target = Reference.unwrapReference(value) as Fields;
  if (!isStored(target)) return true;
  if (isLoaded(target)) return false;
  const { properties, root } = metaOf(target);
  const isKey = (name: string): boolean =>
    properties[name]!.primary || (root.targetKeys?.includes(name) ?? false);
  return Object.keys(target).some(
    (name) => properties[name]?.kind === 'scalar' && !isKey(name) && target[name] !== undefined,
  );
}
