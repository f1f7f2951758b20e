import { ChangeSetComputer, type EntityProperty, helper, Reference, Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { runInScope, type Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import { type Fields, isToOne, snapshotOf, snapshotsOf } from '../mapping/snapshot.ts';
import { enforceRules } from '../rules/entity-rules.ts';
import type { Update } from './write-updates.ts';

export type Change = (entity: never) => unknown;

export type ChangeResult = { readonly snapshot: Fields } | { readonly error: unknown };

/** Marks the scope of a change, in which neither the database nor the network may be used. */
const INSIDE_CHANGE = { open: true };

/** A locked row that takes one change after another, each of which undoes only itself if it throws. */
export class ChangedRow {
  readonly entity: Fields;
  /** Everything that differs from the database. */
  pending: Update | undefined;
  readonly #em: EntityManager;
  #snapshot: Fields;

  constructor(em: EntityManager, entity: object) {
    this.#em = em;
    this.entity = entity as Fields;
    this.#snapshot = snapshotOf(entity);
  }

  /** As the last change that succeeded left it. */
  get snapshot(): Fields {
    return this.#snapshot;
  }

  /** Throws only where the change did something that can't be undone; the transaction must then roll back. */
  apply(change: Change, scope: Scope, finish?: () => void): ChangeResult {
    const { entity } = this;
    let returned: unknown;
    let result: ChangeResult;
    try {
      runInScope({ ...scope, transaction: INSIDE_CHANGE }, () => {
        returned = change(entity as never);
        this.#resolveKeys();
        finish?.();
      });
      result = { snapshot: (this.#snapshot = snapshotOf(entity)) };
    } catch (error) {
      snapshotsOf(entity).restore(entity, this.#snapshot, this.#em);
      result = { error };
    }
    if (typeof (returned as Promise<unknown> | undefined)?.then === 'function') {
      Promise.resolve(returned).catch(() => {});
      throw new UsageError(
        'The change given to db.update() must be synchronous. Use db.unitOfWork() to await.',
      );
    }
    return result;
  }

  /** What a flush would do before it writes: rules, `onUpdate` and validation. */
  readonly prepare = (): void => {
    const { entity } = this;
    const before = this.#snapshot;
    enforceRules(entity, { created: false, changed: (name) => !Utils.equals(before[name], entity[name]) });
    this.pending = new ChangeSetComputer(this.#em as never, new Set()).computeChangeSet(entity) ?? undefined;
  };

  /** A change may point a relation elsewhere. Anything further wouldn't be locked, saved or undone. */
  refuseChangesToOthers(): void {
    const { className, relations } = helper(this.entity).__meta;
    const touched = relations.find((prop) => reachesOthers(prop, this.entity[prop.name]));
    if (!touched) return;
    throw new UsageError(
      `db.update() changes one row, but ${className}.${touched.name} reaches others. Use db.unitOfWork().`,
    );
  }

  /** After a write: the snapshot with what the database filled in, such as the version. */
  saved(): Fields {
    this.pending = undefined;
    return (this.#snapshot = snapshotOf(this.entity));
  }

  /** A relation may have been given a key or a snapshot, as a flush allows. */
  #resolveKeys(): void {
    for (const prop of helper(this.entity).__meta.relations) {
      const given = this.entity[prop.name];
      if (given == null || !isToOne(prop) || prop.mapToPk || Utils.isEntity(given, true)) continue;
      const key = Utils.extractPK(given, prop.targetMeta) as never;
      this.entity[prop.name] = this.#em.getReference(prop.targetMeta!.class, key, {
        wrapped: Boolean(prop.ref),
      });
    }
  }
}

function reachesOthers(prop: EntityProperty, value: unknown): boolean {
  if (!isToOne(prop)) return Utils.isCollection(value) && value.isDirty();
  if (!Utils.isEntity(value, true)) return false;
  const target = Reference.unwrapReference(value) as Fields;
  const { __managed: stored, __initialized: loaded, __meta: meta } = helper(target);
  if (!stored) return true;
  return (
    !loaded &&
    Object.keys(target).some(
      (name) =>
        meta.properties[name]?.kind === 'scalar' &&
        !meta.primaryKeys.includes(name) &&
        target[name] !== undefined,
    )
  );
}
