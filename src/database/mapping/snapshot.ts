import {
  type Collection,
  type EntityManager,
  type EntityMetadata,
  type EntityProperty,
  helper,
  type Platform,
  type PrimaryKeyProp,
  Reference,
  Utils,
} from '@mikro-orm/core';
import { copyData } from '../../core/plain-data.ts';

type KeyNames<Declared> = Declared extends readonly (infer Name)[] ? Name : Declared;

type SnapshotValue<Value> = Value extends { unwrap(): infer Target }
  ? SnapshotValue<Target>
  : typeof PrimaryKeyProp extends keyof Value
    ? Readonly<Pick<Value, KeyNames<NonNullable<Value[typeof PrimaryKeyProp]>> & keyof Value>>
    : Value;

/** A row as plain data that is the caller's alone. A relation is its key, as in `post.author.id`. */
export type Snapshot<Entity> = {
  readonly [
    Name in keyof Entity as Name extends string
      ? Entity[Name] extends Collection<infer _Item, infer _Owner> | ((...args: never[]) => unknown)
        ? never
        : Name
      : never
  ]: SnapshotValue<Entity[Name]>;
};

export type Fields = Record<string, unknown>;

export function isToOne({ kind }: EntityProperty): boolean {
  return kind === 'm:1' || kind === '1:1';
}

/** Those whose values are in the row. */
export function snapshotProperties(meta: EntityMetadata): EntityProperty[] {
  return meta.props.filter(
    (prop) => !prop.embedded && !prop.mappedBy && prop.kind !== 'm:n' && prop.userDefined !== false,
  );
}

/** Takes and restores snapshots of one entity type. */
export class Snapshots {
  readonly #meta: EntityMetadata;
  readonly #properties: readonly EntityProperty[];

  constructor(meta: EntityMetadata) {
    this.#meta = meta;
    this.#properties = snapshotProperties(meta);
  }

  take(entity: object): Fields {
    return copyFields(this.#properties, entity, entity, keyFields);
  }

  restore(entity: object, snapshot: Fields, em: EntityManager): void {
    const stored = this.#properties.filter((prop) => !prop.primary && prop.persist !== false);
    const data = copyFields(stored, snapshot, entity, (key, prop) => Utils.extractPK(key, prop.targetMeta));
    for (const { name, kind } of stored) {
      data[name] ??= null;
      // The hydrator would fill in the embeddable that is there, and keep what the snapshot lacks.
      if (kind === 'embedded') (entity as Fields)[name] = undefined;
    }
    em.config.getHydrator(em.getMetadata()).hydrate(entity, this.#meta, data, em.getEntityFactory(), 'full');
  }
}

const byEntityType = new WeakMap<EntityMetadata, Snapshots>();

export function snapshotsOf(entity: object): Snapshots {
  const meta = helper(entity).__meta;
  let snapshots = byEntityType.get(meta);
  if (!snapshots) byEntityType.set(meta, (snapshots = new Snapshots(meta)));
  return snapshots;
}

export function snapshotOf(entity: object): Fields {
  return snapshotsOf(entity).take(entity);
}

/** A deep copy in which every entity has become its snapshot. */
export function toPlain(value: unknown): unknown {
  return copyData(value, unwrapOrmObject);
}

function unwrapOrmObject(value: object): unknown {
  if (Utils.isEntity(value, true)) return snapshotOf(Reference.unwrapReference(value));
  const { __meta: meta } = value as { __meta?: EntityMetadata };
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
  // An instance of the user's own class, which only its type knows how to make.
  const { __platform: platform } = owner as { __platform: Platform };
  return prop.customType.convertToJSValue(prop.customType.convertToDatabaseValue(value, platform), platform);
}

function keyFields(target: object): Fields {
  const key: Fields = {};
  for (const name of helper(target).__meta.primaryKeys) {
    const part = (target as Fields)[name];
    key[name] =
      typeof part === 'object' && Utils.isEntity(part, true)
        ? keyFields(Reference.unwrapReference(part))
        : part;
  }
  return key;
}
