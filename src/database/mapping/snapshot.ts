import {
  type Collection,
  type EntityMetadata,
  type EntityProperty,
  type PrimaryKeyProp,
  Reference,
  Utils,
} from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { copyData } from '../../core/values/plain-data.ts';
import { assignData, type Fields, findMeta, isToOne, metaOf, platformOf } from '../orm/entities.ts';

type KeyNames<Declared> = Declared extends readonly (infer Name)[] ? Name : Declared;

type SnapshotValue<Value> = Value extends { unwrap(): infer Target }
  ? SnapshotValue<Target>
  : typeof PrimaryKeyProp extends keyof Value
    ? Readonly<Pick<Value, KeyNames<NonNullable<Value[typeof PrimaryKeyProp]>> & keyof Value>>
    : Value;

/**
 * A copy of a row as plain data, which no other caller shares. A relation is given as its key, as in `post.author.id`.
 */
export type Snapshot<Entity> = {
  readonly [
    Name in keyof Entity as Name extends string
      ? Entity[Name] extends Collection<infer _Item, infer _Owner> | ((...args: never[]) => unknown)
        ? never
        : Name
      : never
  ]: SnapshotValue<Entity[Name]>;
};

const propertiesByType = new WeakMap<EntityMetadata, readonly EntityProperty[]>();

/** Lists the properties whose values are in the entity's own row. */
export function snapshotProperties(meta: EntityMetadata): readonly EntityProperty[] {
  let properties = propertiesByType.get(meta);
  if (!properties) {
    properties = meta.props.filter(
      (prop) => !prop.embedded && !prop.mappedBy && prop.kind !== 'm:n' && prop.userDefined !== false,
    );
    propertiesByType.set(meta, properties);
  }
  return properties;
}

export function snapshotOf(entity: object): Fields {
  return copyFields(snapshotProperties(metaOf(entity)), entity, entity, keyFields);
}

export function restoreSnapshot(em: EntityManager, entity: object, snapshot: Fields): void {
  const stored = snapshotProperties(metaOf(entity)).filter((prop) => !prop.primary && prop.persist !== false);
  const data = copyFields(stored, snapshot, entity, keyIn);
  for (const { name, kind } of stored) {
    data[name] ??= null;
    // Otherwise the hydrator would fill in the existing embeddable, and keep values that the snapshot lacks.
    if (kind === 'embedded') (entity as Fields)[name] = undefined;
  }
  assignData(em, entity, data);
}

/** A deep copy in which every entity has become its snapshot. */
export function toPlain(value: unknown): unknown {
  return copyData(value, unwrapOrmObject);
}

export function isEmbeddable(value: unknown): boolean {
  return typeof value === 'object' && value !== null && findMeta(value)?.embeddable === true;
}

function unwrapOrmObject(value: object): unknown {
  if (Utils.isEntity(value, true)) return snapshotOf(Reference.unwrapReference(value));
  const meta = findMeta(value);
  return meta?.embeddable ? copyFields(snapshotProperties(meta), value, value, keyFields) : value;
}

type CopyRelation = (target: object, prop: EntityProperty) => unknown;

function copyFields(
  properties: readonly EntityProperty[],
  source: object,
  owner: object,
  relation: CopyRelation,
): Fields {
  const copy: Fields = {};
  for (const prop of properties) {
    const value = (source as Fields)[prop.name];
    copy[prop.name] =
      typeof value === 'object' && value !== null ? copyProperty(prop, value, owner, relation) : value;
  }
  return copy;
}

function copyProperty(prop: EntityProperty, value: object, owner: object, relation: CopyRelation): unknown {
  if (isToOne(prop) && !prop.mapToPk) return relation(Reference.unwrapReference(value), prop);
  if (prop.kind === 'embedded') {
    const copyOne = (item: object): Fields =>
      copyFields(snapshotProperties(prop.targetMeta!), item, owner, relation);
    return Array.isArray(value) ? value.map(copyOne) : copyOne(value);
  }
  if (Utils.isScalarReference(value)) return toPlain(value.unwrap());
  const copy = toPlain(value);
  if (copy !== value || !prop.customType) return copy;
  // The value is an instance of a user's class, so only its custom type knows how to copy it.
  const platform = platformOf(owner);
  return prop.customType.convertToJSValue(prop.customType.convertToDatabaseValue(value, platform), platform);
}

/** Extracts the key that a relation stores, from a snapshot of its target or from a bare key. */
export function keyIn(given: unknown, { targetKey, targetMeta }: EntityProperty): unknown {
  return targetKey ? ((given as Fields)[targetKey] ?? given) : Utils.extractPK(given, targetMeta);
}

function keyFields(target: object, relation?: EntityProperty): Fields {
  if (relation?.targetKey) return { [relation.targetKey]: (target as Fields)[relation.targetKey] };
  const key: Fields = {};
  for (const name of metaOf(target).primaryKeys) {
    const part = (target as Fields)[name];
    key[name] =
      typeof part === 'object' && Utils.isEntity(part, true)
        ? keyFields(Reference.unwrapReference(part))
        : part;
  }
  return key;
}
