import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Db } from '../database/db.ts';

/**
 * A replica is dead after six missed heartbeats. The others notice at their next heartbeat, so they take over its share
 * of the upstreams' limits within 5 s.
 */
const DEAD_AFTER = `interval '3 seconds'`;
/** A replica is late after two missed heartbeats. */
const LATE_AFTER = `interval '1.25 seconds'`;

export interface Replica {
  readonly id: string;
  readonly name: string;
  readonly late: boolean;
  /** Whether that replica has reduced its share of the limits, so that ours can have a share. */
  readonly countsUs: boolean;
  readonly queues: readonly string[];
  readonly takesRuns: boolean;
}

export function replicaName(): string {
  return `${hostname()}/${process.pid}`;
}

/**
 * Records a heartbeat and deletes dead replicas. After a database outage every heartbeat is old, and the first replica
 * back would take all the limits for itself. So a replica deletes others only once its own heartbeat has been steady
 * for `DEAD_AFTER`. A joining replica has no row yet, so it may clear away what a crashed fleet left behind.
 */
const HEARTBEAT = `
  with dead as (
    delete from breakwater.replica where id in (
      select id from breakwater.replica
      where id <> $1 and seen_at < now() - ${DEAD_AFTER} and not exists (
        select from breakwater.replica
        where id = $1 and (seen_at < now() - ${LATE_AFTER} or steady_since > now() - ${DEAD_AFTER}))
      for update skip locked))
  insert into breakwater.replica as own (id, name, counts, queues, takes_runs, steady_since)
  values ($1, $2, $3::uuid[], $4::text[], $5, '-infinity')
  on conflict (id) do update set seen_at = now(), counts = excluded.counts,
    steady_since = case when own.seen_at < now() - ${LATE_AFTER} then now() else own.steady_since end`;

/** The table of live replicas. Only the database's clock is used, and no state is kept in a session. */
export class ReplicaTable {
  readonly id = randomUUID();
  /** The run queues that this replica has the code for. */
  queues: readonly string[] = [];
  takesRuns = true;
  readonly #name = replicaName();
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** Records that this replica is alive and has made room for the replicas in `counts`, and deletes dead replicas. */
  async beat(counts: readonly Replica[]): Promise<void> {
    await this.#db.query(HEARTBEAT, [
      this.id,
      this.#name,
      counts.map(({ id }) => id),
      this.queues,
      this.takesRuns,
    ]);
  }

  /**
   * Lists the replicas, oldest first, so that all see the same order. This replica is included even if it has no row
   * yet.
   */
  async read(): Promise<Replica[]> {
    const replicas = await this.#db.query<Replica>(
      `select id, name, queues, takes_runs as "takesRuns", seen_at < now() - ${LATE_AFTER} as late, id = $1 or $1 = any (counts) as "countsUs"
       from breakwater.replica order by joined_at, id`,
      [this.id],
    );
    if (replicas.some(({ id }) => id === this.id)) return replicas;
    const { id, queues, takesRuns } = this;
    return [...replicas, { id, name: this.#name, late: true, countsUs: true, queues, takesRuns }];
  }

  async leave(): Promise<void> {
    await this.#db.query('delete from breakwater.replica where id = $1', [this.id]);
  }
}
