import type { Selection } from '../../catalog/catalog-snapshot.ts';
import { byPosition, gotLock, type Lock } from '../../catalog/row-set.ts';
import { PipelinePlan } from '../../pipeline-plan.ts';
import type { Acquisition } from '../locks/lock-owner.ts';
import type { LockRequest } from '../locks/lock-request.ts';
import { checkInserts, type InsertCheck } from './insert-check.ts';
import { learnFromCheck } from './insert-prediction.ts';
import type { LockedRows } from './locked-rows.ts';

/**
 * How a row is fetched. `wait` is a write lock that waits, and is used only for the contended row that the batch was
 * made for.
 */
type FetchMode = Lock | 'wait';

const FETCH_MODES: readonly FetchMode[] = ['wait', 'write', 'share', 'none'];

/**
 * Plans one pipeline for all that the acquisitions still need. Its results go into `lockedRows`, and the requests for
 * rows that are locked elsewhere into `missed`.
 */
export function planFetch(
  lockedRows: LockedRows,
  acquisitions: readonly Acquisition[],
  waitsFor: string | undefined,
  missed: Set<LockRequest>,
): PipelinePlan {
  const byMode: Record<FetchMode, LockRequest[]> = { wait: [], write: [], share: [], none: [] };
  const insertChecks: InsertCheck[] = [];
  for (const { needs } of acquisitions) {
    for (const request of needs.requests)
      if (lockedRows.readinessOf(request) === 'fetch')
        byMode[request.name === waitsFor && request.lock === 'write' ? 'wait' : request.lock].push(request);
    if (needs.insertCheck && lockedRows.readinessOfInsert(needs.insertCheck) === 'fetch')
      insertChecks.push(needs.insertCheck);
  }

  const plan = new PipelinePlan();
  for (const fetchMode of FETCH_MODES) {
    const lock = fetchMode === 'wait' ? 'write' : fetchMode;
    for (const [{ rows, lens }, requests] of Map.groupBy(
      byMode[fetchMode],
      ({ selection }): Selection => selection,
    )) {
      const byKey = Map.groupBy(requests, ({ key }) => key);
      plan.add(rows.byKeys([...byKey.keys()], lock, fetchMode === 'wait'), lens, ({ stored }) => {
        const found = byPosition(stored);
        let position = 0;
        for (const requesters of byKey.values()) {
          const row = found[position++] ?? null;
          const got = !row || lock === 'none' || gotLock(row);
          for (const request of requesters) {
            if (got) lockedRows.receive(request, row, lock);
            else missed.add(request);
          }
        }
      });
    }
  }

  for (const [shape, ofShape] of Map.groupBy(insertChecks, (insertCheck) => insertCheck.shape)) {
    const lensOf = ({ selection }: InsertCheck): Selection['lens'] | undefined =>
      shape.table.facts.readsSettings ? selection.lens : undefined;
    for (const [lens, own] of Map.groupBy(ofShape, lensOf)) {
      plan.add(checkInserts(shape, own), lens, ({ stored }) => {
        const found = byPosition(stored);
        for (const [i, insertCheck] of own.entries()) {
          insertCheck.found = found[i] ?? null;
          insertCheck.foundIn = lockedRows;
          learnFromCheck(insertCheck);
        }
      });
    }
  }
  return plan;
}
