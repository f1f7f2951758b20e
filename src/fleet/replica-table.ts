import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Db } from '../database/db.ts';

/** Six missed heartbeats. With one more to notice it, a dead replica's share is free again within 5 s. */
const DEAD_AFTER = `interval '3 seconds'`;
/** Two missed heartbeats. */
const LATE_AFTER = `interval '1.25 seconds'`;

export interface Replica {
  readonly id: string;
  readonly name: string;
  readonly late: boolean;
  /** Whether it has made room for the replica that asks. */
  readonly countsUs: boolean;
  readonly queues: readonly string[];
}

export function replicaName(): string {
  return `${hostname()}/${process.pid}`;
}

/**
 * After an outage of the database every heartbeat is old, and the first replica back would take all the limits for
 * itself. So a replica declares others dead only after its own heartbeat has been steady for as long as it grants
 * them. One that is just joining has no row yet, and clears away what a crashed fleet left behind.
 */
const HEARTBEAT = `
  with dead as (
    delete from breakwater.replica where id in (
      select id from breakwater.replica
      where id <> $1 and seen_at < now() - ${DEAD_AFTER} and not exists (
        select from breakwater.replica
        where id = $1 and (seen_at < now() - ${LATE_AFTER} or steady_since > now() - ${DEAD_AFTER}))
      for update skip locked))
  insert into breakwater.replica as own (id, name, counts, queues, steady_since)
  values ($1, $2, $3::uuid[], $4::text[], '-infinity')
  on conflict (id) do update set seen_at = now(), counts = excluded.counts,
    steady_since = case when own.seen_at < now() - ${LATE_AFTER} then now() else own.steady_since end`;

/** The table of live replicas. Only the database's clock is used, and no state is kept in a session. */
export class ReplicaTable {
  readonly id = randomUUID();
  /** Those whose runs this replica has the code for. */
  queues: readonly string[] = [];
  readonly #name = replicaName();
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** Says that this replica is alive and has made room for those it `counts`, and removes the dead. */
  async beat(counts: readonly Replica[]): Promise<void> {
    await this.#db.query(HEARTBEAT, [this.id, this.#name, counts.map(({ id }) => id), this.queues]);
  }

  /** Oldest first, in the same order for everyone. It holds this replica even if no heartbeat has got through. */
  async read(): Promise<Replica[]> {
    const replicas = await this.#db.query<Replica>(
      `select id, name, queues, seen_at < now() - ${LATE_AFTER} as late, id = $1 or $1 = any (counts) as "countsUs"
       from breakwater.replica order by joined_at, id`,
      [this.id],
    );
    if (replicas.some(({ id }) => id === this.id)) return replicas;
    return [...replicas, { id: this.id, name: this.#name, late: true, countsUs: true, queues: this.queues }];
  }

  async leave(): Promise<void> {
    await this.#db.query('delete from breakwater.replica where id = $1', [this.id]);
  }
}
