import type { Runtime } from '../core/runtime.ts';
import { allWaiters, type Limiter } from '../resilience/limiter.ts';
import { RetryBudget } from '../resilience/retry-budget.ts';
import { RecentLatency } from '../resilience/recent-latency.ts';
import type { Sender } from './calls/attempt.ts';
import { FunctionSender } from './functions/function-sender.ts';
import { FailoverOrder } from './calls/failover-order.ts';
import { ReadBatcher } from './calls/read-batcher.ts';
import { RunningRead } from './calls/running-read.ts';
import { RunningWrite } from './calls/running-write.ts';
import { Provider, type ProviderStatus } from './calls/provider.ts';
import type { BatchedRead } from './definition/batched.ts';
import { keyLifetimeOf, type Operation } from './definition/operation.ts';
import type { CallPolicy, UpstreamPolicy } from './definition/policy.ts';
import { ProviderEndpoint } from './http/provider-endpoint.ts';
import { HttpSender, keyHeaderOf } from './http/http-sender.ts';
import type { ProviderAddress } from './settings/provider-list.ts';
import type { ProxyChoice } from './settings/proxies.ts';
import type { UpstreamDefinition, RunningOperation, UpstreamInstance } from './upstream.ts';
import type { UpstreamSettings } from './upstream-settings.ts';

export interface UpstreamStatus {
  readonly name: string;
  /** The retries that were allowed and used within the last ten seconds. */
  readonly retryBudget: { readonly allowed: number; readonly used: number };
  readonly providers: readonly ProviderStatus[];
}

/** One definition's breakers, pools and caches in one application. */
export class RunningUpstream implements UpstreamInstance {
  readonly name: string;
  readonly providers: readonly Provider[];
  readonly providerNames: readonly string[];
  readonly operations = new Map<string, RunningOperation>();
  readonly #runtime: Runtime;
  readonly #definition: UpstreamDefinition;
  readonly #policy: UpstreamPolicy;
  readonly #budget: RetryBudget;
  readonly #waiters: Limiter;
  readonly #endpoints = new Map<string, ProviderEndpoint>();
  readonly #reads: RunningRead[] = [];
  readonly #writesInFlight = new Set<Promise<unknown>>();

  constructor(runtime: Runtime, settings: UpstreamSettings, addresses: readonly ProviderAddress[]) {
    const { definition, policy, callPolicies } = settings;
    this.name = definition.name;
    this.providers = addresses.map(({ name }) => new Provider(definition.name, name, policy, runtime));
    this.providerNames = addresses.map(({ name }) => name);
    this.#runtime = runtime;
    this.#definition = definition;
    this.#policy = policy;
    this.#budget = new RetryBudget(policy.retryBudget);
    this.#waiters = allWaiters(runtime).child();

    const limits = {
      connections: policy.bulkhead.limit,
      longestConnectMs: Math.max(0, ...[...callPolicies.values()].map(({ timeout }) => timeout.connectMs)),
      maxAnswerBytes: policy.maxAnswerBytes,
    };
    for (const { name, url } of addresses) {
      if (!url) continue;
      const access = settings.accessTo(name);
      // No proxy can reach a stand-in, which listens inside this process.
      const proxyFor: ProxyChoice = (target) =>
        !settings.providers && target.origin === url.origin ? undefined : settings.proxyFor(target);
      const options = { ...limits, tls: access.tls, proxyFor };
      this.#endpoints.set(name, new ProviderEndpoint(url, access, options, runtime.clock));
    }
    for (const [key, operation] of Object.entries(definition.options.operations)) {
      this.operations.set(key, this.#start(key, operation, callPolicies.get(key)!));
    }
  }

  status(): UpstreamStatus {
    return {
      name: this.name,
      retryBudget: this.#budget.status(this.#runtime.clock.now()),
      providers: this.providers.map((provider) => provider.status()),
    };
  }

  /**
   * Waits for the writes in flight, then closes the connections. Cutting a write off would make its outcome unknown.
   */
  async close(): Promise<void> {
    await Promise.allSettled(this.#writesInFlight);
    for (const { breaker } of this.providers) breaker.stop();
    await Promise.all([...this.#endpoints.values()].map((endpoint) => endpoint.close()));
  }

  #start(key: string, operation: Operation | BatchedRead, policy: CallPolicy): RunningOperation {
    const { kind } = operation;
    const context = {
      upstream: this.name,
      operation: key,
      kind,
      policy,
      budget: this.#budget,
      waiters: this.#waiters,
      usualTime: new RecentLatency(),
      hedge: operation.options.hedge ?? false,
      runtime: this.#runtime,
    };
    const bindings = this.providers.map((provider) => {
      const adapter = this.#definition.options.providers?.[provider.name]?.adapters?.[key];
      const sender = this.#senderOf(adapter?.via ?? operation, provider.name, policy);
      return { provider, sender, adapt: adapter?.input?.bind(adapter) };
    });
    const failoverOrder = new FailoverOrder(this.name, bindings);
    if (kind !== 'read') {
      return new RunningWrite({
        context,
        failoverOrder,
        keyHeader: keyHeaderOf(operation),
        keyLifetimeMs: keyLifetimeOf(operation),
        track: (write) => this.#track(write),
      });
    }
    const overHttp = bindings.every(({ sender }) => sender instanceof HttpSender);
    const read = new RunningRead(context, failoverOrder, operation, overHttp, this.#policy.bulkhead);
    this.#reads.push(read);
    return 'batch' in operation ? new ReadBatcher(read, operation.batch) : read;
  }

  #senderOf(operation: Operation, provider: string, { timeout }: CallPolicy): Sender {
    const { kind, target, options } = operation;
    const upstream = this.#definition;
    const runtime = this.#runtime;
    if (typeof target === 'function') {
      const { forwardHeaders } = upstream.options;
      return new FunctionSender({
        call: target,
        kind,
        options,
        provider,
        forwardHeaders,
        clock: runtime.clock,
      });
    }
    const endpoint = this.#endpoints.get(provider)!;
    return new HttpSender(target, {
      upstream,
      operation,
      provider,
      endpoint,
      signWithinMs: timeout.readMs,
      runtime,
    });
  }

  async #track<T>(write: Promise<T>): Promise<T> {
    this.#writesInFlight.add(write);
    try {
      return await write;
    } finally {
      this.#writesInFlight.delete(write);
      for (const read of this.#reads) read.stopSharing();
    }
  }
}
