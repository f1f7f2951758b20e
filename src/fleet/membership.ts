import { type CancelTimer, sleep } from '../core/clock.ts';
import type { Runtime } from '../core/runtime.ts';
import { createScope, runInScope } from '../core/scope.ts';
import type { Db } from '../database/db.ts';
import type { Upstreams } from '../upstream/upstreams.ts';
import { commitAlone, type Fleet, type FleetStatus } from './fleet.ts';
import { type BreakerOverride, ForcedBreakers, hasBreaker } from './forced-breakers.ts';
import { type Replica, ReplicaTable } from './replica-table.ts';

const HEARTBEAT_MS = 500;
const JOIN_POLL_MS = 25;
/**
 * Other replicas normally make room within one heartbeat. A joining replica waits this long in case their calls are
 * slow to end.
 */
const JOIN_TIMEOUT_MS = 2_000;

/**
 * This replica's membership in a fleet on PostgreSQL. Upstream calls never wait for it: they use the share that it last
 * set.
 */
export class Membership implements Fleet {
  readonly #runtime: Runtime;
  readonly #upstreams: Upstreams;
  readonly #table: ReplicaTable;
  readonly #breakers: ForcedBreakers;
  #replicas: readonly Replica[] = [];
  /** The replicas that this one has made room for, by fitting its calls in flight into its smaller share. */
  #counted: readonly Replica[] = [];
  #workers: ReadonlyMap<string, readonly string[]> | undefined;
  #frozen = false;
  #left = false;
  #lastInSequence: Promise<unknown> = Promise.resolve();
  #cancelHeartbeat: CancelTimer | undefined;

  constructor(runtime: Runtime, upstreams: Upstreams, db: Db) {
    this.#runtime = runtime;
    this.#upstreams = upstreams;
    this.#table = new ReplicaTable(db);
    this.#breakers = new ForcedBreakers(db, upstreams);
  }

  get id(): string {
    return this.#table.id;
  }

  async join(queues: readonly string[], takesRuns = true): Promise<void> {
    this.#table.queues = queues;
    this.#table.takesRuns = takesRuns;
    const { clock } = this.#runtime;
    const giveUpAt = clock.now() + JOIN_TIMEOUT_MS;
    const awaited = ({ late, countsUs }: Replica): boolean => !late && !countsUs;
    await this.#inSequence(() => this.#synchronize());
    while (this.#replicas.some(awaited) && !this.#frozen && clock.now() < giveUpAt) {
      await sleep(clock, JOIN_POLL_MS);
      await this.#inSequence(() => this.#synchronize());
    }
    this.#scheduleHeartbeat();
  }

  async forceBreaker(override: BreakerOverride, commit = commitAlone): Promise<boolean> {
    if (!hasBreaker(this.#upstreams, override)) return false;
    await commit(() => this.#breakers.store(override));
    await this.#inSequence(() => this.#breakers.follow());
    return true;
  }

  liveIds(): string[] {
    return this.#live.map(({ id }) => id);
  }

  /** While no replica takes runs at all, each counts as a worker, as the runs then lack a worker and not code. */
  workersByQueue(): ReadonlyMap<string, readonly string[]> {
    if (this.#workers) return this.#workers;
    const takers = this.#live.filter(({ takesRuns }) => takesRuns);
    const workers = new Map<string, string[]>();
    for (const { id, queues } of takers.length > 0 ? takers : this.#live)
      for (const queue of queues) workers.set(queue, [...(workers.get(queue) ?? []), id]);
    this.#workers = workers;
    return workers;
  }

  status(): FleetStatus {
    const replicas = this.#replicas.map(({ id, name, late }) => ({
      name,
      late,
      self: id === this.#table.id,
    }));
    return { replicas, frozen: this.#frozen };
  }

  async leave(): Promise<void> {
    this.#left = true;
    this.#cancelHeartbeat?.();
    // If the row can't be deleted, the others notice the missing heartbeat instead.
    await this.#inSequence(() => this.#table.leave()).catch(() => {});
  }

  get #live(): readonly Pick<Replica, 'id' | 'queues' | 'takesRuns'>[] {
    return this.#replicas.length > 0 ? this.#replicas : [this.#table];
  }

  #scheduleHeartbeat(): void {
    if (this.#left) return;
    this.#cancelHeartbeat = this.#runtime.clock.after(HEARTBEAT_MS, () => {
      void this.#inSequence(() => this.#synchronize())
        .catch((error: unknown) => this.#setFrozen(true, error))
        .then(() => this.#scheduleHeartbeat());
    });
  }

  /**
   * Sends a heartbeat, and applies the fleet's shares and forced breakers. It reads them even if the heartbeat fails,
   * as a read-only database can still answer.
   */
  async #synchronize(): Promise<void> {
    let heartbeatError: unknown;
    await this.#table.beat(this.#counted).catch((error: unknown) => (heartbeatError = error));
    this.#takeShare(await this.#table.read());
    if (!heartbeatError && !areSame(this.#counted, this.#replicas) && this.#fitsShare()) {
      // A second heartbeat is sent at once, because a joining replica is waiting to hear that there is room.
      await this.#table.beat(this.#replicas);
      this.#counted = this.#replicas;
    }
    await this.#breakers.follow();
    this.#setFrozen(heartbeatError !== undefined, heartbeatError);
  }

  #takeShare(replicas: readonly Replica[]): void {
    const before = this.#replicas;
    this.#replicas = replicas;
    this.#workers = undefined;
    if (areSame(before, replicas)) return;
    const index = replicas.findIndex(({ id }) => id === this.#table.id);
    this.#upstreams.setShare({ index, replicas: replicas.length });
    this.#runtime.events.emit('fleet.changed', { replicas: replicas.length });
  }

  /** Returns false while calls that began under a larger share still exceed the new one. */
  #fitsShare(): boolean {
    const providers = this.#upstreams.status().flatMap((upstream) => upstream.providers);
    return providers.every(({ bulkhead }) => bulkhead.inUse <= bulkhead.limit);
  }

  #setFrozen(frozen: boolean, error?: unknown): void {
    if (frozen !== this.#frozen) this.#runtime.events.emit('fleet.frozen', { frozen, error });
    this.#frozen = frozen;
  }

  /** Runs work after all earlier work has ended, so that an older reading never overwrites a newer one. */
  #inSequence(work: () => Promise<void>): Promise<void> {
    const next = this.#lastInSequence.then(() =>
      runInScope(createScope(this.#runtime, { background: true }), work),
    );
    this.#lastInSequence = next.catch(() => {});
    return next;
  }
}

function areSame(these: readonly Replica[], those: readonly Replica[]): boolean {
  return these.length === those.length && these.every(({ id }, index) => id === those[index]!.id);
}
