import type { BreakerMode } from '../core/events/upstream-events.ts';
import type { Runtime } from '../core/runtime.ts';
import type { Scope } from '../core/scope.ts';
import { allWaiters } from '../resilience/limiter.ts';
import type { Sender } from './calls/attempt.ts';
import { type FleetShare, ProviderCapacity } from './calls/provider-capacity.ts';
import type { Operation } from './definition/operation.ts';
import type { CallPolicy } from './definition/policy.ts';
import { FunctionSender } from './functions/function-sender.ts';
import { HttpSender } from './http/http-sender.ts';
import { ProviderEndpoint } from './http/provider-endpoint.ts';
import type { SharedOperation } from './partition.ts';
import { type Partitions, type PartitionsStatus, singlePartition, tenantPartitions } from './partitions.ts';
import type { ProviderAddress } from './settings/provider-list.ts';
import type { ProxyChoice } from './settings/proxies.ts';
import { ResponseCache } from './sharing/response-cache.ts';
import { ResponseCopier } from './sharing/response-copier.ts';
import { tenantLocator } from './tenants/tenant-locator.ts';
import type { RunningOperation, UpstreamInstance } from './upstream.ts';
import type { UpstreamSettings } from './upstream-settings.ts';

export interface UpstreamStatus extends PartitionsStatus {
  readonly name: string;
}

/** One definition's breakers, pools and caches in one application. */
export class RunningUpstream implements UpstreamInstance {
  readonly name: string;
  readonly providerNames: readonly string[];
  readonly #runtime: Runtime;
  readonly #settings: UpstreamSettings;
  readonly #addresses: readonly ProviderAddress[];
  readonly #capacities: readonly ProviderCapacity[];
  readonly #partitions: Partitions;
  readonly #endpoints = new Map<string, ProviderEndpoint>();
  readonly #writesInFlight = new Set<Promise<unknown>>();

  constructor(runtime: Runtime, settings: UpstreamSettings, addresses: readonly ProviderAddress[]) {
    const { definition, policy, callPolicies } = settings;
    this.name = definition.name;
    this.providerNames = addresses.map(({ name }) => name);
    this.#runtime = runtime;
    this.#settings = settings;
    this.#addresses = addresses;
    this.#capacities = addresses.map(
      ({ name }) => new ProviderCapacity(name, policy.bulkhead, runtime.clock),
    );

    const limits = {
      connections: policy.bulkhead.limit,
      longestConnectMs: Math.max(0, ...[...callPolicies.values()].map(({ timeout }) => timeout.connectMs)),
      maxAnswerBytes: policy.maxAnswerBytes,
    };
    for (const { name, url } of addresses) {
      const locator = tenantLocator(settings, url);
      if (!url && !locator) continue;
      const access = settings.accessTo(name);
      // No proxy can reach a stand-in, which listens inside this process.
      const proxyFor: ProxyChoice = (target) =>
        !settings.providers && target.origin === url?.origin ? undefined : settings.proxyFor(target);
      const options = { ...limits, tls: access.tls, proxyFor, lookupFor: locator?.lookupFor };
      this.#endpoints.set(name, new ProviderEndpoint(locator ?? url!, access, options, runtime.clock));
    }
    const operations = Object.entries(definition.options.operations);
    this.#partitions = (definition.options.perTenant ? tenantPartitions : singlePartition)({
      upstream: this.name,
      runtime,
      policy,
      callsTenants: definition.options.endpoint !== undefined,
      capacities: this.#capacities,
      operations: new Map(operations.map(([key, operation]) => [key, this.#share(key, operation)])),
      waiters: allWaiters(runtime).child(),
      writesInFlight: this.#writesInFlight,
    });
  }

  use<T>(scope: Scope, key: string, work: (operation: RunningOperation) => Promise<T>): Promise<T> {
    const use = (): Promise<T> =>
      this.#partitions.use(scope, key, (partition) => work(partition.operation(key)));
    const { interceptor } = this.#runtime;
    if (!interceptor) return use();
    const { kind } = this.#settings.definition.options.operations[key]!;
    return interceptor.call({ upstream: this.name, operation: key, kind }, use);
  }

  /** Forces one provider's breakers, or all if `provider` is undefined. Returns false if nothing matches. */
  forceBreaker(provider: string | undefined, mode: BreakerMode): boolean {
    const chosen = this.providerNames.flatMap((name, index) => ((provider ?? name) === name ? [index] : []));
    for (const index of chosen) this.#partitions.force(index, mode);
    return chosen.length > 0;
  }

  setShare(share: FleetShare): void {
    for (const capacity of this.#capacities) capacity.setShare(share);
  }

  status(): UpstreamStatus {
    return { name: this.name, ...this.#partitions.status() };
  }

  /**
   * Waits for the writes in flight, then closes the connections. Cutting a write off would make its outcome unknown.
   */
  async close(): Promise<void> {
    await Promise.allSettled(this.#writesInFlight);
    await this.#partitions.close();
    await Promise.all([...this.#endpoints.values()].map((endpoint) => endpoint.close()));
  }

  #share(key: string, operation: Operation): SharedOperation {
    const { definition, callPolicies } = this.#settings;
    const { providers, perTenant = false } = definition.options;
    const { cache } = operation.options;
    const policy = callPolicies.get(key)!;
    const senders = this.providerNames.map((provider, index) => {
      const adapter = providers?.[provider]?.adapters?.[key];
      const sender = this.#senderOf(adapter?.via ?? operation, index, policy);
      return { sender, adapt: adapter?.input?.bind(adapter) };
    });
    return {
      operation,
      policy,
      senders,
      cache: cache && new ResponseCache(cache, this.#runtime.clock, perTenant),
      copier: new ResponseCopier({ upstream: this.name, operation: key, runtime: this.#runtime }),
    };
  }

  #senderOf(operation: Operation, providerIndex: number, { timeout }: CallPolicy): Sender {
    const { kind, target, options } = operation;
    const { name: provider, url, functionUrl } = this.#addresses[providerIndex]!;
    const upstream = this.#settings.definition;
    const runtime = this.#runtime;
    if (typeof target === 'function') {
      const { sign } = this.#settings.accessTo(provider);
      return new FunctionSender({
        call: target,
        kind,
        options,
        provider,
        providerIndex,
        url: functionUrl ?? url?.href.replace(/\/$/, ''),
        upstream,
        sign,
        runtime,
      });
    }
    const endpoint = this.#endpoints.get(provider)!;
    return new HttpSender(target, {
      upstream,
      operation,
      provider,
      providerIndex,
      endpoint,
      signWithinMs: timeout.readMs,
      runtime,
    });
  }
}
