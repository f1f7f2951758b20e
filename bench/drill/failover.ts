import { setTimeout } from 'node:timers/promises';
import { until } from '../../test/support/until.ts';
import { ledgersOf } from './audit.ts';
import type { Clients } from './clients.ts';
import type { Deployment } from './deployment.ts';
import type { Incident } from './faults.ts';
import type { Loss, ReplicatedDatabase } from './replicated-database.ts';

const ORDERS_PER_FAILOVER = 2_500;
const MAX_ORDERS_DURING_ONE = 400;
const [BATCHES, BATCHES_BEFORE_CUT, BATCH_EVERY_MS] = [20, 5, 200];
/**
 * The checkout looks for a forgotten write until 10 s after the failover, and the slowest writes take 12 s to land. A
 * write that lands later than that is outside the promise, and is left to the reconciliation.
 */
const DOWN_MS = 4_000;

interface FailoverPlan {
  deployment: Deployment;
  database: ReplicatedDatabase;
  clients: Clients;
  orders: number;
  /** Gets what each failover has lost. */
  onLoss: (loss: Loss) => void;
}

/** Each failover paces some of the orders itself, so that it loses work on a machine of any speed. */
export function planFailovers({ deployment, database, clients, orders, onLoss }: FailoverPlan): Incident[] {
  const count = Math.max(2, Math.round(orders / ORDERS_PER_FAILOVER));
  const during = Math.min(orders / 4, MAX_ORDERS_DURING_ONE);
  const writes = () => Object.values(ledgersOf(deployment.sandbox)).flat(2).length;

  async function failOver(at: number) {
    const sendBatches = async (first: number, last: number) => {
      for (let batch = first; batch <= last; batch++) {
        const upTo = at + Math.floor((during * batch) / BATCHES);
        void clients.sendUpTo(upTo);
        await until(() => clients.sent >= upTo, 300_000);
        if (batch < last) await setTimeout(BATCH_EVERY_MS);
      }
    };
    const standby = await database.addStandby();
    await sendBatches(1, BATCHES_BEFORE_CUT);
    const loss = await clients.duringFailover(async () => {
      await standby.cutReplication();
      const writesAtCut = writes();
      await sendBatches(BATCHES_BEFORE_CUT + 1, BATCHES);
      await until(() => writes() >= writesAtCut + during / 3);
      return standby.promote(DOWN_MS);
    });
    onLoss(loss);
  }

  return Array.from({ length: count }, (_, index) => {
    const at = Math.floor(((index + 0.2) / count) * orders);
    return { name: 'failover to a lagging standby', at, holdsOrders: true, cause: () => failOver(at) };
  });
}
