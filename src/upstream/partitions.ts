import type { BreakerMode } from '../core/events/upstream-events.ts';
import type { Scope } from '../core/scope.ts';
import { IdleMap } from '../resilience/idle-map.ts';
import { RetryBudget } from '../resilience/retry-budget.ts';
import type { Provider, ProviderStatus } from './calls/provider.ts';
import { Partition, type SharedParts } from './partition.ts';
import { requireTenant } from './tenants/call-tenant.ts';
import { isProviderDown, summarizeTenants } from './tenants/tenant-health.ts';

const IDLE_MS = 60_000;
/** A failing tenant is remembered across the longest default delay between a task's attempts, which is five minutes. */
const FAILING_IDLE_MS = 600_000;

export interface PartitionsStatus {
  /** The retries that were allowed and used within the last ten seconds, by the tenant that used most. */
  readonly retryBudget: { readonly allowed: number; readonly used: number };
  readonly providers: readonly ProviderStatus[];
}

/** Finds the partition of each call to one upstream. */
export interface Partitions {
  use<T>(scope: Scope, operation: string, work: (partition: Partition) => Promise<T>): Promise<T>;
  /** Sets the mode of the breakers of the provider at this index. */
  force(index: number, mode: BreakerMode): void;
  status(): PartitionsStatus;
  close(): Promise<void> | void;
}

export function singlePartition(shared: SharedParts): Partitions {
  const partition = new Partition(shared);
  return {
    use: (_scope, _operation, work) => work(partition),
    force: (index, mode) => partition.providers[index]!.breaker.force(mode),
    status: () => ({
      retryBudget: partition.budget.status(shared.runtime.clock.now()),
      providers: partition.providers.map(({ breaker: { state, mode, failureRate } }, index) => ({
        ...shared.capacities[index]!.status(),
        breaker: { state, mode, failureRate },
      })),
    }),
    close: () => partition.stop(),
  };
}

export function tenantPartitions(shared: SharedParts): Partitions {
  const { upstream, runtime, policy, capacities, operations } = shared;
  const { openMs, windowMs } = policy.breaker;
  // A read that refreshes a stale answer may go on for its total timeout after its caller has left.
  const callMs = Math.max(0, ...[...operations.values()].map((each) => each.policy.timeout.totalMs));
  const isFailing = ({ health, breaker }: Provider): boolean =>
    health!.failures !== undefined || (breaker.mode === 'automatic' && breaker.state !== 'closed');
  const idleAnsweredAt = capacities.map(() => -Infinity);
  const active = new IdleMap<Partition>(runtime.clock, {
    create: (tenant) => new Partition(shared, tenant),
    keepMs: ({ providers }) =>
      providers.some(isFailing)
        ? Math.max(FAILING_IDLE_MS, openMs, callMs)
        : Math.max(IDLE_MS, windowMs, callMs),
    dispose(partition) {
      partition.stop();
      for (const [index, { health }] of partition.providers.entries())
        idleAnsweredAt[index] = Math.max(idleAnsweredAt[index]!, health!.answeredAt);
    },
  });

  function providerStatus(all: readonly Partition[], index: number): ProviderStatus {
    const capacity = capacities[index]!;
    const { mode } = capacity;
    const atProvider = all.map(({ tenant, providers }) => {
      const { breaker, health } = providers[index]!;
      return { tenant: tenant!, breaker: mode === 'automatic' ? breaker.state : 'closed', health: health! };
    });
    // Tenants' own endpoints have no provider in common that could be down.
    const isDown =
      !shared.callsTenants &&
      isProviderDown(
        atProvider.map(({ health }) => health),
        idleAnsweredAt[index]!,
      );
    const tenants = { ...summarizeTenants(atProvider, runtime.clock.now()), isProviderDown: isDown };
    const state = mode === 'automatic' ? (isDown ? 'open' : 'closed') : mode;
    const rates = all.reduce((sum, { providers }) => sum + providers[index]!.breaker.failureRate, 0);
    return {
      ...capacity.status(),
      breaker: { state, mode, failureRate: rates && rates / all.length },
      tenants,
    };
  }

  return {
    use: (scope, operation, work) =>
      active.use(requireTenant(scope, `${upstream}.${operation}`).tenant, work),
    force(index, mode) {
      const capacity = capacities[index]!;
      if (mode === capacity.mode) return;
      capacity.mode = mode;
      for (const { providers } of active.values()) providers[index]!.breaker.force(mode);
      const state = mode === 'open' ? mode : 'closed';
      runtime.events.emit('upstream.breaker', { upstream, provider: capacity.name, state, mode });
    },
    status() {
      const all = active.values();
      const now = runtime.clock.now();
      const retryBudget = all
        .map(({ budget }) => budget.status(now))
        .reduce(
          (most, each) => (each.used > most.used ? each : most),
          new RetryBudget(policy.retryBudget).status(now),
        );
      return { retryBudget, providers: capacities.map((_, index) => providerStatus(all, index)) };
    },
    close: () => active.close(),
  };
}
