import { epochMs, type Queryable } from '../storage/sql.ts';
import { type Identity, SERVER_IDENTITY } from './identity.ts';

/** A failover or a restore, after which the database may lack commits that the outside world has seen. */
export interface Loss {
  /** How many losses this database has had, this one included. */
  readonly count: number;
  readonly kind: 'failover' | 'restore';
  /** When a replica noticed the failover, or an operator confirmed the restore. */
  readonly noticedAt: number;
  /** The last moment that the database is known to remember. */
  readonly missingSince: number;
}

export interface StoredIdentity {
  readonly identity: Identity;
  /** When a live replica last saw this identity. */
  readonly seenAt: number;
  /** Oldest first. */
  readonly losses: readonly Loss[];
  /** The runs and reconciliations have been woken since the last loss. */
  readonly isFollowedUp: boolean;
}

export interface Reading {
  readonly server: string;
  readonly stored: StoredIdentity | null;
}

/** SQL for the columns of a `Reading`. */
export const READING = `${SERVER_IDENTITY} as server, (
  select json_build_object('identity', identity, 'seenAt', ${epochMs('seen_at')}, 'isFollowedUp', followed_up,
    'losses', losses)
  from breakwater.identity) as stored`;

/** The one row of `breakwater.identity`. Each change names the identity that it replaces, so only one replica makes it. */
export class IdentityTable {
  readonly #db: Queryable;

  constructor(db: Queryable) {
    this.#db = db;
  }

  async create(identity: Identity): Promise<void> {
    await this.#db.query(
      `insert into breakwater.identity (identity) values ($1::text::jsonb) on conflict do nothing`,
      [JSON.stringify(identity)],
    );
  }

  async confirm(stored: Identity, identity: Identity): Promise<void> {
    await this.#replace(stored, identity, '', []);
  }

  /** False if another replica was quicker. */
  recordLoss(stored: Identity, identity: Identity, kind: Loss['kind']): Promise<boolean> {
    // A promoted standby still knows the time of the last commit that it received. A server into which a dump was
    // restored may know such a time too, but from a recovery of its own.
    const missingSince = `greatest(seen_at, case when $3 = 'failover' then pg_last_xact_replay_timestamp() end)`;
    const loss = `followed_up = false, losses = losses || jsonb_build_object('count', jsonb_array_length(losses) + 1,
      'kind', $3::text, 'noticedAt', ${epochMs('now()')}, 'missingSince', ${epochMs(missingSince)}),`;
    return this.#replace(stored, identity, loss, [kind]);
  }

  async markFollowedUp({ count }: Loss): Promise<void> {
    await this.#db.query(
      'update breakwater.identity set followed_up = true where jsonb_array_length(losses) = $1',
      [count],
    );
  }

  async #replace(
    stored: Identity,
    identity: Identity,
    changes: string,
    parameters: unknown[],
  ): Promise<boolean> {
    const changed = await this.#db.query(
      `update breakwater.identity set ${changes} identity = $2::text::jsonb, seen_at = now() where identity = $1::text::jsonb returning 1`,
      [JSON.stringify(stored), JSON.stringify(identity), ...parameters],
    );
    return changed.length > 0;
  }
}
