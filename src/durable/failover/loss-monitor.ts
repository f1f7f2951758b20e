import type { Runtime } from '../../core/runtime.ts';
import type { DatabaseClock } from '../storage/database-clock.ts';
import type { Queryable } from '../storage/sql.ts';
import {
  type Deployment,
  hasFailedOver,
  hasNewPorts,
  type Identity,
  identityOf,
  whyCopy,
} from './identity.ts';
import { IdentityTable, type Loss, READING, type Reading, type StoredIdentity } from './identity-table.ts';

/** How often the stored identity gets a new time, which bounds the time that a loss is said to be missing. */
const SEEN_EVERY_MS = 10_000;

/** A database that may be a copy, in which stored work waits for an operator. */
export interface Hold {
  readonly reason: string;
  /** When this replica found the database on the server that it is on now. */
  readonly since: number;
  /** The last moment that it is known to remember. */
  readonly missingSince: number;
}

/** Compares the database's stored identity with the server's, and so notices a failover, a restore or a copy. */
export class LossMonitor {
  /** Hears that the server is another one than before. */
  onOtherServer: (() => void) | undefined;
  readonly #runtime: Runtime;
  readonly #time: DatabaseClock;
  readonly #db: Queryable;
  readonly #table: IdentityTable;
  readonly #deployment: Deployment;
  #server = '';
  #stored: StoredIdentity | undefined;
  #hold: Hold | undefined;
  #checking: Promise<void> | undefined;

  constructor(runtime: Runtime, time: DatabaseClock, db: Queryable, deployment: Deployment) {
    this.#runtime = runtime;
    this.#time = time;
    this.#db = db;
    this.#table = new IdentityTable(db);
    this.#deployment = deployment;
  }

  /** The server that the other members describe. A statement that rests on them must check that it reaches this one. */
  get server(): string {
    return this.#server;
  }

  get hold(): Hold | undefined {
    return this.#hold;
  }

  /** Names this database as this deployment sees it. A copy of it, or a failover, gives another name. */
  get databaseKey(): string {
    return `${this.#server} ${this.#deployment.name}`;
  }

  /** While the database is held, only the runs whose `madeInCopy` is this may work. Undefined where all may. */
  get heldKey(): string | undefined {
    return this.#hold && this.databaseKey;
  }

  /** All losses that the database remembers, oldest first. */
  get history(): readonly Loss[] {
    return this.#stored?.losses ?? [];
  }

  get lastLoss(): Loss | undefined {
    return this.history.at(-1);
  }

  /** For the `losses` of a new run. Undefined for none, which then takes no room in its row. */
  get losses(): number | undefined {
    return this.lastLoss?.count;
  }

  /** Checks that are asked for together are one. */
  check(): Promise<void> {
    return (this.#checking ??= this.#check().finally(() => (this.#checking = undefined)));
  }

  /**
   * An operator's word that this database is the live one. False if it is not held. `commit` runs the write in the
   * transaction that records who said so.
   */
  async confirmLive(
    commit: (write: (tx: Queryable) => Promise<boolean>) => Promise<boolean>,
  ): Promise<boolean> {
    await this.check();
    if (!this.#hold) return false;
    const found = identityOf(this.#server, this.#deployment);
    const { identity } = this.#stored!;
    const recorded = await commit((tx) => new IdentityTable(tx).recordLoss(identity, found, 'restore'));
    await this.#checking?.catch(() => {});
    await this.check();
    return recorded;
  }

  /** Does `work` after each loss, at one replica at least. */
  async followUp(work: () => Promise<unknown>): Promise<void> {
    const { lastLoss } = this;
    if (!lastLoss || this.#hold || this.#stored!.isFollowedUp) return;
    await work();
    await this.#table.markFollowedUp(lastLoss);
    await this.check();
  }

  async #check(): Promise<void> {
    for (;;) {
      const { server, stored } = await this.#time.read<Reading>(this.#db, READING);
      const found = identityOf(server, this.#deployment);
      if (!stored) {
        await this.#table.create(found);
        continue;
      }
      const reason = whyCopy(stored.identity, found);
      if (!reason && hasFailedOver(stored.identity, found)) {
        await this.#table.recordLoss(stored.identity, found, 'failover');
        continue;
      }
      this.#take(server, stored, reason);
      if (!reason) await this.#keepCurrent(stored, found);
      return;
    }
  }

  async #keepCurrent({ identity, seenAt }: StoredIdentity, found: Identity): Promise<void> {
    if (this.#time.real() - seenAt < SEEN_EVERY_MS && !hasNewPorts(identity, found)) return;
    const ports = [...new Set([...identity.ports, ...found.ports])];
    await this.#table.confirm(identity, { ...found, ports });
  }

  /** All members change in one tick, so that nobody sees the new server together with the old state. */
  #take(server: string, stored: StoredIdentity, reason: string | undefined): void {
    const { events } = this.#runtime;
    const [isOtherServer, knownLoss, wasHeld] = [server !== this.#server, this.lastLoss, this.#hold];
    this.#server = server;
    this.#stored = stored;
    const since = wasHeld && !isOtherServer ? wasHeld.since : this.#time.now();
    this.#hold = reason === undefined ? undefined : { since, reason, missingSince: stored.seenAt };
    if (isOtherServer) this.onOtherServer?.();
    if (reason && !wasHeld) events.emit('database.held', { reason });
    const { lastLoss } = this;
    if (lastLoss && !stored.isFollowedUp && lastLoss.noticedAt !== knownLoss?.noticedAt) {
      const { kind, noticedAt, missingSince } = lastLoss;
      events.emit('database.forgot', { kind, missingMs: noticedAt - missingSince });
    }
  }
}
