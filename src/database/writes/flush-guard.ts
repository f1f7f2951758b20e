import { type ChangeSet, ChangeSetType, type EventArgs, type FlushEventArgs, helper } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../../core/usage-error.ts';
import type { Fields } from '../mapping/snapshot.ts';
import { enforceRules, rulesOf } from '../rules/entity-rules.ts';

export interface FlushChecker {
  /** Throws unless the rows are locked and still as they were loaded. */
  holdUnchanged(entities: readonly object[]): Promise<void>;
  trust(entity: object): void;
}

/** A MikroORM subscriber for the entity managers of units of work. */
export class FlushGuard {
  readonly #checkers = new WeakMap<object, FlushChecker>();
  readonly #flushing = new WeakSet<object>();
  readonly #firstSeen = new WeakMap<object, Fields>();

  isFlushing(em: EntityManager): boolean {
    return this.#flushing.has(em);
  }

  watch(em: EntityManager, checker: FlushChecker): void {
    this.#checkers.set(em.getTransactionContext() as object, checker);
  }

  /** MikroORM's own record won't do: a second `find` refreshes it, version and all, under the changes made. */
  firstSeen(entity: object): Fields | undefined {
    return this.#firstSeen.get(entity);
  }

  onInit({ entity, em }: EventArgs<object>): void {
    const { __initialized: loaded, __originalEntityData: stored } = helper(entity);
    if (loaded && stored && !this.#firstSeen.has(entity))
      this.#firstSeen.set(entity, storedState(em as EntityManager, entity));
  }

  beforeFlush({ em }: FlushEventArgs): void {
    this.#flushing.add(em);
  }

  afterFlush({ em }: FlushEventArgs): void {
    this.#flushing.delete(em);
  }

  async onFlush({ em, uow }: FlushEventArgs): Promise<void> {
    const changeSets = uow.getChangeSets() as ChangeSet<Fields>[];
    const checker = this.#checkers.get(em.getTransactionContext() as object);
    if (!checker) {
      if (changeSets.length + uow.getCollectionUpdates().length === 0) return;
      throw new UsageError('Entities can only be changed in db.update() or db.unitOfWork().');
    }
    // First, so that no rule refuses on the strength of a stale row.
    await checker.holdUnchanged(
      changeSets.filter(({ type }) => type !== ChangeSetType.CREATE).map(({ entity }) => entity),
    );

    for (const { entity, type, payload } of changeSets) {
      // From its write until the commit, the row is ours.
      checker.trust(entity);
      if (type === ChangeSetType.DELETE || type === ChangeSetType.DELETE_EARLY || !rulesOf(entity)) continue;
      const stamped = enforceRules(entity, {
        created: type === ChangeSetType.CREATE,
        changed: (name) => name in payload,
      });
      if (stamped) Object.assign(payload, pick(em.getComparator().prepareEntity(entity) as Fields, stamped));
    }
  }
}

/** The entity's values as they are compared and stored. */
export function storedState(em: EntityManager, entity: object): Fields {
  const state = em.getComparator().prepareEntity(entity) as Fields;
  const { versionProperty } = helper(entity).__meta;
  if (versionProperty) state[versionProperty] = (entity as Fields)[versionProperty];
  return state;
}

function pick(fields: Fields, names: readonly string[]): Fields {
  return Object.fromEntries(names.map((name) => [name, fields[name]]));
}
