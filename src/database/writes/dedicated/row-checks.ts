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

/** The rows as they are now. One that may be read but not locked, as a policy or a view can have it, is read. */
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
  // It may also have been deleted while we waited for it, which only a new statement shows.
  const again = unlocked.length > 0 ? await send(unlocked.map((request) => lookUp([request], 'none'))) : [];
  for (const [i, { stored }] of again.entries()) if (stored[0]) found.set(unlocked[i]!, stored[0]);
  return found;
}

/** The row of a view that has triggers to write it, but nothing to lock. */
export function isLockedByName({ selection: { table } }: LockRequest): boolean {
  return !table.lockable && table.facts.mayLock;
}

/** For rows that have no lock of their own, such as missing ones. It keeps out other units of work, at any replica. */
export function lockByName(requests: readonly LockRequest[]): Statement {
  return {
    sql: `select pg_advisory_xact_lock(id) from (
      select distinct hashtextextended('breakwater ' || name, 0) as id from unnest($1::text[]) as name order by 1) as ids`,
    parameters: [arrayText(requests.map(lockName))],
    reused: true,
  };
}

/** Leaves out the parts of a key that can be spelled in several ways, so that all who mean one row take one lock. */
function lockName({ selection: { table }, key }: LockRequest): string {
  const parts = keyParts(key).filter((_, i) => {
    const { type, deterministic } = table.keyColumns[i]!;
    return deterministic && ONE_SPELLING.test(type);
  });
  return [table.facts.oid, ...parts].join(' ');
}

/** The entity's values as they are compared, for a row that MikroORM has read. */
export function comparedState(em: EntityManager, entity: object): Fields {
  const state = storedState(em, entity);
  const { versionProperty } = metaOf(entity);
  if (versionProperty) state[versionProperty] = (entity as Fields)[versionProperty];
  return state;
}

/** `em` is only forked. */
export function isUnchanged(em: EntityManager, tracked: TrackedRow, row: StoredRow | undefined): boolean {
  const { table } = tracked.request.selection;
  if (tracked.row !== undefined) return isSameRow(table, tracked.row, row ?? null);
  return row !== undefined && hasState(em, table, row, recordedState(tracked.entity!), tracked.state);
}

/** MikroORM's own record won't do alone: a second `find` refreshes it, version and all, under the changes made. */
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
    // A property that was loaded later, such as a lazy one, is only in MikroORM's record, and in its form.
    const late = state?.[name] === undefined;
    const before = late ? loaded?.[name] : state[name];
    const isSame = (other: unknown): boolean => Object.is(before, other) || Utils.equals(before, other);
    return before === undefined || isSame(now) || (late && isSame(freshlyLoaded?.[name]));
  });
}
