import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { quantile, runBurst } from '../harness/load.ts';
import type { Orders } from '../harness/order-workloads.ts';
import { figure } from '../harness/report.ts';
import { delayed, DELAY_MS, type Row } from '../harness/site.ts';

export const DBOS = '(d) DBOS';
export const RESTATE = '(e) Restate';
const GOALS: Record<string, number> = { [DBOS]: 4, [RESTATE]: 2 };
const SAMPLES = 31;
/** All sides take some thousands of orders to compile their code and to see every token. */
const WARM_UP_SECONDS = 10;

const besideEngines = (id: string, work: 'random' | 'hot'): Row<{ orders: Orders }> => ({
  id,
  group: 'orders',
  run({ orders: { [work]: workload }, breakwater, peers, scores, pace }) {
    const others = [...peers].map(([name, server]) => ({ name, server, workload, goal: GOALS[name] }));
    return scores.contest(workload.name, [{ name: 'Breakwater', server: breakwater, workload }, ...others], {
      ...pace,
      warmUpSeconds: WARM_UP_SECONDS,
    });
  },
});

export const orderRows = [besideEngines('orderRandom', 'random'), besideEngines('orderHot', 'hot')];

export const delayedOrderRows: Row<{ orders: Orders; roundTrips: () => Promise<number> }>[] = [
  {
    id: 'orderTrips',
    group: 'delayed',
    async run({ orders: { hot }, breakwater, scores, roundTrips }) {
      const check = await hot.audit!(breakwater);
      const [trips, times]: [number[], number[]] = [[], []];
      for (let i = 0; i < SAMPLES; i++) {
        const before = await roundTrips();
        const { p50, firstBad } = await runBurst(breakwater.port, 1, hot.next);
        assert.equal(firstBad, undefined);
        trips.push((await roundTrips()) - before);
        times.push(p50);
        // So that the next order finds nothing of this one's notification still under way.
        await setTimeout(16 * DELAY_MS);
      }
      await hot.settle!(SAMPLES);
      await check(SAMPLES);
      const count = quantile(trips, 0.5);
      const measured = `${count}, in ${figure(quantile(times, 0.5))} ms`;
      scores.goal(delayed('round trips of placeOrder'), measured, '8', count <= 8);
    },
  },
];
