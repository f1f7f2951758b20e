import { AsyncLocalStorage } from 'node:async_hooks';
import type { Restore } from '../../core/patch.ts';
import { isLoopback } from '../../core/settings/loopback.ts';
import type { Environment } from '../../core/settings/settings-reader.ts';
import { urlVariable } from '../../core/settings/upstream-variables.ts';
import type {
  InterceptedAttempt,
  InterceptedCall,
  UpstreamInterceptor,
} from '../../core/upstream-interceptor.ts';
import { UsageError } from '../../core/usage-error.ts';
import {
  type Destination,
  failConnection,
  interceptConnections,
} from '../../sandbox/intercept-connections.ts';
import { type Sandbox, type SandboxOptions, startSandbox } from '../../sandbox/sandbox.ts';
import { guardStrayCalls } from '../../upstream/stray-call-guard.ts';
import type { TestHarness } from '../options.ts';
import type { Settings } from '../settings.ts';
import { FunctionRelays } from './function-relays.ts';

interface Call extends InterceptedCall {
  /** True inside a function whose upstream has a stand-in. */
  readonly hasStandIn?: boolean;
  /** Why a connection of this call was refused. */
  readonly refusals: UsageError[];
}

const DEFAULT_PORTS: Readonly<Record<string, string>> = { 'http:': '80', 'https:': '443' };

/** In a test, keeps every upstream call away from real services, and puts the sandbox's faults around functions. */
export class TestUpstreams implements UpstreamInterceptor, TestHarness {
  readonly runtime: TestHarness['runtime'] = { interceptor: this };
  readonly #calls = new AsyncLocalStorage<Call>();
  readonly #settings: Settings;
  readonly #relays: FunctionRelays;
  /** What the test has named itself, and the stand-ins. */
  readonly #permitted: URL[];
  #sandbox: Sandbox | undefined;

  constructor(settings: Settings, environment: Environment) {
    this.#settings = settings;
    this.#relays = new FunctionRelays(settings);
    this.#permitted = urlsIn(Object.values(environment));
  }

  async startSandbox(options: SandboxOptions): Promise<Sandbox | undefined> {
    const standIns = [...this.#settings.standIns, ...this.#relays.standIns];
    if (standIns.length === 0) return undefined;
    this.#sandbox = await startSandbox(standIns, options);
    this.#permitted.push(...urlsIn(Object.values(this.#sandbox.urls).flat()));
    return this.#sandbox;
  }

  guardNetwork(): Restore {
    const removeGuard = guardStrayCalls();
    const stopIntercepting = interceptConnections((socket, destination) => {
      const call = this.#calls.getStore();
      if (!call || this.#mayReach(call, destination)) return false;
      const refusal = new UsageError(
        `${describeRealCall(call, destination)} To allow an address, name it in the test's environment, as ${urlVariable(call.upstream)} does.`,
      );
      call.refusals.push(refusal);
      failConnection(socket, refusal);
      return true;
    });
    return () => {
      stopIntercepting();
      removeGuard();
    };
  }

  /** An SDK reports a refused connection in its own words, or as an unknown outcome, so the refusal replaces that. */
  async call<T>(call: InterceptedCall, work: () => Promise<T>): Promise<T> {
    const refusals: UsageError[] = [];
    const throwRefusal = (): void => {
      if (refusals[0]) throw refusals[0];
    };
    return this.#calls.run({ ...call, refusals }, work).finally(throwRefusal);
  }

  attempt<T>(attempt: InterceptedAttempt, send: () => Promise<T>): Promise<T> {
    const call = this.#calls.getStore();
    if (!call || !attempt.signal) return send();
    if (!this.#relays.has(call.upstream)) {
      const hasStandIn = this.#settings.standIns.some(({ name }) => name === call.upstream);
      return this.#calls.run({ ...call, hasStandIn }, send);
    }
    const sandbox = this.#sandbox!;
    const hasFault = sandbox
      .status()
      .some(({ upstream, faults }) => upstream === call.upstream && faults.length > 0);
    return hasFault ? this.#relays.call(sandbox.urls, { ...call, ...attempt }, send) : send();
  }

  #mayReach({ upstream, hasStandIn }: Call, destination: Destination): boolean {
    if (this.#permitted.some((url) => isAt(url, destination))) return true;
    // Tenants' endpoints have a policy of their own, which the test has had to set.
    const { endpointPolicy, providers } = this.#settings.upstreams.find(
      ({ definition }) => definition.name === upstream,
    )!;
    if (endpointPolicy && providers) return true;
    // A server on this machine is the test's own, unless it is the shell's proxy to the outside.
    const proxies = urlsIn(
      Object.entries(process.env).map(([name, value]) => (/_proxy$/i.test(name) ? value : '')),
    );
    return !hasStandIn && isLoopback(destination.host) && !proxies.some((url) => isAt(url, destination));
  }
}

export function describeRealCall(
  { upstream, operation }: InterceptedCall,
  { host, port }: Destination,
): string {
  return (
    `${upstream}.${operation} tried to reach ${host}:${port}, and nothing was sent, because a test never calls a real service. ` +
    `Give ${upstream} a stand-in, and point its SDK at the \`url\` that its function receives.`
  );
}

function urlsIn(values: readonly (string | undefined)[]): URL[] {
  return values
    .flatMap((value) => value?.match(/[a-z][a-z\d+]*:\/\/[^\s,]+/gi) ?? [])
    .flatMap((text) => URL.parse(text) ?? []);
}

function isAt({ hostname, port, protocol }: URL, destination: Destination): boolean {
  const host = hostname.replace(/^\[(.*)]$/, '$1');
  const isSameHost =
    host === destination.host.toLowerCase() || (isLoopback(host) && destination.host === 'localhost');
  const known = port || DEFAULT_PORTS[protocol];
  return isSameHost && (known === undefined || Number(known) === destination.port);
}
