// This folder adapts MikroORM's private parts. orm-adapter.test.ts fails when they change.
import { isDeepStrictEqual } from 'node:util';
import {
  type EntityData,
  type EntityFactory,
  type EntityMetadata,
  type EntityProperty,
  helper,
  type Platform,
  Reference,
  Utils,
} from '@mikro-orm/core';
import type { EntityManager, QueryBuilder } from '@mikro-orm/postgresql';
import type { Row } from '../connections/result.ts';

export type Fields = Record<string, unknown>;

/** Gives the metadata of an entity or an embeddable, and undefined for any other object. */
export function findMeta(value: object): EntityMetadata | undefined {
  return (value as { __meta?: EntityMetadata }).__meta;
}

export function metaOf(entity: object): EntityMetadata {
  return findMeta(entity)!;
}

export function platformOf(entity: object): Platform {
  return (entity as { __platform: Platform }).__platform;
}

export function schemaOf(entity: object): string | undefined {
  return helper(entity).__schema;
}

/** Gives false for a reference, which has only its key. */
export function isLoaded(entity: object): boolean {
  return helper(entity).__initialized;
}

export function isStored(entity: object): boolean {
  return Boolean(helper(entity).__managed);
}

export function isToOne({ kind }: EntityProperty): boolean {
  return kind === 'm:1' || kind === '1:1';
}

/** Gives the entity's value for each key column. A relation in the key contributes its target's key values. */
export function keyValuesOf(entity: object, values: unknown[] = []): unknown[] {
  for (const name of metaOf(entity).primaryKeys) {
    const part = (entity as Fields)[name];
    if (typeof part === 'object' && Utils.isEntity(part, true))
      keyValuesOf(Reference.unwrapReference(part), values);
    else if (Array.isArray(part) && isToOne(metaOf(entity).properties[name]!))
      values.push(...part.flat(Infinity));
    else values.push(part);
  }
  return values;
}

/** Gives MikroORM's function that maps a row's columns to properties. */
export function rowMapper(em: EntityManager, meta: EntityMetadata): (row: Row) => Fields {
  return em.getComparator().getResultMapper(meta) as (row: Row) => Fields;
}

/** What is needed to turn a row into an entity of one type. */
export interface RowShape {
  readonly meta: EntityMetadata;
  /** The table's schema, if it is not the entity's usual one. */
  readonly otherSchema: string | undefined;
  /** The query that made the row, for an entity whose columns are in several tables. */
  readonly builder: QueryBuilder<object> | undefined;
}

function dataOf(em: EntityManager, { meta, builder }: RowShape, row: Row): Fields {
  return builder ? (em.getDriver().mapResult(row, meta, [], builder) as Fields) : rowMapper(em, meta)(row);
}

/** Gives the entity that `em` already has for this row, or else a new one. */
export function loadEntity(em: EntityManager, shape: RowShape, row: Row): object {
  const options = { merge: true, convertCustomTypes: true, schema: shape.otherSchema };
  return em
    .getEntityFactory()
    .create(shape.meta.class, dataOf(em, shape, row) as EntityData<object>, options);
}

export function runLoadHooks(em: EntityManager): Promise<void> {
  return em.getUnitOfWork().dispatchOnLoadEvent();
}

/**
 * Overwrites the properties that the row has columns for. An equal object is left in place, because user code may refer
 * to it.
 */
export function assignRow(
  em: EntityManager,
  shape: RowShape,
  entity: object,
  row: Row,
  factory?: EntityFactory,
): void {
  const before: Fields = { ...entity };
  assignData(em, entity, dataOf(em, shape, row), true, factory);
  for (const { name, kind } of metaOf(entity).props) {
    const old = before[name];
    if (kind === 'scalar' && typeof old === 'object' && isDeepStrictEqual(old, (entity as Fields)[name]))
      if (!(old instanceof Date)) (entity as Fields)[name] = old;
  }
}

export function assignData(
  em: EntityManager,
  entity: object,
  data: Fields,
  asStored = false,
  factory = em.getEntityFactory(),
): void {
  const hydrator = em.config.getHydrator(em.getMetadata());
  hydrator.hydrate(entity, metaOf(entity), data, factory, 'full', false, asStored, schemaOf(entity));
}

/** Gives the entity's current values in the form in which they are compared and stored. */
export function storedState(em: EntityManager, entity: object): Fields {
  return em.getComparator().prepareEntity(entity) as Fields;
}

/** Gives the values that MikroORM believes the entity's row to hold. */
export function recordedState(entity: object): Fields | undefined {
  return helper(entity).__originalEntityData as Fields | undefined;
}

/** Records the entity's current values as stored, so that only later edits count as changes. */
export function markWritten(em: EntityManager, entity: object): void {
  helper(entity).__originalEntityData = storedState(em, entity);
}

/** Marks a new entity as stored, after we have inserted its row without MikroORM. */
export function markInserted(entity: object): void {
  helper(entity).__managed = true;
}

/** Points a bidirectional relation at `target`, without updating the target's side. */
export function referOneWay(entity: object, { name, ref }: EntityProperty, target: object): void {
  helper(entity).__data[name] = ref ? Reference.create(target) : target;
}

/** Calls `listener` for each entity that `em` makes from a row from now on. */
export function onEntityLoad(em: EntityManager, listener: (entity: object) => void): void {
  const factory = em.getEntityFactory();
  const create = factory.create.bind(factory);
  factory.create = ((entityName, data, options) => {
    const entity = create(entityName, data, options);
    const { virtual, embeddable } = metaOf(entity);
    if (!virtual && !embeddable && !options?.newEntity && isLoaded(entity) && recordedState(entity))
      listener(entity);
    return entity;
  }) as typeof create;
}
