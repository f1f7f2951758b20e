import { hash, randomUUID } from 'node:crypto';
import { badInput, BreakwaterError } from '../../core/breakwater-error.ts';
import { Heartbeat, LEASE_SQL } from '../background/heartbeat.ts';
import { hasCode } from '../failure.ts';
import type { Host } from '../host.ts';
import { KeyClaim, keyInUse, renewClaims } from './key-claim.ts';
import { KeyedRun } from './keyed-run.ts';

const LIFETIME_SQL = `interval '24 hours'`;
/** Each part reads the rows of those before it. */
const MOST_PARTS = 100;

export interface KeyedRequest {
  readonly caller: string;
  readonly key: string;
  /** Equal for equal requests. */
  readonly fingerprint: string;
  /** Set where a router may have split its client's request into several, which all come with the one key. */
  readonly part?: RequestPart | undefined;
}

export interface RequestPart {
  /** The name of the client's operation. */
  readonly of: string;
  /** The root fields' keys in the answer. */
  readonly fields: readonly string[];
}

interface KnownRequest {
  readonly fingerprint: string;
  readonly part: RequestPart | null;
  readonly answer: string | null;
  readonly expiry: string;
}

export class IdempotencyKeys {
  readonly #host: Host;
  readonly #heartbeat: Heartbeat<KeyClaim>;

  constructor(host: Host) {
    this.#host = host;
    this.#heartbeat = new Heartbeat(host.runtime, (claims) => renewClaims(host.background, claims));
  }

  /**
   * Gives the first answer to this request, or else the right to run it. The parts of a split request are a chain of
   * rows, which every request enters at the first: so none gets past one that has run any of its fields.
   */
  async claim(request: KeyedRequest): Promise<{ answer: string } | KeyedRun> {
    let id = rowId(request.caller, request.key);
    for (let parts = 0; parts < MOST_PARTS; parts++) {
      const claim = await this.#take(id, request);
      if (claim) return this.#start(claim);
      const { fingerprint, answer, expiry } = await this.#answered(id, request);
      if (fingerprint === request.fingerprint) {
        this.#host.runtime.events.emit('idempotency.request', { outcome: 'replayed' });
        return { answer };
      }
      // With the expiry in it, a key that is taken anew starts a new chain.
      id = rowId(id, expiry);
    }
    throw badInput('Idempotency-Key', `can't cover more than ${MOST_PARTS} requests of a router`);
  }

  #start(claim: KeyClaim): KeyedRun {
    const outcome = Object.keys(claim.earlier).length > 0 ? 'takenOver' : 'first';
    this.#host.runtime.events.emit('idempotency.request', { outcome });
    return new KeyedRun(this.#host, claim, this.#heartbeat.hold(claim));
  }

  /** Takes a key that is new, has expired, or was left unanswered by the same request. */
  async #take(id: string, { fingerprint, part }: KeyedRequest): Promise<KeyClaim | undefined> {
    const lease = randomUUID();
    try {
      const [row] = await this.#host.db.query<{ journal: KeyClaim['earlier'] }>(
        `insert into breakwater.idempotency_key as known (id, fingerprint, lease, part, leased_until, expires_at)
         values ($1, $2, $3, $4::text::jsonb, now() + ${LEASE_SQL}, now() + ${LIFETIME_SQL})
         on conflict (id) do update
         set fingerprint = $2, lease = $3, part = excluded.part, answer = null,
           leased_until = excluded.leased_until, expires_at = excluded.expires_at,
           journal = case when known.expires_at > now() then known.journal else '{}' end
         where known.expires_at <= now()
           or (known.fingerprint = $2 and known.answer is null and known.leased_until <= now())
         returning journal`,
        [id, fingerprint, lease, part ? JSON.stringify(part) : null],
      );
      return row && new KeyClaim(id, lease, row.journal);
    } catch (cause) {
      if (!hasCode(cause, 'OUTCOME_UNKNOWN')) throw cause;
      // Only the claim is in doubt. None of the request has run.
      const message = 'The database is not available; nothing was changed.';
      throw new BreakwaterError('DATABASE_BUSY', message, { cause, retryAfterMs: 1_000 });
    }
  }

  /** This request or another part of it. Without an answer its row may yet be deleted, which would break the chain. */
  async #answered(id: string, request: KeyedRequest): Promise<KnownRequest & { answer: string }> {
    const { db, runtime } = this.#host;
    const [known] = await db.query<KnownRequest>(
      `select fingerprint, part, answer, extract(epoch from expires_at)::text as expiry
       from breakwater.idempotency_key where id = $1`,
      [id],
    );
    if (known && known.fingerprint !== request.fingerprint && !areSiblings(known.part, request.part)) {
      runtime.events.emit('idempotency.request', { outcome: 'reused' });
      const message = 'This Idempotency-Key was used for another request. Use a new key for each action.';
      throw new BreakwaterError('IDEMPOTENCY_KEY_REUSED', message);
    }
    if (known?.answer) return { ...known, answer: known.answer };
    runtime.events.emit('idempotency.request', { outcome: 'inUse' });
    throw keyInUse();
  }
}

function rowId(...names: string[]): string {
  return hash('sha256', JSON.stringify(names), 'base64url');
}

function areSiblings(known: RequestPart | null, part: RequestPart | undefined): boolean {
  if (!known || !part) return false;
  return known.of === part.of && !part.fields.some((field) => known.fields.includes(field));
}
