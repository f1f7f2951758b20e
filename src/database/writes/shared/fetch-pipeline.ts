import { byPosition, gotLock, type Lock } from '../../catalog/row-set.ts';
import type { Selection } from '../../catalog/selection.ts';
import { PipelinePlan } from '../../pipeline-plan.ts';
import type { Request } from '../claimant.ts';
import type { Want } from '../want.ts';
import type { HeldRows } from './held-rows.ts';
import { askProbes, type Probe } from './probe.ts';

/** How a row is asked for. Only the row that its batch was made for is waited for. */
type Way = Lock | 'wait';

const WAYS: readonly Way[] = ['wait', 'write', 'share', 'none'];

/**
 * One pipeline for all that `requests` still need. The answers go into `held`, and the rows that are locked elsewhere
 * into `missed`.
 */
export function planFetch(
  held: HeldRows,
  requests: readonly Request[],
  waitsFor: string | undefined,
  missed: Set<Want>,
): PipelinePlan {
  const byWay: Record<Way, Want[]> = { wait: [], write: [], share: [], none: [] };
  const probes: Probe[] = [];
  for (const { needs } of requests) {
    for (const want of needs.wants)
      if (held.readinessOf(want) === 'fetch')
        byWay[want.name === waitsFor && want.lock === 'write' ? 'wait' : want.lock].push(want);
    if (needs.probe && held.readinessOfProbe(needs.probe) === 'fetch') probes.push(needs.probe);
  }

  const plan = new PipelinePlan();
  for (const way of WAYS) {
    const lock = way === 'wait' ? 'write' : way;
    for (const [{ rows, lens }, wants] of Map.groupBy(byWay[way], ({ selection }): Selection => selection)) {
      const byKey = Map.groupBy(wants, ({ key }) => key);
      plan.add(rows.byKeys([...byKey.keys()], lock, way === 'wait'), lens, ({ stored }) => {
        const found = byPosition(stored);
        let position = 0;
        for (const requesters of byKey.values()) {
          const row = found[position++] ?? null;
          const got = !row || lock === 'none' || gotLock(row);
          for (const want of requesters) {
            if (got) held.receive(want, row, lock);
            else missed.add(want);
          }
        }
      });
    }
  }

  for (const [shape, ofShape] of Map.groupBy(probes, (probe) => probe.shape)) {
    const lensOf = ({ selection }: Probe): Selection['lens'] | undefined =>
      shape.table.facts.readsSettings ? selection.lens : undefined;
    for (const [lens, own] of Map.groupBy(ofShape, lensOf)) {
      plan.add(askProbes(shape, own), lens, ({ stored }) => {
        const found = byPosition(stored);
        for (const [i, probe] of own.entries()) {
          probe.found = found[i] ?? null;
          probe.foundIn = held;
        }
      });
    }
  }
  return plan;
}
