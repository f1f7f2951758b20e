import { Cancellation } from '../../core/cancellation.ts';
import type { DatabaseStatus } from '../../database/database.ts';
import { reportFailure } from '../../durable/background/in-background.ts';
import type { DurableStatus } from '../../durable/operator/durable-status.ts';
import type { FleetStatus } from '../../fleet/fleet.ts';
import type { GatewayStatus } from '../../gateway/handlers.ts';
import { waitFor } from '../../resilience/wait.ts';
import type { UpstreamStatus } from '../../upstream/running-upstream.ts';
import type { AdminDependencies } from '../admin-dependencies.ts';
import { readConditions, type StandInStatus } from '../demo/sandbox-conditions.ts';

/** The database's part of the status is cached for this long, however many consoles and scrapers ask. */
const FRESH_FOR_MS = 900;
/**
 * A status request waits only briefly for the database, and then uses the last result. The rest of the status matters
 * most just when the database doesn't answer.
 */
const TIMEOUT_MS = 2_000;
/** The wait is shorter while a console polls, because a recent result is then at hand. */
const POLLED_TIMEOUT_MS = 600;
/** A result that is older than this is not shown. */
const USABLE_FOR_MS = 10_000;

/** A replica's status as plain JSON. `workflows` and `fleet` describe all replicas, and the rest only this one. */
export interface ReplicaStatus {
  /** Undefined while the gateway is starting, and null in a service that has none. */
  readonly gateway: GatewayStatus | undefined | null;
  readonly fleet: FleetStatus;
  readonly upstreams: readonly UpstreamStatus[];
  readonly database: (DatabaseStatus & { readonly reachable: boolean }) | undefined;
  /** Undefined without a database, and while it doesn't answer. */
  readonly workflows: DurableStatus | undefined;
  readonly workflowsAgeMs: number | undefined;
  readonly standIns: readonly StandInStatus[];
  readonly demoTraffic: { readonly running: boolean } | undefined;
}

export class StatusReader {
  readonly #dependencies: AdminDependencies;
  #reading: { readonly ended: Promise<void>; staleAt: number } | undefined;
  #latest: { readonly workflows: DurableStatus | undefined; readonly askedAt: number } | undefined;
  #lastAskedAt = -Infinity;
  #reachable = true;

  constructor(dependencies: AdminDependencies) {
    this.#dependencies = dependencies;
    dependencies.runtime.events.on(
      'database.reachable',
      ({ reachable }) => void (this.#reachable = reachable),
    );
  }

  async read(): Promise<ReplicaStatus> {
    const { gateway, fleet, upstreams, database, sandbox, demoTraffic } = this.#dependencies;
    const { workflows, ageMs: workflowsAgeMs } = (await this.#readWorkflows()) ?? {};
    return {
      gateway: gateway ? gateway()?.status() : null,
      fleet: fleet.status(),
      upstreams: upstreams.status(),
      database: database && { ...database.status(), reachable: this.#reachable },
      workflows,
      workflowsAgeMs,
      standIns: sandbox ? readConditions(sandbox) : [],
      demoTraffic: demoTraffic && { running: demoTraffic.running },
    };
  }

  /** Drops the cached status, so that an operator sees the effect of an action at once. */
  forget(): void {
    this.#reading = undefined;
  }

  async #readWorkflows(): Promise<{ workflows: DurableStatus; ageMs: number } | undefined> {
    const { runtime, durable } = this.#dependencies;
    const { clock } = runtime;
    if (!durable) return undefined;
    const askedAt = clock.now();
    if (!this.#reading || askedAt > this.#reading.staleAt) {
      const ended = durable
        .status()
        .catch((error: unknown) => {
          reportFailure(runtime, 'admin port', error);
          return undefined;
        })
        .then((workflows) => {
          reading.staleAt = clock.now() + FRESH_FOR_MS;
          if (askedAt >= (this.#latest?.askedAt ?? 0)) this.#latest = { workflows, askedAt };
        });
      const reading = { ended, staleAt: Infinity };
      this.#reading = reading;
    }
    const isPolled = askedAt - this.#lastAskedAt < USABLE_FOR_MS;
    this.#lastAskedAt = askedAt;
    await waitFor(this.#reading.ended, clock, isPolled ? POLLED_TIMEOUT_MS : TIMEOUT_MS, new Cancellation());
    const { workflows, askedAt: readAt = -Infinity } = this.#latest ?? {};
    const ageMs = Math.round(clock.now() - readAt);
    return workflows && ageMs < USABLE_FOR_MS ? { workflows, ageMs } : undefined;
  }
}
