import { type CancelTimer, sleep } from '../core/clock.ts';
import type { Runtime } from '../core/runtime.ts';
import { createScope, runInScope } from '../core/scope.ts';
import type { Db } from '../database/db.ts';
import type { Upstreams } from '../upstream/upstreams.ts';
import type { Fleet, FleetStatus } from './fleet.ts';
import { type BreakerOrder, ForcedBreakers } from './forced-breakers.ts';
import { type Replica, Roster } from './replica-table.ts';

const HEARTBEAT_MS = 500;
const JOIN_POLL_MS = 25;
/** The others make room within a heartbeat, unless their calls in flight are slow to end. */
const JOIN_PATIENCE_MS = 2_000;

/** This replica's place in a fleet on PostgreSQL. Calls never wait for it: they use the share it last set. */
export class Membership implements Fleet {
  readonly #runtime: Runtime;
  readonly #upstreams: Upstreams;
  readonly #roster: Roster;
  readonly #breakers: ForcedBreakers;
  #replicas: readonly Replica[] = [];
  /** Those for whom this replica has made room. */
  #counted: readonly Replica[] = [];
  #frozen = false;
  #left = false;
  #lastTurn: Promise<unknown> = Promise.resolve();
  #cancelHeartbeat: CancelTimer | undefined;

  constructor(runtime: Runtime, upstreams: Upstreams, db: Db) {
    this.#runtime = runtime;
    this.#upstreams = upstreams;
    this.#roster = new Roster(db);
    this.#breakers = new ForcedBreakers(db, upstreams);
  }

  async join(queues: readonly string[]): Promise<void> {
    this.#roster.queues = queues;
    const { clock } = this.#runtime;
    const giveUpAt = clock.now() + JOIN_PATIENCE_MS;
    const awaited = ({ late, countsUs }: Replica): boolean => !late && !countsUs;
    await this.#inTurn(() => this.#synchronize());
    while (this.#replicas.some(awaited) && !this.#frozen && clock.now() < giveUpAt) {
      await sleep(clock, JOIN_POLL_MS);
      await this.#inTurn(() => this.#synchronize());
    }
    this.#scheduleHeartbeat();
  }

  async forceBreaker(order: BreakerOrder): Promise<boolean> {
    const providers = this.#upstreams.status().find(({ name }) => name === order.upstream)?.providers;
    if (!providers?.some(({ name }) => name === (order.provider ?? name))) return false;
    await this.#breakers.store(order);
    await this.#inTurn(() => this.#breakers.follow());
    return true;
  }

  serves(queue: string): boolean {
    return [this.#roster, ...this.#replicas].some(({ queues }) => queues.includes(queue));
  }

  status(): FleetStatus {
    const replicas = this.#replicas.map(({ id, name, late }) => ({
      name,
      late,
      self: id === this.#roster.id,
    }));
    return { replicas, frozen: this.#frozen };
  }

  async leave(): Promise<void> {
    this.#left = true;
    this.#cancelHeartbeat?.();
    // If the database can't be told, the others miss the heartbeat instead.
    await this.#inTurn(() => this.#roster.leave()).catch(() => {});
  }

  #scheduleHeartbeat(): void {
    if (this.#left) return;
    this.#cancelHeartbeat = this.#runtime.clock.after(HEARTBEAT_MS, () => {
      void this.#inTurn(() => this.#synchronize())
        .catch((error: unknown) => this.#setFrozen(true, error))
        .then(() => this.#scheduleHeartbeat());
    });
  }

  /** A database that refuses writes can still say who was there last, and which breakers are forced. */
  async #synchronize(): Promise<void> {
    let refusal: unknown;
    await this.#roster.beat(this.#counted).catch((error: unknown) => (refusal = error));
    this.#takeShare(await this.#roster.read());
    if (!refusal && !areSame(this.#counted, this.#replicas) && this.#fitsShare()) {
      // At once, as a replica that is joining waits to hear of it.
      await this.#roster.beat(this.#replicas);
      this.#counted = this.#replicas;
    }
    await this.#breakers.follow();
    this.#setFrozen(refusal !== undefined, refusal);
  }

  #takeShare(replicas: readonly Replica[]): void {
    const before = this.#replicas;
    this.#replicas = replicas;
    if (areSame(before, replicas)) return;
    const index = replicas.findIndex(({ id }) => id === this.#roster.id);
    this.#upstreams.setShare({ index, replicas: replicas.length });
    this.#runtime.events.emit('fleet.changed', { replicas: replicas.length });
  }

  /** Not while calls that began under a larger share are still in flight. */
  #fitsShare(): boolean {
    const providers = this.#upstreams.status().flatMap((upstream) => upstream.providers);
    return providers.every(({ bulkhead }) => bulkhead.inUse <= bulkhead.limit);
  }

  #setFrozen(frozen: boolean, error?: unknown): void {
    if (frozen !== this.#frozen) this.#runtime.events.emit('fleet.frozen', { frozen, error });
    this.#frozen = frozen;
  }

  /** One after another, so that an older reading never overwrites a newer one. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#lastTurn.then(() =>
      runInScope(createScope(this.#runtime, { background: true }), work),
    );
    this.#lastTurn = turn.catch(() => {});
    return turn;
  }
}

function areSame(these: readonly Replica[], those: readonly Replica[]): boolean {
  return these.length === those.length && these.every(({ id }, index) => id === those[index]!.id);
}
