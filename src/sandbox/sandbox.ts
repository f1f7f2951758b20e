import { urlVariable } from '../core/settings/upstream-variables.ts';
import { UsageError } from '../core/usage-error.ts';
import { makeSecret, secretVariable } from '../signatures/webhook-secrets.ts';
import { checkFault, type Fault } from './fault.ts';
import { type ProviderHooks, StandInProvider } from './stand-in-provider.ts';
import type { StandIn } from './stand-in.ts';
import type { SeenRequest, Traffic } from './traffic-log.ts';
import { type RouteWebhook, type SendOptions, WebhookSender } from './webhook-sender.ts';

export interface SandboxOptions {
  /** Decides which calls a fault with a probability affects. Default 1. */
  readonly seed?: number;
  /** Default 127.0.0.1. */
  readonly host?: string;
  /** The ports by upstream name, one for each provider. By default free ports are chosen. */
  readonly ports?: Readonly<Record<string, readonly number[]>>;
  /** The signing secrets by webhook name. By default they are generated. */
  readonly secrets?: Readonly<Record<string, string | undefined>>;
  /** A folder that keeps each provider's state and port for the next start. By default nothing is kept. */
  readonly folder?: string;
}

/** How a simulation takes charge of the calls and the webhooks. */
export interface SandboxHooks extends ProviderHooks {
  readonly routeWebhook?: RouteWebhook;
}

export interface StandInProviderStatus extends Traffic {
  readonly upstream: string;
  readonly provider: number;
  readonly url: string;
  readonly routes: readonly string[];
  readonly faults: readonly Fault[];
}

/** Serves each provider of each stand-in on a port of its own. */
export async function startSandbox(
  standIns: readonly StandIn[],
  options: SandboxOptions = {},
  hooks: SandboxHooks = {},
): Promise<Sandbox> {
  const { seed = 1, host = '127.0.0.1', ports, secrets, folder } = options;
  const upstreams = new Map<string, StandInProvider[]>();
  for (const standIn of new Set(standIns)) {
    const { name, providers, webhook } = standIn;
    if (upstreams.has(name)) throw new UsageError(`There are two stand-ins for ${name}. Keep one.`);
    const hook = webhook?.name ?? name;
    const sender =
      webhook &&
      new WebhookSender(
        hook,
        webhook.scheme,
        (scheme) => secrets?.[hook] ?? makeSecret(scheme),
        hooks.routeWebhook,
      );
    const create = (index: number): StandInProvider =>
      new StandInProvider(
        standIn,
        index,
        { seed, host, folder, port: ports?.[name]?.[index], hooks },
        sender,
      );
    upstreams.set(name, [...Array(providers).keys()].map(create));
  }
  const sandbox = new Sandbox(upstreams);
  try {
    for (const provider of [...upstreams.values()].flat()) await provider.start();
  } catch (error) {
    await sandbox.stop();
    throw error;
  }
  return sandbox;
}

export class Sandbox {
  readonly #upstreams: ReadonlyMap<string, readonly StandInProvider[]>;

  constructor(upstreams: ReadonlyMap<string, readonly StandInProvider[]>) {
    this.#upstreams = upstreams;
  }

  /** Base URLs by upstream name, in failover order. */
  get urls(): Record<string, string[]> {
    return Object.fromEntries(
      [...this.#upstreams].map(([name, providers]) => [name, providers.map(({ server }) => server.url)]),
    );
  }

  /** The `NAME_URL` and `NAME_WEBHOOK_SECRET` variables that point an application at this sandbox. */
  get environment(): Record<string, string> {
    return Object.fromEntries([
      ...Object.entries(this.urls).map(([name, urls]) => [urlVariable(name), urls.join(',')]),
      ...this.#senders().map(({ name, secret }) => [secretVariable(name), secret]),
    ]);
  }

  /** Sets where webhooks go. Give any URL of each replica; they are used round robin. */
  sendWebhooksTo(urls: readonly string[]): void {
    for (const sender of this.#senders()) sender.targets = urls;
  }

  /** Sends a webhook as if a route of that stand-in had sent it. */
  async sendWebhook(upstream: string, event: unknown, options?: SendOptions): Promise<void> {
    await this.#select(upstream)[0]!.sendWebhook(event, options);
    await this.webhooksDelivered();
  }

  /** Resolves once every webhook has been answered or given up, except those that a fault holds back. */
  async webhooksDelivered(): Promise<void> {
    await Promise.all(this.#senders().map((sender) => sender.delivered()));
  }

  state<State>(standIn: StandIn<State>, provider = 0): State {
    return this.#select(standIn.name, provider)[0]!.state as State;
  }

  /** Adds a fault. If several faults match a call, the one that was injected first applies. */
  inject(upstream: string, given: Fault): void {
    const fault = checkFault(given);
    const providers = this.#select(upstream, fault.provider, 'route' in fault ? fault.route : undefined);
    for (const provider of providers) provider.inject(fault);
  }

  /** Removes the faults, and releases the calls that they hold. Without arguments, it heals every stand-in. */
  async heal(upstream?: string, provider?: number): Promise<void> {
    const providers = upstream === undefined ? this.#all() : this.#select(upstream, provider);
    await Promise.all(providers.map((each) => each.heal()));
  }

  /** Returns the last thousand requests of each provider, oldest first. */
  requests(upstream: string, { provider, route }: { provider?: number; route?: string } = {}): SeenRequest[] {
    return this.#select(upstream, provider, route)
      .flatMap(({ log }) => log.requests)
      .filter((request) => route === undefined || request.route === route)
      .sort((a, b) => a.arrivedAt - b.arrivedAt);
  }

  traffic(upstream: string, provider = 0): Traffic {
    return this.#select(upstream, provider)[0]!.log.traffic;
  }

  resetTraffic(): void {
    for (const { log } of this.#all()) log.reset();
  }

  status(): StandInProviderStatus[] {
    return this.#all().map(({ standIn, index, server, faults, log }) => ({
      upstream: standIn.name,
      provider: index,
      url: server.url,
      routes: standIn.router.routes,
      faults: faults.map((fault) => ({ ...fault })),
      ...log.traffic,
    }));
  }

  async stop(): Promise<void> {
    await Promise.all(this.#all().map((provider) => provider.stop()));
  }

  #senders(): WebhookSender[] {
    return [...new Set(this.#all().flatMap(({ webhooks }) => webhooks ?? []))];
  }

  #all(): StandInProvider[] {
    return [...this.#upstreams.values()].flat();
  }

  /** Throws for an unknown name, because a test with a misspelt name would otherwise pass without its fault. */
  #select(upstream: string, index?: number, route?: string): readonly StandInProvider[] {
    const providers = this.#upstreams.get(upstream);
    if (!providers) throw missing('The sandbox', `stand-in for ${upstream}`, this.#upstreams.keys());
    const { routes } = providers[0]!.standIn.router;
    if (route !== undefined && !routes.includes(route)) throw missing(upstream, `route ${route}`, routes);
    if (index === undefined) return providers;
    if (!providers[index]) throw missing(upstream, `provider ${index}`, providers.keys());
    return [providers[index]];
  }
}

function missing(owner: string, wanted: string, known: Iterable<string | number>): UsageError {
  return new UsageError(`${owner} has no ${wanted}. It has: ${[...known].join(', ') || 'none'}.`);
}
