import type { EntityManager } from '@mikro-orm/postgresql';
import { BreakwaterError, notFound } from '../../../core/breakwater-error.ts';
import { gotLock, type Lock } from '../../catalog/row-set.ts';
import type { Selection } from '../../catalog/selection.ts';
import type { Survey } from '../../catalog/survey.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { Pipeline, Statement } from '../../connections/driver.ts';
import { isBadValue } from '../../connections/failures.ts';
import { parseRow, type Result, type StoredRow } from '../../connections/result.ts';
import type { Session } from '../../connections/session.ts';
import { isPlainKey, keyOfEntity } from '../../mapping/row-key.ts';
import {
  type ChangeSet,
  flushedChangeSets,
  isChanged,
  kindOf,
  takeOverWrites,
  type WriteWithOrm,
} from '../../orm/change-sets.ts';
import { assignRow, hearLoads, loadEntity, markWritten, metaOf, schemaOf } from '../../orm/entities.ts';
import { stateBeforeRemoval } from '../../orm/kept-entities.ts';
import { isRefusedKey } from '../../reads/bad-key.ts';
import type { Resources } from '../../resources.ts';
import type { Claimant } from '../claimant.ts';
import { applyRules } from '../column-values.ts';
import { covers, Want } from '../want.ts';
import { isSameRow, type Seen, staleness, type Workspace } from '../workspace.ts';
import { writePlainly } from './plain-writes.ts';
import {
  comparedState,
  hasState,
  isAsSeen,
  isLockedByName,
  lockByName,
  lockRows,
  type Send,
} from './row-checks.ts';

interface Parts {
  readonly resources: Resources;
  readonly claimant: Claimant;
  readonly workspace: Workspace;
  readonly session: Session;
}

const SAVEPOINT = 'breakwater_key';

/**
 * The transaction of a unit of work that has one to itself. Nothing is written before every row that the unit has
 * seen is locked, and found to be as it was.
 */
export class OwnTransaction {
  readonly session: Session;
  readonly #resources: Resources;
  readonly #claimant: Claimant;
  readonly #workspace: Workspace;
  readonly #survey: Survey;
  readonly #lens: KnownLens;
  readonly #lockedFirst = new Set<string>();
  /** Loaded by MikroORM's own queries, and not yet in the workspace. */
  readonly #loaded = new Map<object, Seen['state']>();
  readonly #otherSchemas = new Map<string, Promise<Survey>>();
  /** Before this place in the workspace, every row is held. */
  #heldUpTo = 0;
  /** Perhaps in a batch that has failed since, and then even a single row may never have been so. */
  readonly #sawRowsBefore: boolean;
  #wrote = false;
  #taking = false;
  /** Nothing follows this flush, so rows that were only read needn't be kept from other readers. */
  ending = false;

  constructor({ resources, claimant, workspace, session }: Parts) {
    this.session = session;
    this.#resources = resources;
    this.#claimant = claimant;
    this.#workspace = workspace;
    this.#survey = claimant.survey!;
    this.#lens = claimant.lens;
    this.#sawRowsBefore = workspace.all.length > 0;
  }

  /** Whether it may have changed a row. */
  get wrote(): boolean {
    return this.#wrote;
  }

  readonly send: Send = (pipeline) => this.session.send(pipeline);

  watch(em: EntityManager): void {
    hearLoads(em, (entity) => {
      if (!this.#taking && !this.#workspace.of(entity) && !this.#loaded.has(entity))
        this.#loaded.set(entity, comparedState(em, entity));
    });
    takeOverWrites(em, (changeSets, withOrm) => this.#write(em, changeSets, withOrm));
  }

  /** What the unit reads of these rows from now on needs no comparing. */
  async lockFirst(wants: readonly Want[]): Promise<void> {
    const found = await lockRows(this.#sendLocking, wants);
    for (const [{ name }, row] of found)
      if (gotLock(row) && !this.#workspace.hasSeen(name)) this.#lockedFirst.add(name);
  }

  async load(want: Want): Promise<object | null> {
    if (want.lock === 'write' && isLockedByName(want))
      return this.take(want, (await lockRows(this.#sendLocking, [want])).get(want) ?? null) ?? null;
    const row = await this.#lookUp(want);
    if (row && want.lock === 'write' && !gotLock(row)) return null;
    return this.take(want, row ?? null) ?? null;
  }

  /** The entity for a row that has just been read, with `want`'s lock. */
  take(want: Want, row: StoredRow | null): object | undefined {
    const { em } = this.#workspace;
    const { table } = want.selection;
    let seen = this.#workspace.named(want.name);
    if (!row && !seen) this.#workspace.load(want, null);
    if (!row) return undefined;
    if (!seen?.entity) {
      this.#taking = true;
      const entity = loadEntity(em, table, parseRow(row));
      this.#taking = false;
      const state = this.#loaded.get(entity);
      this.#loaded.delete(entity);
      // It may be known by another spelling of its key, or from one of MikroORM's own queries.
      seen = this.#workspace.of(entity) ?? this.#workspace.note(want, row, entity, state);
      if (this.#lockedFirst.has(want.name)) seen.held = 'write';
    }

    if (!seen.held && want.lock === 'write' && !isAsSeen(this.#resources.em, seen, row))
      throw staleness(seen);
    if (want.lock === 'write') seen.held = 'write';
    if (seen.held && seen.latest && !isSameRow(table, seen.latest, row))
      this.#catchUp(seen.entity!, want.selection, row);
    if (seen.held) seen.latest = row;
    return seen.entity;
  }

  /** SQL of the user's own, or MikroORM's. */
  async run(statement: Statement): Promise<Result> {
    const { sql } = statement;
    this.#survey.security.assertGuarded(sql);
    // A SELECT that calls a function may write too, but most don't, so its unit's rows are compared only at the end.
    this.#wrote ||= !/^select (distinct )?("|count\()/.test(sql);
    if (!/^\s*select\b/i.test(sql)) await this.hold('write');
    return (await this.session.send([statement]))[0]!;
  }

  /** Locks each row that the unit has seen and doesn't hold yet, and throws unless it is unchanged. */
  async hold(lock: Lock, changed: readonly ChangeSet[] = [], only?: (seen: Seen) => boolean): Promise<void> {
    const workspace = this.#workspace;
    if (lock !== 'none') await this.#noteLoaded();
    const wanted = new Map<Seen, Lock>();
    const upTo = workspace.all.length;
    for (const seen of workspace.all.slice(this.#heldUpTo))
      if (!seen.held && (only?.(seen) ?? true)) wanted.set(seen, lock);
    for (const { entity } of changed) {
      const seen = workspace.of(entity);
      if (seen && !covers(seen.held ?? 'none', 'write')) wanted.set(seen, 'write');
    }
    if (lock !== 'none' && !only) this.#heldUpTo = upTo;

    const [missing, present] = [true, false].map((none) =>
      [...wanted].filter(([{ row }]) => (row === null) === none),
    ) as [[Seen, Lock][], [Seen, Lock][]];
    await this.#compare(present.map(([seen, firmly]) => [seen, seen.want.unfiltered(firmly)]));
    if (missing.length === 0) return;
    if (lock !== 'none')
      await this.send([
        lockByName([...missing.map(([{ want }]) => want), ...(await this.#newRows(changed))]),
      ]);
    await this.#compare(
      missing.map(([seen]) => [seen, new Want(seen.want.selection, seen.want.key, 'none')]),
    );
    if (lock !== 'none') for (const [seen] of missing) seen.held = lock;
  }

  /** The last check before the commit. */
  async confirm(writesMore: boolean): Promise<void> {
    if (writesMore || this.#wrote) await this.hold('share');
    else await this.confirmReads();
  }

  /** For an answer that writes nothing. */
  async confirmReads(): Promise<void> {
    if (this.#sawRowsBefore || this.#workspace.all.length > 1) await this.hold('none');
  }

  /** For a row that the unit has inserted. */
  adopt(selection: Selection, entity: object, row: StoredRow | undefined): void {
    const key = keyOfEntity(selection.table, entity);
    this.#loaded.delete(entity);
    if (key === undefined) return;
    const seen =
      this.#workspace.of(entity) ?? this.#workspace.note(new Want(selection, key, 'none'), row, entity);
    seen.latest = row;
    seen.held = 'write';
  }

  /** After a rollback to a savepoint, which frees the locks that were taken since. */
  forgetSince(count: number): void {
    this.#workspace.forgetSince(count);
    this.#loaded.clear();
    this.#heldUpTo = Math.min(this.#heldUpTo, count);
  }

  async selectionOf(entity: object, filtered = false): Promise<Selection> {
    const [{ class: type }, schema] = [metaOf(entity), schemaOf(entity)];
    let survey = this.#survey;
    if (schema !== undefined && !survey.has(type, schema)) {
      const other =
        this.#otherSchemas.get(schema) ?? this.#resources.catalog.surveySchema(survey, schema, this.send);
      this.#otherSchemas.set(schema, other);
      survey = await other;
    }
    return filtered ? survey.select(type, this.#lens) : survey.selectAll(type, this.#lens);
  }

  /** A transaction's first locks are waited for without a connection, as far as that can be done. */
  readonly #sendLocking = async (pipeline: Pipeline): Promise<Result[]> => {
    if (!this.session.fresh) return this.session.send(pipeline);
    const { clock } = this.#resources.runtime;
    const results = await this.session.sendPatiently(pipeline, this.#claimant.stuckSince);
    for (const line of this.#claimant.holding) line.progressAt = clock.now();
    return results;
  };

  /** A key that its column's type refuses is one that no row has, and must not spoil the transaction. */
  async #lookUp({ selection, key, lock }: Want): Promise<StoredRow | undefined> {
    const { table, rows } = selection;
    const lookUp = rows.byKeys([key], lock, true);
    const send = lock === 'none' ? this.send : this.#sendLocking;
    if (isPlainKey(table, key)) return (await send([lookUp]))[0]!.stored[0];
    try {
      return (await this.#survive(send, lookUp)).stored[0];
    } catch (error) {
      if (await isRefusedKey(error, table, key, (cast) => this.#survive(this.send, cast))) return undefined;
      throw error;
    }
  }

  /** The transaction goes on if the statement fails over a bad value. */
  async #survive(send: Send, statement: Statement): Promise<Result> {
    const isFirst = this.session.fresh;
    try {
      if (isFirst) return (await send([statement]))[0]!;
      return (
        await send([{ sql: `savepoint ${SAVEPOINT}` }, statement, { sql: `release ${SAVEPOINT}` }])
      )[1]!;
    } catch (error) {
      if (isBadValue(error))
        await (isFirst
          ? this.session.startOver()
          : this.send([{ sql: `rollback to ${SAVEPOINT}; release ${SAVEPOINT}` }]));
      throw error;
    }
  }

  /** The unit's own SQL, or a trigger that it fired, has changed a row that it holds. */
  #catchUp(entity: object, { table }: Selection, row: StoredRow): void {
    const { em } = this.#workspace;
    if (isChanged(em, entity)) return void loadEntity(em, table, parseRow(row));
    assignRow(em, table, entity, parseRow(row));
    markWritten(em, entity);
  }

  async #noteLoaded(): Promise<void> {
    for (const [entity, state] of this.#loaded) {
      const selection = await this.selectionOf(entity);
      const key = keyOfEntity(selection.table, entity);
      if (!this.#loaded.delete(entity) || key === undefined || this.#workspace.of(entity)) continue;
      this.#workspace.note(new Want(selection, key, 'none'), undefined, entity, state);
    }
  }

  async #compare(checks: readonly (readonly [Seen, Want])[]): Promise<void> {
    if (checks.length === 0) return;
    const rows = await lockRows(
      this.#sendLocking,
      checks.map(([, want]) => want),
    );
    for (const [seen, want] of checks) {
      const row = rows.get(want);
      const isOurs = seen.held !== undefined || this.#lockedFirst.has(want.name);
      if (!isOurs && !isAsSeen(this.#resources.em, seen, row)) throw staleness(seen);
      if (want.lock !== 'none') seen.held = want.lock;
      if (want.lock === 'write') seen.isUnlocked = row !== undefined && !gotLock(row);
      seen.latest ??= row;
    }
  }

  async #newRows(changeSets: readonly ChangeSet[]): Promise<Want[]> {
    const wants: Want[] = [];
    for (const { entity } of changeSets.filter((changeSet) => kindOf(changeSet) === 'insert')) {
      const selection = await this.selectionOf(entity);
      const key = keyOfEntity(selection.table, entity);
      if (key !== undefined) wants.push(new Want(selection, key, 'write'));
    }
    return wants;
  }

  async #write(em: EntityManager, changeSets: ChangeSet[], withOrm: WriteWithOrm): Promise<void> {
    const kind = kindOf(changeSets[0]!);
    this.#wrote = true;
    // First, so that no rule refuses on the strength of a stale row.
    await this.hold(this.ending ? 'share' : 'write', [...flushedChangeSets(em), ...changeSets]);
    if (kind !== 'insert') await this.#holdUnread(em, changeSets);
    if (kind !== 'delete') for (const changeSet of changeSets) applyRules(em, changeSet, kind === 'insert');

    const selections: Selection[] = [];
    for (const { entity } of changeSets) selections.push(await this.selectionOf(entity));
    for (const [selection, own] of Map.groupBy(changeSets, (_, i) => selections[i]!)) {
      const rows = await writePlainly(
        { em, workspace: this.#workspace, send: this.send, selection, withOrm },
        own,
      );
      if (kind !== 'delete')
        for (const changeSet of own) this.adopt(selection, changeSet.entity, rows.get(changeSet));
    }
  }

  /**
   * A bare reference can't be stale, but its row may be missing, or another tenant's. A kept entity that is removed can
   * be, and would be so in every attempt.
   */
  async #holdUnread(em: EntityManager, changeSets: readonly ChangeSet[]): Promise<void> {
    const wants = new Map<Want, object>();
    for (const { entity, meta } of changeSets.filter(({ entity }) => !this.#workspace.of(entity))) {
      const selection = await this.selectionOf(entity, this.#lens.filters !== undefined);
      const key = keyOfEntity(selection.table, entity);
      if (key === undefined) throw notFound(meta.className);
      wants.set(new Want(selection, key, 'write'), entity);
    }
    const rows = await lockRows(this.#sendLocking, [...wants.keys()]);
    for (const [want, entity] of wants) {
      const [row, { className }] = [rows.get(want), metaOf(entity)];
      if (!row) throw notFound(className);
      const kept = stateBeforeRemoval(em, entity);
      if (kept && !hasState(this.#resources.em, want.selection.table, row, kept))
        throw new BreakwaterError(
          'CONFLICT',
          `The ${className} has changed since it was read. Read it again.`,
        );
      this.adopt(want.selection, entity, row);
    }
  }
}
