import { setTimeout } from 'node:timers/promises';
import type { Sandbox } from 'breakwater';
import type { Deployment } from './deployment.ts';

const ORDERS_PER_INCIDENT = 600;
/** Longer than a lease. */
const FREEZE_MS = 10_000;

/** Faults that hit single calls all through the run. A late write lands when the sandbox is healed, at the latest. */
export function injectCallFaults(sandbox: Sandbox, upstream: 'points' | 'payments' | 'notifications') {
  for (const when of ['before', 'after'] as const) {
    sandbox.inject(upstream, { kind: 'drop', when, probability: 0.02 });
    sandbox.inject(upstream, { kind: 'status', status: 500, when, probability: 0.01 });
    sandbox.inject(upstream, { kind: 'hang', when, probability: 0.003 });
  }
  sandbox.inject(upstream, { kind: 'status', status: 503, probability: 0.01 });
  sandbox.inject(upstream, { kind: 'late', ms: 500, probability: 0.004 });
  // Later than the checkout waits, so that it lands after its undo.
  sandbox.inject(upstream, { kind: 'late', ms: 12_000, probability: 0.01 });
  sandbox.inject(upstream, { kind: 'slow', ms: 2_000, probability: 0.002 });
  if (upstream !== 'payments') return;
  for (const delivery of ['early', 'twice', 'never'] as const)
    sandbox.inject(upstream, { kind: 'webhook', delivery, probability: 0.15 });
  // Behind later ones, around the order's timeout, and after it.
  for (const ms of [300, 5_000, 9_000])
    sandbox.inject(upstream, { kind: 'webhook', delivery: 'late', ms, probability: 0.1 });
}

export interface Incident {
  name: string;
  /** It begins once this many orders have been sent. */
  at: number;
  /** No later order is sent before it has begun. */
  holdsOrders?: boolean;
  cause(): Promise<void>;
}

/** Spread over the run, with a kill as the last order leaves, so that recovery starts from the worst moment. */
export function planIncidents(deployment: Deployment, orders: number, random: () => number): Incident[] {
  const either = () => (random() < 0.5 ? 0 : 1);
  const outage = async (upstream: 'points' | 'payments' | 'notifications', provider: number) => {
    deployment.sandbox.inject(upstream, { kind: 'dead', provider });
    await setTimeout(3_000);
    await deployment.sandbox.heal(upstream);
    injectCallFaults(deployment.sandbox, upstream);
  };
  const kill = { name: 'kill -9 of a replica', cause: () => deployment.killAndRestart(either()) };
  const kinds = [
    { name: 'crash of PostgreSQL', cause: () => deployment.crashDatabase(500 + random() * 1_000) },
    kill,
    { name: 'payment provider down', cause: () => outage('payments', either()) },
    { name: 'replica frozen past its leases', cause: () => deployment.freeze(either(), FREEZE_MS) },
    kill,
    { name: 'points or notifications down', cause: () => outage(either() ? 'points' : 'notifications', 0) },
  ];
  const count = Math.ceil(orders / ORDERS_PER_INCIDENT);
  const spread = Array.from({ length: count }, (_, index) => ({
    ...kinds[index % kinds.length]!,
    at: Math.floor(((index + 0.25 + random() / 2) / count) * orders),
  }));
  return [...spread, { ...kill, at: orders }];
}
