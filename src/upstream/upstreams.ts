import type { BreakerMode } from '../core/events/upstream-events.ts';
import type { Runtime } from '../core/runtime.ts';
import { SettingsReader } from '../core/settings/settings-reader.ts';
import { StartupError } from '../core/startup-error.ts';
import type { FleetShare } from './calls/provider-capacity.ts';
import { RunningUpstream, type UpstreamStatus } from './running-upstream.ts';
import { functionProviders, type ProviderAddress } from './settings/provider-list.ts';
import { readProxies } from './settings/proxies.ts';
import type { UpstreamDefinition, Upstream } from './upstream.ts';
import { readUpstreamSettings, type UpstreamSettings, usesHttp } from './upstream-settings.ts';

/** All the upstreams of one application. Connections are made when they are first needed. */
export class Upstreams {
  readonly #running: readonly RunningUpstream[];

  /** `standInUrls` has the URLs, by upstream name, of each upstream that a stand-in serves. */
  constructor(
    runtime: Runtime,
    settings: readonly UpstreamSettings[],
    standInUrls: Readonly<Record<string, readonly string[] | undefined>> = {},
  ) {
    this.#running = settings.map((one) => {
      const { definition, providers = standInProviders(definition, standInUrls[definition.name]) } = one;
      const running = new RunningUpstream(runtime, one, providers);
      runtime.services.provide(definition, running);
      return running;
    });
  }

  /** Runs one upstream whose definition has its own URL. Only proxy settings are read from the environment. */
  static standalone(runtime: Runtime, upstream: Upstream): Upstreams {
    const reader = new SettingsReader({});
    const [settings] = readUpstreamSettings(reader, [upstream]);
    reader.assertValid();
    const environment = new SettingsReader(process.env);
    const proxyFor = readProxies(environment);
    environment.assertValid();
    return new Upstreams(runtime, [{ ...settings!, proxyFor }]);
  }

  status(): UpstreamStatus[] {
    return this.#running.map((running) => running.status());
  }

  /**
   * Sets the mode of one provider's breaker, or of all if `provider` is undefined. Returns false if nothing matches.
   */
  forceBreaker(upstream: string, provider: string | undefined, mode: BreakerMode): boolean {
    return this.#running.find(({ name }) => name === upstream)?.forceBreaker(provider, mode) ?? false;
  }

  /** Sets this replica's share of every concurrency and rate limit. A share is never less than one. */
  setShare(share: FleetShare): void {
    for (const running of this.#running) running.setShare(share);
  }

  /** Waits for the writes in flight, then drops every connection. */
  async close(): Promise<void> {
    await Promise.all(this.#running.map((running) => running.close()));
  }
}

/** Runs store a provider's name, so a stand-in's must not depend on a port that changes at each start. */
function standInProviders(
  { name, options }: UpstreamDefinition,
  urls: readonly string[] = [],
): ProviderAddress[] {
  if (urls.length === 0) throw new StartupError(`The stand-in for ${name} is not running.`);
  const declared = Object.keys(options.providers ?? {});
  if (usesHttp(options)) {
    const names = declared.length > 0 ? declared : urls.map((_, index) => `sandbox-${index + 1}`);
    return names.slice(0, urls.length).map((name, index) => ({ name, url: new URL(urls[index]!) }));
  }
  return functionProviders(name, declared).map((provider, index) => ({
    ...provider,
    functionUrl: urls[index % urls.length],
  }));
}
