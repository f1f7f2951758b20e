import { randomUUID } from 'node:crypto';
import { stringify as uuidOf } from 'uuid';
import type { Runtime } from '../../core/runtime.ts';
import { Batcher } from '../../database/batcher.ts';
import { DatabaseBusy } from '../../database/connections/failures.ts';
import { isolateFailures, type Waiter } from '../../database/isolate-failures.ts';
import { allWaiters, type Limiter } from '../../resilience/limiter.ts';
import { digest } from '../storage/digest.ts';
import { hasCode } from '../failure.ts';
import type { Queryable } from '../storage/sql.ts';
import { type Run, RUN_COLUMNS, type RunFacts } from '../runs/run.ts';
import { LEASE_INTERVAL } from '../runs/journal/lease.ts';
import { expireKeys, IS_KEY_EXPIRED } from './key-expiry.ts';

export interface RequestPart {
  /** The name of the client's operation. */
  readonly of: string;
  /** The response keys of this part's root fields. */
  readonly fields: readonly string[];
}

export interface KeyClaim {
  readonly id: string;
  readonly name: string;
  readonly tenant: string;
  readonly fingerprint: string;
  readonly facts: {
    readonly part: RequestPart | undefined;
    readonly callerFields: string | undefined;
  } & RunFacts;
}

export interface StoredRequest {
  readonly fingerprint: string;
  readonly part: RequestPart | null;
  readonly response: string | null;
  /** The name of the next row in a split request's chain is derived from this. */
  readonly link: string;
  readonly callerFields: string | null;
  readonly isExpired: boolean;
  /** The request will never run again, even if it has no response or that was erased. */
  readonly isAbandoned: boolean;
}

interface QueuedClaim extends Waiter {
  readonly claim: KeyClaim;
  resolve(taken: { run: Run; lease: string } | undefined): void;
}

export function keyName(...parts: string[]): string {
  return digest(JSON.stringify(parts));
}

/** Turns a key's name into a UUID of version 8. Stored keys are found by it, so it must never change. */
export function runIdOfKey(name: string): string {
  const bytes = Buffer.from(name, 'base64url').subarray(0, 16);
  bytes[6] = (bytes[6]! & 0x0f) | 0x80;
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  return uuidOf(bytes);
}

/** Stores each keyed request as a run, whose input is the request's fingerprint and whose result is its response. */
export class KeyTable {
  readonly #db: Queryable;
  readonly #batcher: Batcher<undefined, QueuedClaim>;
  readonly #waiters: Limiter;

  constructor(runtime: Runtime, db: Queryable) {
    this.#waiters = allWaiters(runtime).child();
    this.#db = db;
    this.#batcher = new Batcher({
      clock: runtime.clock,
      maxSize: 500,
      run: (claims) => isolateFailures(claims, (some) => this.#takeAll(some)),
    });
  }

  /**
   * Leases a key that is new, or that the same request has left without a response. Returns undefined for any other.
   */
  take(claim: KeyClaim): Promise<{ run: Run; lease: string } | undefined> {
    return new Promise((resolve, reject) =>
      this.#batcher.add(undefined, { claim, resolve, reject }, { waiters: this.#waiters }),
    );
  }

  async find(id: string): Promise<StoredRequest | undefined> {
    const [known] = await this.#db.query<StoredRequest>(
      `select input as fingerprint, facts->'part' as part, result as response, coalesce(facts->>'link', input) as link,
         facts->>'callerFields' as "callerFields", ${IS_KEY_EXPIRED} as "isExpired", parked or status <> 'pending' as "isAbandoned"
       from breakwater.run where id = $1`,
      [id],
    );
    return known;
  }

  /** Expires a key that the clean-up has not reached yet. */
  async expire(id: string): Promise<void> {
    await this.#db.query(expireKeys('and id = $1'), [id]);
  }

  async #takeAll(waiting: readonly QueuedClaim[]): Promise<void> {
    const lease = randomUUID();
    const firstClaims = new Map(waiting.toReversed().map((each) => [each.claim.id, each]));
    const runs = await this.#db
      .query<Run>(
        `insert into breakwater.run as run
           (id, kind, name, version, tenant, input, facts, status, takes, lease, leased_until, created_at, expires_at, ready)
         select id, 'request', name, 1, tenant, fingerprint, facts, 'pending', 1, $2,
           now() + ${LEASE_INTERVAL}, now(), now() + interval '24 hours', false
         from json_to_recordset($1::text::json) as given (id uuid, name text, tenant text, fingerprint text, facts jsonb) order by id
         on conflict (id) do update
         set name = excluded.name, takes = run.takes + 1, lease = excluded.lease, leased_until = excluded.leased_until,
           expires_at = excluded.expires_at
         where (run.lease is null or run.leased_until <= now()) and run.status = 'pending' and not run.parked
           and run.expires_at > now() and run.input = excluded.input
           and (run.facts->'callerFields' <> excluded.facts->'callerFields') is not true
         returning ${RUN_COLUMNS}`,
        [JSON.stringify([...firstClaims.values()].map(({ claim }) => claim)), lease],
      )
      .catch((cause: unknown) => {
        if (!hasCode(cause, 'OUTCOME_UNKNOWN')) throw cause;
        // Only the claim is in doubt. None of the request has run, so the client is told that it can safely retry.
        throw new DatabaseBusy('connection', cause);
      });
    for (const run of runs) firstClaims.get(run.id)!.resolve({ run, lease });
    for (const each of waiting) each.resolve(undefined);
  }
}
