import {
  type ChangeSet as OrmChangeSet,
  ChangeSetComputer,
  type Collection,
  type EntityMetadata,
  Reference,
  UnitOfWork,
  Utils,
} from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../../core/usage-error.ts';
import type { Runner } from '../connections/driver.ts';
import { SqlContext } from './bound-manager.ts';
import { hasChangedValues } from './changed-values.ts';
import { type Fields, isStored, markInserted, markWritten, metaOf } from './entities.ts';

/** The pending write of one entity. `payload` has the changed properties, in their stored form. */
export type ChangeSet = OrmChangeSet<Fields>;

export type WriteKind = 'insert' | 'update' | 'delete';

export function kindOf({ type }: ChangeSet): WriteKind {
  return type === 'create' ? 'insert' : (type as string).startsWith('update') ? 'update' : 'delete';
}

interface UnitOfWorkInternals {
  filterCollectionUpdates(): void;
  computeChangeSets(): void;
  commitCollectionUpdates(context: unknown): Promise<void>;
}

interface PersisterInternals {
  validateRequired(entity: object): void;
  markAsPopulated(changeSet: ChangeSet, meta: EntityMetadata): void;
}

/**
 * Computes what a flush would write, without flushing. Gives undefined if that takes more than one statement for each
 * entity.
 */
export function computeChangeSets(em: EntityManager): ChangeSet[] | undefined {
  const unit = em.getUnitOfWork();
  const internals = unit as unknown as UnitOfWorkInternals;
  internals.computeChangeSets();
  const extra = unit.getExtraUpdates();
  if (extra.size > 0) {
    // MikroORM has taken these values off their entities to write them later, so they are put back.
    for (const [entity, names, values] of extra)
      for (const [i, name] of [names].flat().entries())
        (entity as Fields)[name] = Array.isArray(names) ? (values as unknown[])[i] : values;
    extra.clear();
    return undefined;
  }
  if (unit.getCollectionUpdates().length > 0) internals.filterCollectionUpdates();
  if (unit.getCollectionUpdates().length > 0) return undefined;
  const changeSets = unit.getChangeSets() as ChangeSet[];
  return changeSets.some(({ type }) => (type as string).endsWith('_early')) ? undefined : changeSets;
}

/** Leaves an entity as a flush would have, so that a later unit of work that meets it doesn't write it again. */
export function markCommitted(em: EntityManager, changeSet: ChangeSet): void {
  const { entity, meta } = changeSet;
  const unit = em.getUnitOfWork(false);
  if (kindOf(changeSet) === 'delete') return unit.unsetIdentity(entity);
  markWritten(em, entity);
  if (kindOf(changeSet) === 'update') return;
  markInserted(entity);
  (unit.getChangeSetPersister() as unknown as PersisterInternals).markAsPopulated(changeSet, meta);
}

/** Marks the collections as clean on every entity that `computeChangeSets` has reached. */
export function markCollectionsWritten(em: EntityManager): void {
  for (const entity of em.getUnitOfWork().getPersistStack()) {
    for (const { name } of metaOf(entity).relations) {
      const value = (entity as Fields)[name];
      if (Utils.isCollection(value) && value.isDirty()) value.takeSnapshot();
    }
  }
}

export function allChangeSets(em: EntityManager): ChangeSet[] {
  return em.getUnitOfWork().getChangeSets() as ChangeSet[];
}

/** Gives the change sets that the running flush has yet to write. */
export function flushedChangeSets(em: EntityManager): ChangeSet[] {
  return allChangeSets(em).filter(({ persisted }) => !persisted);
}

/** Computes the change set of one entity, ignoring all others. */
export function computeChangeSet(em: EntityManager, entity: object): ChangeSet | undefined {
  return new ChangeSetComputer(em as never, new Set()).computeChangeSet(entity as Fields) ?? undefined;
}

export function assertRequiredValues(em: EntityManager, entity: object): void {
  const persister = em.getUnitOfWork(false).getChangeSetPersister() as unknown as PersisterInternals;
  if (em.config.get('validateRequired')) persister.validateRequired(entity);
}

/** Whether an entity of this type was created or removed, and that is not yet written. */
export function hasPendingRows(em: EntityManager, meta?: EntityMetadata): boolean {
  const unit = em.getUnitOfWork();
  if (meta) return unit.shouldAutoFlush(meta);
  return unit.getPersistStack().size + unit.getRemoveStack().size + unit.getOrphanRemoveStack().size > 0;
}

export function isChanged(em: EntityManager, entity: object): boolean {
  return (
    hasChangedValues(em, entity) ||
    metaOf(entity).relations.some(({ name }) => {
      const value = (entity as Fields)[name];
      if (Utils.isCollection(value)) return value.isDirty();
      // A target that has no key yet compares as null, so the comparison above misses it.
      return Utils.isEntity(value, true) && !isStored(Reference.unwrapReference(value));
    })
  );
}

export function managedEntities(em: EntityManager): object[] {
  return em.getUnitOfWork().getIdentityMap().values();
}

export function hasChanges(em: EntityManager): boolean {
  return hasPendingRows(em) || managedEntities(em).some((entity) => isChanged(em, entity));
}

/** Throws if a readonly entity was changed, because MikroORM would silently skip the write. */
export function refuseReadonlyChanges(em: EntityManager, among?: readonly object[]): void {
  const unit = em.getUnitOfWork();
  const removed = unit.getRemoveStack();
  for (const entity of among ?? [...managedEntities(em), ...unit.getPersistStack(), ...removed])
    if (metaOf(entity).readonly && (removed.has(entity) || isChanged(em, entity)))
      throw readonlyChanged(entity);
}

export function readonlyChanged(entity: object): UsageError {
  return new UsageError(
    `${metaOf(entity).className} is a readonly entity, so it can't be created, changed or removed.`,
  );
}

/**
 * Flushes the new rows and these entities, without comparing thousands of others. No other flush may be running. It
 * flushes everything if another entity may have to be written first, as before a removal or to free a unique value.
 */
export async function flushOnly(em: EntityManager, entities: readonly object[]): Promise<void> {
  const unit = em.getUnitOfWork();
  const needsOthers =
    unit.getRemoveStack().size + unit.getOrphanRemoveStack().size > 0 ||
    [...unit.getPersistStack()].some(
      (entity) => !isStored(entity) && metaOf(entity).uniqueProps.some(({ nullable }) => nullable),
    );
  if (needsOthers) return em.flush();

  const map = unit.getIdentityMap();
  const restore = (): void => {
    Reflect.deleteProperty(unit, 'computeChangeSets');
    Reflect.deleteProperty(map, Symbol.iterator);
  };
  unit.computeChangeSets = () => {
    map[Symbol.iterator] = () => entities.values() as never;
    try {
      UnitOfWork.prototype.computeChangeSets.call(unit);
    } finally {
      restore();
    }
  };
  await em.flush().finally(restore);
}

/** Has MikroORM write these change sets in its own way, with its SQL going to `runner`. */
export type WriteWithOrm = (changeSets: ChangeSet[], runner: Runner) => Promise<void>;

/** `changeSets` are of one kind and one table, and their `before…` hooks have run. */
export type WriteChangeSets = (changeSets: ChangeSet[], withOrm: WriteWithOrm) => Promise<void>;

/** Makes each flush of `em` hand its rows to `write`. */
export function takeOverWrites(em: EntityManager, write: WriteChangeSets): void {
  const persister = em.getUnitOfWork().getChangeSetPersister();
  const methods = persister as unknown as Record<string, (...args: unknown[]) => Promise<void>>;
  const { processProperties } = persister as unknown as { processProperties: (changeSet: ChangeSet) => void };
  const keys = persister as unknown as { mapPrimaryKey(meta: EntityMetadata, ...rest: unknown[]): void };
  const mapPrimaryKey = keys.mapPrimaryKey.bind(persister);
  // MikroORM would store a generated part of a compound key in the key's first property. RETURNING fills in the right
  // one.
  keys.mapPrimaryKey = (meta, ...rest) => (meta.compositePK ? undefined : mapPrimaryKey(meta, ...rest));

  for (const name of ['executeInserts', 'executeUpdates', 'executeDeletes']) {
    const original = methods[name]!.bind(persister);
    const optionsAt = name === 'executeUpdates' ? 1 : 0;
    methods[name] = async (given, ...rest) => {
      // When MikroORM calls these methods recursively, it passes one more argument.
      if (rest[optionsAt + 1]) return original(given, ...rest);
      const changeSets = given as ChangeSet[];
      // The keys of rows that this flush has inserted are filled in here.
      for (const changeSet of changeSets) processProperties.call(persister, changeSet);
      await write(changeSets, (some, runner) => {
        some.forEach(prepareForOrm);
        const options = { ...(rest[optionsAt] as object), ctx: new SqlContext(runner) };
        return original(some, ...rest.slice(0, optionsAt), options);
      });
      for (const changeSet of changeSets) changeSet.persisted = true;
    };
  }
}

/** Makes each flush of `em` wait for `check` before it writes the links of its changed collections. */
export function beforeLinkWrites(
  em: EntityManager,
  check: (collections: readonly Collection<object>[]) => Promise<void>,
): void {
  const unit = em.getUnitOfWork();
  const internals = unit as unknown as UnitOfWorkInternals;
  const original = internals.commitCollectionUpdates.bind(unit);
  internals.commitCollectionUpdates = async (context) => {
    internals.filterCollectionUpdates();
    await check(unit.getCollectionUpdates() as Collection<object>[]);
    return original(context);
  };
}

function prepareForOrm({ entity, meta, payload, originalEntity, type }: ChangeSet): void {
  if (type === 'create' || !originalEntity) return;
  // The row is already locked and validated, so MikroORM's version check could only raise false alarms, as after a
  // trigger. If the entity has no version, MikroORM skips the check and reads the new version back.
  if (meta.ownsVersionProperty()) entity[meta.versionProperty] = undefined;
  // MikroORM's record of a time in the key has lost its microseconds, and would match no row.
  for (const name of meta.primaryKeys)
    if (entity[name] instanceof Date && !(name in payload)) (originalEntity as Fields)[name] = entity[name];
}
