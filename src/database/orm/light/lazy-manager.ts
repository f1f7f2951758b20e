import { type EntityMetadata, type EntityName, Reference, Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { parseRow, type StoredRow } from '../../connections/result.ts';
import { keyIn } from '../../mapping/snapshot.ts';
import {
  type ChangeSet,
  computeChangeSet,
  computeChangeSets,
  hasPendingRows,
  isChanged,
  kindOf,
  managedEntities,
  markCollectionsWritten,
  markCommitted,
  refuseReadonlyChanges,
} from '../change-sets.ts';
import { refuseChangedTargets } from '../detached-entities.ts';
import {
  assignRow,
  type Fields,
  isToOne,
  loadEntity,
  metaOf,
  referOneWay,
  type RowShape,
} from '../entities.ts';
import { type HookedValue, hookedValues, restoreHookedValues } from './hooked-values.ts';
import { createEntity, isInIdentityMap } from '../identity.ts';
import { LightEntities } from './light-entities.ts';
import { lendManager } from './light-helper.ts';

/**
 * Holds the entities of one attempt. Most units of work only load, change and create a few, which `LightEntities` does
 * more cheaply than an entity manager. The manager is created when something first needs it, and takes over the same
 * objects.
 */
export class LazyManager {
  /** The manager that all others are forked from. Use it only for metadata, and never register an entity with it. */
  readonly root: EntityManager;
  readonly #fork: () => EntityManager;
  #light: LightEntities | undefined;
  #em: EntityManager | undefined;
  #beforeHooks: HookedValue[] | undefined;

  /** `fork` makes a manager from `source`, which is `root` or a fork of it. */
  constructor(root: EntityManager, source: EntityManager, fork: () => EntityManager) {
    this.root = root;
    this.#fork = fork;
    if (source.schema === undefined) this.#light = new LightEntities(this);
  }

  get em(): EntityManager {
    if (this.#em) return this.#em;
    const light = this.#light;
    this.#light = undefined;
    this.#em = this.#fork();
    light?.handTo(this.#em);
    return this.#em;
  }

  /** The entity manager if it has been created. Unlike `em`, this does not create it. */
  get made(): EntityManager | undefined {
    return this.#em;
  }

  get entities(): readonly object[] {
    return this.#light?.all ?? managedEntities(this.em);
  }

  /**
   * Gives the known entity for this row, or else a new one. `data` has the row's values by property, if they are simple
   * to map.
   */
  load(shape: RowShape, row: StoredRow, data: Fields | undefined): object {
    const isUsual = data && shape.otherSchema === undefined;
    return (isUsual && this.#light?.load(shape.meta, data)) || loadEntity(this.em, shape, parseRow(row));
  }

  /** Gives false for an entity whose changes no flush would find, as after `em.clear()` or for an entity of a fork. */
  has(entity: object): boolean {
    return !this.#em || isInIdentityMap(this.#em, entity);
  }

  /** Overwrites the properties that the row has columns for. */
  assign(shape: RowShape, entity: object, row: StoredRow): void {
    assignRow(this.#light ? this.root : this.em, shape, entity, parseRow(row), this.#light as never);
  }

  create(entity: EntityName, data: object): object {
    return this.#light?.add(entity, data) ?? createEntity(this.em, entity, data);
  }

  /** Creates an entity with its default values, which no flush will write. */
  draft(entity: EntityName, given: object): object {
    // An entity that pointed back at the draft would have it inserted by the next flush.
    const twoWay = (this.root.getMetadata().find(entity)?.bidirectionalRelations ?? []).flatMap((prop) => {
      const value = (given as Fields)[prop.name];
      const isOwned = isToOne(prop) && prop.owner && Utils.isEntity(value, true);
      return isOwned ? [[prop, Reference.unwrapReference(value) as object] as const] : [];
    });
    const data: Fields = { ...given };
    for (const [prop, target] of twoWay) data[prop.name] = keyIn(target, prop);
    const draft =
      this.#light?.draft(entity, data, true) ??
      (this.em.create(entity, data as never, { persist: false, processOnCreateHooksEarly: true }) as object);
    for (const [prop, target] of twoWay) referOneWay(draft, prop, target);
    return draft;
  }

  /** Tells whether an entity has been created or removed but not yet written. With `meta`, only that type counts. */
  hasPendingRows(meta?: EntityMetadata): boolean {
    return this.#light ? this.#light.hasCreated(meta) : hasPendingRows(this.em, meta);
  }

  hasChanges(): boolean {
    return this.hasPendingRows() || this.entities.some((entity) => isChanged(this.root, entity));
  }

  refuseReadonlyChanges(among?: readonly object[]): void {
    const light = this.#light;
    if (light && !(among ?? light.all).some((entity) => metaOf(entity).readonly)) return;
    refuseReadonlyChanges(this.em, among);
  }

  /**
   * Computes what a flush would write, for `only` or for all entities. Gives undefined if that takes more than one
   * statement for each.
   */
  changeSets(only?: object): ChangeSet[] | undefined {
    const entities = only ? [only] : this.entities;
    this.#beforeHooks = hookedValues(entities);
    // A new entity without a key is in the persist stack, but not in the identity map.
    if (this.#em && !only)
      this.#beforeHooks = hookedValues([...this.#em.getUnitOfWork().getPersistStack()], this.#beforeHooks);
    if (this.#light) {
      const simple = this.#light.changeSets(entities);
      // A hook may have caused the entity manager to be created, and then the manager must compute the changes.
      if (simple && !this.#em) return simple;
      this.discardChangeSets();
    }
    if (!only) return computeChangeSets(this.em);
    refuseChangedTargets(this.em, only);
    const changeSet = computeChangeSet(this.em, only);
    return changeSet ? [changeSet] : [];
  }

  /** Updates the entities as a flush would have, after a batch has committed all their change sets. */
  markCommitted(changeSets: readonly ChangeSet[]): void {
    for (const changeSet of changeSets) {
      if (kindOf(changeSet) === 'insert') lendManager(changeSet.entity, this);
      try {
        markCommitted(this.#em ?? this.root, changeSet);
      } catch {
        // The commit stands. A custom type that refuses what was read back throws again if the entity is used again.
      }
    }
    if (this.#em) markCollectionsWritten(this.#em);
  }

  /** Undoes the hooks that the last `changeSets` call ran, because a flush is going to compute the changes again. */
  discardChangeSets(): void {
    restoreHookedValues(this.#beforeHooks);
  }
}
