import type { BreakerState, Denial } from '../../core/events/upstream-events.ts';
import { duration } from '../wording.ts';

const ATTEMPTS_KEPT = 100;
const REMEMBERED_MS = 60_000;
/** This many failures in a row count as an outage. The next answer ends it. */
export const OUTAGE_FAILURES = 3;
const SLOW_MS = 2_000;
const SLOW_WEIGHT = 0.1;

export interface Incident {
  readonly at: number;
  readonly problem: string;
}

/** What this replica has observed of one provider. Times are on the runtime's clock, and -Infinity means never. */
export class ProviderRecord {
  failuresInRow = 0;
  answersInRow = 0;
  lastAnswerAt = -Infinity;
  /** The fraction of its answers that were slow, as an exponential moving average. */
  slowShare = 0;
  /** When its last outage ended. */
  recoveredAt = -Infinity;
  /** When the gateway's bulkhead or rate limit last rejected a call. */
  lastBusyAt = -Infinity;
  /** When the upstream's waiter limit last rejected a call. All providers of the upstream share this object. */
  readonly lastWaiterRejection: { readonly at: number };
  /**
   * The attempts in a row that were cancelled before an answer, for example by a quicker hedge: how many, and the times
   * of the first and the last.
   */
  unanswered: { readonly count: number; readonly since: number; readonly at: number } | undefined;
  lastFailure: (Incident & { readonly denial: Denial | undefined }) | undefined;
  lastSlow: Incident | undefined;
  readonly #times = new Float64Array(ATTEMPTS_KEPT).fill(-Infinity);
  readonly #failed = new Uint8Array(ATTEMPTS_KEPT);
  /** For each operation whose latest answers were 403s: how many in a row, and when the last came. */
  readonly #forbidden = new Map<string, { readonly count: number; readonly at: number }>();
  #attempts = 0;
  #tripped = false;

  constructor(lastWaiterRejection: { readonly at: number }) {
    this.lastWaiterRejection = lastWaiterRejection;
  }

  /** Records an attempt that ended. `problem` is set if it failed. */
  attempted(at: number, durationMs: number, problem: string | undefined, denial: Denial | undefined): void {
    const slot = this.#attempts++ % ATTEMPTS_KEPT;
    this.unanswered = undefined;
    this.#times[slot] = at;
    this.#failed[slot] = Number(problem !== undefined);
    if (problem !== undefined) {
      this.failuresInRow += 1;
      this.answersInRow = 0;
      this.lastFailure = { at, problem, denial };
      return;
    }
    if (this.failuresInRow >= OUTAGE_FAILURES) this.recoveredAt = at;
    if (durationMs > SLOW_MS) this.lastSlow = { at, problem: `an answer took ${duration(durationMs)}` };
    this.slowShare += (Number(durationMs > SLOW_MS) - this.slowShare) * SLOW_WEIGHT;
    this.failuresInRow = 0;
    this.answersInRow += 1;
    this.lastAnswerAt = at;
  }

  /** Tracks 403s for each operation apart, because a key that may read but not write gets good answers in between. */
  answered(at: number, operation: string, denial: Denial | undefined): void {
    if (denial !== 'forbidden') return void this.#forbidden.delete(operation);
    this.#forbidden.set(operation, { count: (this.#forbidden.get(operation)?.count ?? 0) + 1, at });
  }

  /**
   * Finds an operation that got several 403s in a row. They are ignored once the provider has answered other calls for
   * a minute.
   */
  forbiddenRun(): Incident | undefined {
    for (const [operation, { count, at }] of this.#forbidden) {
      if (count >= OUTAGE_FAILURES && this.lastAnswerAt - at < REMEMBERED_MS)
        return { at, problem: `the last ${count} calls of ${operation} were forbidden (403)` };
    }
    return undefined;
  }

  /** Records a cancelled attempt. If every caller leaves early, this is the only sign that the provider hangs. */
  abandoned(at: number, durationMs: number): void {
    const { count = 0, since = at } = this.unanswered ?? {};
    this.unanswered = { count: count + 1, since, at };
    if (durationMs <= SLOW_MS) return;
    this.lastSlow = { at, problem: `no answer had come after ${duration(durationMs)}` };
    this.slowShare += (1 - this.slowShare) * SLOW_WEIGHT;
  }

  /** `state` is undefined while the breaker is forced. */
  breakerChanged(at: number, state: BreakerState | undefined): void {
    if (state === 'open') this.answersInRow = 0;
    if (state === 'closed' && this.#tripped) this.recoveredAt = at;
    this.#tripped = state === 'open' || state === 'half-open';
  }

  /**
   * Counts the recent failures among the last hundred attempts, unless their outage has ended. If there was no recent
   * attempt, the last failures still count, because an idle provider has not shown that it recovered.
   */
  failures(now: number, withinMs = REMEMBERED_MS): { readonly count: number; readonly share: number } {
    const isOver = this.recoveredAt >= (this.lastFailure?.at ?? -Infinity);
    let attempts = 0;
    let count = 0;
    for (const [slot, at] of this.#times.entries()) {
      if (isOver || at < now - withinMs) continue;
      attempts += 1;
      count += this.#failed[slot]!;
    }
    return attempts > 0
      ? { count, share: count / attempts }
      : { count: this.failuresInRow, share: Number(this.failuresInRow > 0) };
  }
}
