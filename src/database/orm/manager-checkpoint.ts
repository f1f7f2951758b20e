import { Collection, helper, Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { managedEntities } from './change-sets.ts';
import { type Fields, isLoaded, markWritten, metaOf, recordedState } from './entities.ts';

type Items = Collection<object> & { hydrate(items: object[], forcePropagate: boolean): void };

/**
 * Restores an entity manager's entities after a rollback to a savepoint. MikroORM would leave the undone changes in
 * them.
 */
export class ManagerCheckpoint {
  readonly #em: EntityManager;
  readonly #before: readonly object[];
  readonly #items = new Map<Items, object[]>();

  /** Must be called right after a flush. */
  constructor(em: EntityManager) {
    this.#em = em;
    this.#before = managedEntities(em);
    for (const [, collection] of this.#before.flatMap(collectionsOf))
      if (collection.isInitialized()) this.#items.set(collection, collection.getItems(false));
  }

  /**
   * The entities whose rows must be read again. One whose insert failed is left out, because its key may be another
   * row's.
   */
  get entities(): object[] {
    return [...new Set([...this.#before, ...managedEntities(this.#em)])].filter(
      (entity) => isLoaded(entity) && recordedState(entity),
    );
  }

  /** `restore` must give an entity the values of its row, or return false if it has no row. */
  apply(restore: (entity: object) => boolean): void {
    const unit = this.#em.getUnitOfWork();
    const all = new Set([...this.#before, ...managedEntities(this.#em)]);
    unit.clear();
    for (const entity of all) unit.register(entity);
    for (const entity of all) {
      helper(entity).__processing = false;
      if (!isLoaded(entity)) forgetAssignments(entity);
      else if (!restore(entity)) unit.unsetIdentity(entity);
    }
    for (const entity of managedEntities(this.#em)) {
      for (const [name, collection] of collectionsOf(entity)) {
        const items = this.#items.get(collection);
        if (items) collection.hydrate(items, true);
        else if (collection.isInitialized() || collection.isDirty())
          Collection.create(entity as Fields, name, undefined, false);
      }
    }
    for (const entity of managedEntities(this.#em))
      if (isLoaded(entity) || !recordedState(entity)) markWritten(this.#em, entity);
  }
}

function collectionsOf(entity: object): [string, Items][] {
  return metaOf(entity).relations.flatMap(({ name }) => {
    const value = (entity as Fields)[name];
    return Utils.isCollection(value) ? [[name, value as Items]] : [];
  });
}

function forgetAssignments(reference: object): void {
  for (const { name, primary, kind } of metaOf(reference).props)
    if (!primary && kind === 'scalar') delete (reference as Fields)[name];
}
