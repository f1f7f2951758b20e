import {
  EntityHelper,
  type EntityMetadata,
  type EntityName,
  helper,
  Reference,
  Utils,
} from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { isPlainObject } from '../../../core/values/plain-data.ts';
import type { ChangeSet } from '../change-sets.ts';
import { type Fields, isLoaded, isStored, metaOf, storedState } from '../entities.ts';
import { LightHelper } from './light-helper.ts';
import { LightType } from './light-type.ts';

/** The part of `LazyManager` that light entities use. Reading `em` creates the entity manager, and `made` does not. */
interface ManagerSource {
  readonly root: EntityManager;
  readonly em: EntityManager;
  readonly made: EntityManager | undefined;
}

interface FactoryOptions {
  readonly convertCustomTypes?: boolean;
  readonly key?: string;
}

/**
 * Stands in for an entity manager's factory, identity map and list of new entities, in the simple cases. The entities
 * are ordinary ones, hydrated and compared by MikroORM's code. A method gives undefined when the case needs a real
 * manager.
 */
export class LightEntities {
  /** All loaded entities, references and new entities. */
  readonly all: object[] = [];
  readonly #owner: ManagerSource;
  readonly #byKey = new Map<string, object>();
  #createdTypes: Set<EntityMetadata> | undefined;

  constructor(owner: ManagerSource) {
    this.#owner = owner;
  }

  handTo(em: EntityManager): void {
    for (const entity of this.all) enter(em, entity);
  }

  hasCreated(meta: EntityMetadata | undefined): boolean {
    return this.#createdTypes !== undefined && (!meta || this.#createdTypes.has(meta));
  }

  /** `data` has the row's values by property, as they are stored. */
  load(meta: EntityMetadata, data: Fields): object | undefined {
    const type = this.#wholeType(meta.class);
    if (!type) return undefined;
    const entity = this.#identify(type, data, true);
    const wrapped: unknown = helper(entity);
    if (!(wrapped instanceof LightHelper) || !isUntouchedReference(entity)) return undefined;
    wrapped.__initialized = wrapped.__processing = true;
    type.hydrateLoaded(entity, data, this, false, true);
    wrapped.__processing = false;
    wrapped.noteLoaded(data);
    return entity;
  }

  /** Creates an entity that is to be inserted. */
  add(name: EntityName, data: object): object | undefined {
    const type = this.#wholeType(name);
    if (!type) return undefined;
    const { meta } = type;
    const mayBeKnown =
      meta.primaryKeys.every((key) => (data as Fields | undefined)?.[key] != null) &&
      this.all.some((entity) => metaOf(entity) === meta);
    if (mayBeKnown) return undefined;
    const entity = this.draft(name, data, this.#owner.root.config.get('processOnCreateHooksEarly'));
    if (!entity) return undefined;
    (this.#createdTypes ??= new Set()).add(meta);
    const wrapped = helper(entity);
    this.#keep(entity, wrapped.hasPrimaryKey() ? keyOf(type, wrapped) : undefined);
    return entity;
  }

  draft(name: EntityName, given: object, withDefaults: boolean | undefined): object | undefined {
    const type = this.#wholeType(name);
    if (!type || type.meta.constructorParams?.length || !isPlainObject(given)) return undefined;
    const { meta, schema } = type;
    const data = { ...given };
    const entity = new (meta.class as new (data?: object) => object)(
      ...(meta.constructorParams ? [] : [data]),
    );
    const wrapped = helper(entity);
    wrapped.__schema = schema;
    EntityHelper.ensurePropagation(entity);
    wrapped.__processing = true;
    type.hydrateNew(entity, data, this, true, false);
    for (const property in data) wrapped.__loadedProperties.add(property);
    if (withDefaults) type.assignDefaults(entity);
    wrapped.__processing = false;
    return entity;
  }

  /**
   * Gives undefined if a flush would do more than compare each entity, such as cascade, write collections or order the
   * writes.
   */
  changeSets(entities: readonly object[]): ChangeSet[] | undefined {
    const changeSets: ChangeSet[] = [];
    for (const entity of entities) {
      if (isUntouchedReference(entity)) continue;
      const type = this.#wholeType(metaOf(entity).class);
      if (!type || !this.#refersToOwn(entity, type.meta)) return undefined;
      const changeSet = type.computer.computeChangeSet(entity as Fields);
      if (changeSet) changeSets.push(changeSet);
    }
    return changeSets.length > 1 && changeSets.some(movesUniqueValue) ? undefined : changeSets;
  }

  /** MikroORM's hydrator calls this when a relation holds a key. */
  createReference(name: EntityName, id: unknown, options: FactoryOptions): object {
    const owner = this.#owner;
    const isSimple = !owner.made && !options.key && typeof id !== 'object';
    const type = isSimple ? LightType.of(owner.root, name) : undefined;
    if (!type?.keyName) return owner.em.getEntityFactory().createReference(name, id as never, options);
    const asStored = options.convertCustomTypes ?? true;
    const known = asStored && this.#byKey.get(type.id + String(id));
    if (known) return known;
    const data: Fields = {};
    data[type.keyName] = id;
    return this.#identify(type, data, asStored);
  }

  /** MikroORM's hydrator calls this when a relation holds an object. */
  create(name: EntityName, data: object, options: FactoryOptions): object {
    if (Utils.isEntity(data, true)) return Reference.unwrapReference(data);
    return this.#owner.em.getEntityFactory().create(name, data as never, options);
  }

  #wholeType(name: EntityName): LightType | undefined {
    const type = LightType.of(this.#owner.root, name);
    return type?.isSelfContained ? type : undefined;
  }

  /** Gives the known entity with the key in `data`, or else a new reference with that key. */
  #identify(type: LightType, data: Fields, asStored: boolean): object {
    const wrapped = new LightHelper(type, this.#owner);
    const { entity } = wrapped;
    type.hydrateKey(entity, data, this, false, asStored);
    const key = keyOf(type, wrapped);
    const known = this.#byKey.get(key);
    if (known) return known;
    EntityHelper.ensurePropagation(entity);
    wrapped.__originalEntityData = asStored ? data : storedState(this.#owner.root, entity);
    this.#keep(entity, key);
    return entity;
  }

  #keep(entity: object, key: string | undefined): void {
    const { made } = this.#owner;
    // Hydrating this entity may have caused the entity manager to be created.
    if (made) enter(made, entity);
    this.all.push(entity);
    if (key !== undefined) this.#byKey.set(key, entity);
  }

  #refersToOwn(entity: object, { relations }: EntityMetadata): boolean {
    for (const { name, mapToPk } of relations) {
      const value = (entity as Fields)[name];
      if (value == null || mapToPk) continue;
      if (Utils.isCollection(value)) {
        if (value.isDirty() || (value.isInitialized() && value.count() > 0)) return false;
      } else {
        const wrapped: unknown = helper(value as object);
        if (!(wrapped instanceof LightHelper && wrapped.belongsTo(this.#owner))) return false;
      }
    }
    return true;
  }
}

function enter(em: EntityManager, entity: object): void {
  if (isStored(entity)) em.getUnitOfWork().register(entity);
  else em.persist(entity);
}

function keyOf({ id }: LightType, wrapped: { getSerializedPrimaryKey(): string }): string {
  return id + wrapped.getSerializedPrimaryKey();
}

function isUntouchedReference(entity: object): boolean {
  if (isLoaded(entity)) return false;
  const { properties } = metaOf(entity);
  for (const name in entity)
    if (!properties[name]?.primary && (entity as Fields)[name] !== undefined) return false;
  return true;
}

function movesUniqueValue({ type, meta, payload }: ChangeSet): boolean {
  return type !== 'create' && meta.uniqueProps.some(({ name }) => name in payload);
}
