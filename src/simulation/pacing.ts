import type { StoredRun } from './stored-run.ts';

/** A run that has woken this often is woken ever later, so that a short period can't take for ever. */
const PUNCTUAL_WAKE_UPS = 50;
const LONGEST_LAG_MS = 86_400_000;
/** A run that is still going on after this many wake-ups is taken never to end. */
const MOST_WAKE_UPS = 400;
/** A run that is followed only briefly, such as one that may be left waiting, gets this many. */
const FEW_WAKE_UPS = 30;
/** This ends a chain of runs in which each starts the next. */
const MOST_RUNS = 1_000;
const FEW_RUNS = 100;
const LONGEST_RETRYING_MS = 7 * 86_400_000;
const TICK_SPACING = 8;

/**
 * Says when each run is woken, in the time since an action or a fault last changed anything. Retries and schedules' ticks
 * come ever further apart, as they would with busy workers. Otherwise a simulated day would take as many as a real one.
 */
export class Pacing {
  readonly since: number;
  readonly #isBrief: (run: StoredRun) => boolean;
  readonly #woken = new Map<
    string,
    { count: number; readonly firstAt: number; retryingSince: number | undefined }
  >();
  /** How often a poll has woken a run for the first time. */
  #newRuns = 0;

  constructor(since: number, isBrief: (run: StoredRun) => boolean) {
    this.since = since;
    this.#isBrief = isBrief;
  }

  /** Infinity for a run that nothing will wake, or that has used up its wake-ups. */
  dueAt(run: StoredRun): number {
    const { updatedAt, wakesAt, retriesAt } = run;
    const after = (time: number | null, lagMs: number): number =>
      time === null ? Infinity : Math.ceil(Math.max(time + 1, updatedAt + lagMs));
    if (run.kind === 'schedule') return after(wakesAt, TICK_SPACING * (updatedAt - this.since));
    // A lease is either renewed by a replica that is at work, or was a crashed replica's.
    if (run.isLeased) return after(wakesAt, 0);

    const { count = 0, firstAt = updatedAt, retryingSince = updatedAt } = this.#woken.get(run.id) ?? {};
    // A run that keeps failing has had days for its retries by then.
    const isBrief =
      this.#isBrief(run) || (run.problem !== null && updatedAt - retryingSince > LONGEST_RETRYING_MS);
    if (count >= (isBrief ? FEW_WAKE_UPS : MOST_WAKE_UPS)) return Infinity;
    if (count === 0 && this.#newRuns >= (isBrief ? FEW_RUNS : MOST_RUNS)) return Infinity;
    const lagMs = count < PUNCTUAL_WAKE_UPS ? 0 : (updatedAt - firstAt) / 4;
    return Math.min(
      after(wakesAt, Math.min(lagMs, LONGEST_LAG_MS)),
      after(retriesAt, Math.min(updatedAt - retryingSince, LONGEST_LAG_MS)),
    );
  }

  /** A poll wakes every run that is really due, whatever `dueAt` has said. */
  noteWoken(runs: readonly StoredRun[], now: number): void {
    const due = runs.filter(
      ({ wakesAt, retriesAt }) => Math.min(wakesAt ?? Infinity, retriesAt ?? Infinity) <= now,
    );
    if (due.some(({ id }) => !this.#woken.has(id))) this.#newRuns += 1;
    for (const { id, retriesAt, isLeased } of due) {
      const woken = this.#woken.get(id) ?? { count: 0, firstAt: now, retryingSince: undefined };
      if (isLeased) continue;
      woken.count += 1;
      woken.retryingSince = retriesAt === null ? undefined : (woken.retryingSince ?? now);
      this.#woken.set(id, woken);
    }
  }
}
