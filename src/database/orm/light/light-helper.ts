import { helper, WrappedEntity } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { copyDate } from '../../../core/values/exact-date.ts';
import type { Fields } from '../entities.ts';
import type { LightType } from './light-type.ts';

interface Owner {
  readonly em: EntityManager;
}

/**
 * Stands in for `WrappedEntity`, the state that MikroORM keeps with each entity and that `wrap()` gives. It creates the
 * entity manager only when something asks for it, as a collection, a reference or `assign` does.
 */
export class LightHelper {
  readonly entity: object;
  readonly pkGetter: unknown;
  readonly pkSerializer: unknown;
  readonly pkGetterConverted: unknown;
  readonly __schema: string | undefined;
  readonly __serializationContext = {};
  readonly __data = {};
  __initialized = false;
  __managed = true;
  __processing = false;
  __originalEntityData: Fields | undefined;
  declare getSerializedPrimaryKey: () => string;
  #owner: Owner;
  #loadedProperties: Set<string> | undefined;

  /** Also creates the entity, which has no values yet. */
  constructor({ meta, schema, keyReaders }: LightType, owner: Owner) {
    this.entity = Object.create(meta.class.prototype);
    this.pkGetter = keyReaders[0];
    this.pkSerializer = keyReaders[1];
    this.pkGetterConverted = keyReaders[2];
    this.__schema = schema;
    this.#owner = owner;
    Object.defineProperty(this.entity, '__helper', { value: this, configurable: true });
  }

  get __em(): EntityManager {
    return this.#owner.em;
  }

  set __em(em: EntityManager) {
    this.#owner = { em };
  }

  get __loadedProperties(): Set<string> {
    const data = this.__originalEntityData ?? {};
    return (this.#loadedProperties ??= new Set(Object.keys(data).filter((name) => data[name] !== undefined)));
  }

  belongsTo(owner: Owner): boolean {
    return this.#owner === owner;
  }

  /** Records the row's values as the stored state, after the entity has been hydrated with them. */
  noteLoaded(data: Fields): void {
    for (const name in data) {
      const value = data[name];
      // The entity holds the same Date and may change it in place, so the record needs a copy.
      if (value instanceof Date) data[name] = copyDate(value);
    }
    this.__originalEntityData = data;
    this.#loadedProperties = undefined;
  }
}

const LENDER = Symbol('lender');

/** All entities share these functions. V8 keeps accessors in the old generation, with whatever they close over. */
const LENT_MANAGER: PropertyDescriptor & ThisType<{ [LENDER]: Owner }> = {
  get() {
    return this[LENDER].em;
  },
  set(em: EntityManager) {
    this[LENDER] = { em };
  },
  configurable: true,
};

/** Makes an entity that has MikroORM's own helper, as a new one does, create its entity manager only on demand. */
export function lendManager(entity: object, owner: Owner): void {
  const wrapped = helper(entity) as { [LENDER]?: Owner };
  wrapped[LENDER] = owner;
  Object.defineProperty(wrapped, '__em', LENT_MANAGER);
}

// LightHelper inherits WrappedEntity's methods without running its constructor.
Object.setPrototypeOf(LightHelper.prototype, WrappedEntity.prototype);
