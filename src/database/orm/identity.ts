import { type EntityName, IdentityMap, UnitOfWork, Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { keyValuesOf, metaOf, platformOf, schemaOf } from './entities.ts';

type Lookup = (entity: EntityName, id: unknown, schema?: string, converted?: boolean) => object | undefined;

const { getPkHash } = IdentityMap.prototype as unknown as { getPkHash: (entity: object) => string };
const { getById } = UnitOfWork.prototype as unknown as { getById: Lookup };

/**
 * MikroORM joins the parts of a key with tildes, so a tilde inside a part becomes NUL, which no PostgreSQL text can
 * hold.
 */
function withoutTildes(part: unknown): unknown {
  if (Array.isArray(part)) return part.map(withoutTildes);
  return typeof part === 'string' ? part.replaceAll('~', '\0') : part;
}

function exactHash(this: object, entity: object): string {
  const meta = metaOf(entity).root;
  if (!meta.compositePK && meta.getPrimaryProp().runtimeType !== 'Date') return getPkHash.call(this, entity);
  const platform = platformOf(entity);
  const properties = meta.getPrimaryProps(true);
  const parts = keyValuesOf(entity).map(
    (value, i) =>
      (value == null ? value : properties[i]?.customType?.convertToDatabaseValue(value, platform)) ?? value,
  );
  const schema = schemaOf(entity) ?? meta.schema ?? platform.getDefaultSchemaName();
  return `${schema}:${Utils.getPrimaryKeyHash(withoutTildes(parts) as never)}`;
}

function exactLookup(
  this: object,
  ...[entity, id, schema, converted]: Parameters<Lookup>
): object | undefined {
  return getById.call(
    this,
    entity,
    Array.isArray(id) && id.flat().length > 1 ? withoutTildes(id) : id,
    schema,
    converted,
  );
}

/**
 * MikroORM's identity map confuses two rows whose keys differ only by a fraction of a second, or in where a tilde
 * stands.
 */
export function keepKeysApart(em: EntityManager): void {
  const unit = em.getUnitOfWork(false);
  (unit as unknown as { getById: Lookup }).getById = exactLookup;
  (unit.getIdentityMap() as unknown as { getPkHash: typeof exactHash }).getPkHash = exactHash;
}

export function isInIdentityMap(em: EntityManager, entity: object): boolean {
  const map = em.getUnitOfWork(false).getIdentityMap();
  return map.getByHash(metaOf(entity).root, exactHash.call(map, entity)) === entity;
}

/** Always creates a new entity. `em.create` alone would modify an entity that it already has under the same key. */
export function createEntity(em: EntityManager, entity: EntityName, data: object): object {
  const unit = em.getUnitOfWork();
  const known = unit.tryGetById(entity, data as never, em.schema, false) as object | null;
  if (known) {
    if (!unit.getRemoveStack().has(known)) em.persist(known);
    unit.getIdentityMap().delete(known);
  }
  return em.create(entity, data as never, { persist: true }) as object;
}
