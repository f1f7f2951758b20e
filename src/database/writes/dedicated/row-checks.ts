import { Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { gotLock, type Lock, positionOf } from '../../catalog/row-set.ts';
import type { Table } from '../../catalog/table.ts';
import type { Statement } from '../../connections/driver.ts';
import { arrayText } from '../../connections/protocol/parameters.ts';
import { parseRow, type StoredRow } from '../../connections/result.ts';
import { keyParts } from '../../mapping/row-key.ts';
import { scratchManager } from '../../orm/bound-manager.ts';
import { type Fields, loadEntity, metaOf, recordedState, storedState } from '../../orm/entities.ts';
import type { Send } from '../../send.ts';
import { inLockOrder, type LockRequest } from '../locks/lock-request.ts';
import { isSameRow, type TrackedRow } from '../workspace.ts';

const ONE_SPELLING = /^(smallint|integer|bigint|uuid|text|character varying)$/;

/**
 * Locks rows in lock order, and gives their current values. A row that a policy or a view lets us read but not lock is
 * only read.
 */
export async function lockRows(
  send: Send,
  requests: readonly LockRequest[],
): Promise<Map<LockRequest, StoredRow>> {
  const lockOf = ({ lock, selection }: LockRequest): Lock => (selection.table.lockable ? lock : 'none');
  const runs: LockRequest[][] = [];
  for (const request of inLockOrder(requests)) {
    const first = runs.at(-1)?.[0];
    if (first?.selection === request.selection && lockOf(first) === lockOf(request))
      runs.at(-1)!.push(request);
    else runs.push([request]);
  }
  const lookUp = (run: readonly LockRequest[], lock: Lock): Statement =>
    run[0]!.selection.rows.byKeys(
      run.map(({ key }) => key),
      lock,
      true,
    );

  const byName = requests.filter((request) => request.lock === 'write' && isLockedByName(request));
  if (byName.length > 0) await send([lockByName(byName)]);
  const found = new Map<LockRequest, StoredRow>();
  const unlocked: LockRequest[] = [];
  const results = runs.length > 0 ? await send(runs.map((run) => lookUp(run, lockOf(run[0]!)))) : [];
  for (const [i, { stored }] of results.entries()) {
    for (const row of stored) {
      const request = runs[i]![positionOf(row)]!;
      if (lockOf(request) === 'none' || gotLock(row)) found.set(request, row);
      else unlocked.push(request);
    }
  }
  // A row that came back unlocked may have been deleted while we waited for it, which only a new statement shows.
  const again = unlocked.length > 0 ? await send(unlocked.map((request) => lookUp([request], 'none'))) : [];
  for (const [i, { stored }] of again.entries()) if (stored[0]) found.set(unlocked[i]!, stored[0]);
  return found;
}

/** True for a row of a view that triggers can write, but that has no row lock. It gets an advisory lock instead. */
export function isLockedByName({ selection: { table } }: LockRequest): boolean {
  return !table.lockable && table.facts.mayLock;
}

/**
 * Takes advisory locks for rows that have no row lock, such as missing ones. They keep out units of work at every
 * replica.
 */
export function lockByName(requests: readonly LockRequest[]): Statement {
  return {
    sql: `select pg_advisory_xact_lock(id) from (
      select distinct hashtextextended('breakwater ' || name, 0) as id from unnest($1::text[]) as name order by 1) as ids`,
    parameters: [arrayText(requests.map(lockName))],
    reused: true,
  };
}

/**
 * Leaves out the parts of a key that can be spelled in several ways, so that all spellings of one key take the same
 * lock.
 */
function lockName({ selection: { table }, key }: LockRequest): string {
  const parts = keyParts(key).filter((_, i) => {
    const { type, deterministic } = table.keyColumns[i]!;
    return deterministic && ONE_SPELLING.test(type);
  });
  return [table.facts.oid, ...parts].join(' ');
}

/** Gives the values by which an entity is validated if MikroORM, and not the engine, has read its row. */
export function comparedState(em: EntityManager, entity: object): Fields {
  const state = storedState(em, entity);
  const { versionProperty } = metaOf(entity);
  if (versionProperty) state[versionProperty] = (entity as Fields)[versionProperty];
  return state;
}

/** Tells whether `row` has the values that the unit first read. `em` is only forked. */
export function isUnchanged(em: EntityManager, tracked: TrackedRow, row: StoredRow | undefined): boolean {
  const { table } = tracked.request.selection;
  if (tracked.row !== undefined) return isSameRow(table, tracked.row, row ?? null);
  return row !== undefined && hasState(em, table, row, recordedState(tracked.entity!), tracked.state);
}

/**
 * Compares a row with the `state` that an entity was first loaded with. MikroORM's own record, `loaded`, is not enough,
 * because a second `find` refreshes it, version included, while the unit's changes stay in the entity.
 */
export function hasState(
  em: EntityManager,
  table: Table,
  row: StoredRow,
  loaded: Fields | undefined,
  state?: Fields,
): boolean {
  const scratch = scratchManager(em);
  const fresh = loadEntity(scratch, table, parseRow(row));
  const freshlyLoaded = recordedState(fresh);
  return Object.entries(comparedState(scratch, fresh)).every(([name, now]) => {
    // A property that was loaded later, such as a lazy one, is only in MikroORM's record, so it is compared in that
    // form.
    const late = state?.[name] === undefined;
    const before = late ? loaded?.[name] : state[name];
    const isSame = (other: unknown): boolean => Object.is(before, other) || Utils.equals(before, other);
    return before === undefined || isSame(now) || (late && isSame(freshlyLoaded?.[name]));
  });
}
