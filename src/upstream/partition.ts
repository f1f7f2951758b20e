import type { Runtime } from '../core/runtime.ts';
import type { Limiter } from '../resilience/limiter.ts';
import { RecentLatency } from '../resilience/recent-latency.ts';
import { RetryBudget } from '../resilience/retry-budget.ts';
import { FailoverOrder, type ProviderBinding } from './calls/failover-order.ts';
import { Provider } from './calls/provider.ts';
import type { ProviderCapacity } from './calls/provider-capacity.ts';
import { ReadBatcher } from './calls/read-batcher.ts';
import { RunningRead } from './calls/running-read.ts';
import { RunningWrite } from './calls/running-write.ts';
import type { BatchedRead } from './definition/batched.ts';
import { keyLifetimeOf, type Operation } from './definition/operation.ts';
import type { CallPolicy, UpstreamPolicy } from './definition/policy.ts';
import { HttpSender, keyHeaderOf } from './http/http-sender.ts';
import type { ResponseCache } from './sharing/response-cache.ts';
import type { ResponseCopier } from './sharing/response-copier.ts';
import { SharedReads } from './sharing/shared-reads.ts';
import type { RunningOperation } from './upstream.ts';

/** The parts of one operation that all partitions share. */
export interface SharedOperation {
  readonly operation: Operation | BatchedRead;
  readonly policy: CallPolicy;
  /** One for each provider, in failover order. */
  readonly senders: readonly Omit<ProviderBinding, 'provider'>[];
  readonly cache: ResponseCache | undefined;
  readonly copier: ResponseCopier;
}

/** The parts of an upstream that all its partitions share. */
export interface SharedParts {
  readonly upstream: string;
  readonly runtime: Runtime;
  readonly policy: UpstreamPolicy;
  /** True if each tenant has its own endpoint. */
  readonly callsTenants: boolean;
  readonly capacities: readonly ProviderCapacity[];
  readonly operations: ReadonlyMap<string, SharedOperation>;
  readonly waiters: Limiter;
  readonly writesInFlight: Set<Promise<unknown>>;
}

/**
 * The breakers, rate limits, retry budget and shared reads of an upstream. A `perTenant` upstream has a partition for
 * each active tenant, and any other has just one.
 */
export class Partition {
  readonly tenant: string | undefined;
  readonly providers: readonly Provider[];
  readonly budget: RetryBudget;
  readonly #shared: SharedParts;
  readonly #waiters: Limiter;
  readonly #operations = new Map<string, RunningOperation>();
  readonly #reads: SharedReads[] = [];

  constructor(shared: SharedParts, tenant?: string) {
    const { upstream, runtime, policy, capacities, waiters } = shared;
    this.tenant = tenant;
    this.providers = capacities.map(
      (each) => new Provider({ upstream, tenant }, each, policy.breaker, runtime),
    );
    this.budget = new RetryBudget(policy.retryBudget);
    this.#shared = shared;
    this.#waiters = tenant === undefined ? waiters : waiters.child();
  }

  operation(key: string): RunningOperation {
    let running = this.#operations.get(key);
    if (!running) this.#operations.set(key, (running = this.#start(key)));
    return running;
  }

  stop(): void {
    for (const { breaker } of this.providers) breaker.stop();
  }

  #start(key: string): RunningOperation {
    const { upstream, runtime, operations } = this.#shared;
    const { operation, policy, senders, cache, copier } = operations.get(key)!;
    const { kind, options } = operation;
    const context = {
      upstream,
      tenant: this.tenant,
      operation: key,
      kind,
      policy,
      budget: this.budget,
      waiters: this.#waiters,
      usualTime: new RecentLatency(),
      hedge: options.hedge ?? false,
      runtime,
    };
    const bindings = this.providers.map((provider, index) => ({ provider, ...senders[index]! }));
    const failoverOrder = new FailoverOrder(upstream, bindings);
    if (kind !== 'read') {
      return new RunningWrite({
        context,
        failoverOrder,
        keyHeader: keyHeaderOf(operation),
        keyLifetimeMs: keyLifetimeOf(operation),
        track: (write) => this.#track(write),
      });
    }
    const coalesce = options.coalesce ?? senders.every(({ sender }) => sender instanceof HttpSender);
    const reads = new SharedReads(context, {
      coalesce,
      cache,
      copier,
      bulkhead: this.#shared.policy.bulkhead,
    });
    this.#reads.push(reads);
    const read = new RunningRead(context, failoverOrder, reads, options.fallback);
    return 'batch' in operation ? new ReadBatcher(read, operation.batch) : read;
  }

  async #track<T>(write: Promise<T>): Promise<T> {
    const { writesInFlight } = this.#shared;
    writesInFlight.add(write);
    try {
      return await write;
    } finally {
      writesInFlight.delete(write);
      for (const reads of this.#reads) reads.stopSharing();
    }
  }
}
