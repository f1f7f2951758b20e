import { hash, randomUUID } from 'node:crypto';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import { Heartbeat, LEASE_SQL } from '../background/heartbeat.ts';
import { hasCode } from '../failure.ts';
import type { Host } from '../host.ts';
import { KeyClaim, keyInUse, renewClaims } from './key-claim.ts';
import { KeyedRun } from './keyed-run.ts';

const LIFETIME_SQL = `interval '24 hours'`;

export interface KeyedRequest {
  readonly caller: string;
  readonly key: string;
  /** Equal for equal requests. */
  readonly fingerprint: string;
}

export class IdempotencyKeys {
  readonly #host: Host;
  readonly #heartbeat: Heartbeat<KeyClaim>;

  constructor(host: Host) {
    this.#host = host;
    this.#heartbeat = new Heartbeat(host.runtime, (claims) => renewClaims(host.background, claims));
  }

  /** Gives the first answer to this request, or else the right to run it. */
  async claim({
    caller,
    key,
    fingerprint,
  }: KeyedRequest): Promise<{ kind: 'replay'; answer: string } | KeyedRun> {
    const id = hash('sha256', JSON.stringify([caller, key]), 'base64url');
    const claim = await this.#take(id, fingerprint);
    if (!claim) return { kind: 'replay', answer: await this.#firstAnswer(id, fingerprint) };
    const outcome = Object.keys(claim.earlier).length > 0 ? 'takenOver' : 'first';
    this.#host.runtime.events.emit('idempotency.request', { outcome });
    return new KeyedRun(this.#host, claim, this.#heartbeat.hold(claim));
  }

  /** Takes a key that is new, has expired, or was left unanswered by the same request. */
  async #take(id: string, fingerprint: string): Promise<KeyClaim | undefined> {
    const lease = randomUUID();
    try {
      const [row] = await this.#host.db.query<{ journal: KeyClaim['earlier'] }>(
        `insert into breakwater.idempotency_key as known (id, fingerprint, lease, leased_until, expires_at)
         values ($1, $2, $3, now() + ${LEASE_SQL}, now() + ${LIFETIME_SQL})
         on conflict (id) do update
         set fingerprint = $2, lease = $3, leased_until = excluded.leased_until, expires_at = excluded.expires_at,
           answer = null, journal = case when known.expires_at > now() then known.journal else '{}' end
         where known.expires_at <= now()
           or (known.fingerprint = $2 and known.answer is null and known.leased_until <= now())
         returning journal`,
        [id, fingerprint, lease],
      );
      return row && new KeyClaim(id, lease, row.journal);
    } catch (cause) {
      if (!hasCode(cause, 'OUTCOME_UNKNOWN')) throw cause;
      // Only the claim is in doubt. None of the request has run.
      const message = 'The database is not available; nothing was changed.';
      throw new BreakwaterError('DATABASE_BUSY', message, { cause, retryAfterMs: 1_000 });
    }
  }

  async #firstAnswer(id: string, fingerprint: string): Promise<string> {
    const { db, runtime } = this.#host;
    const [known] = await db.query<{ fingerprint: string; answer: string | null }>(
      'select fingerprint, answer from breakwater.idempotency_key where id = $1',
      [id],
    );
    if (known && known.fingerprint !== fingerprint) {
      runtime.events.emit('idempotency.request', { outcome: 'reused' });
      const message = 'This Idempotency-Key was used for another request. Use a new key for each action.';
      throw new BreakwaterError('IDEMPOTENCY_KEY_REUSED', message);
    }
    runtime.events.emit('idempotency.request', { outcome: known?.answer ? 'replayed' : 'inUse' });
    if (!known?.answer) throw keyInUse();
    return known.answer;
  }
}
