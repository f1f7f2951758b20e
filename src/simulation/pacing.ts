import type { LoopOutlook } from './long-loops.ts';
import type { StoredRun } from './stored-run.ts';

/** A run that has woken this often is woken ever later, so that a short period can't take for ever. */
const PUNCTUAL_WAKE_UPS = 50;
const FEW_PUNCTUAL_WAKE_UPS = 12;
const LONGEST_LAG_MS = 86_400_000;
/** A run that is still going on after this many wake-ups is taken never to end, unless its loop is known to. */
const MOST_WAKE_UPS = 400;
/** A run that may be left waiting gets only this many, and so does any run if short cuts are taken. */
const FEW_WAKE_UPS = 30;
/** A workflow's loop is looked at after this many wake-ups. */
const FIRST_LOOK_AHEAD = 8;
/** This ends a chain of runs in which each starts the next. */
const MOST_RUNS = 1_000;
const FEW_RUNS = 100;
const LONGEST_RETRYING_MS = 7 * 86_400_000;
const TICK_SPACING = 8;
/** As a short cut, retries and ticks that have gone on for this long are spaced further still. */
const STRETCH_AFTER_MS = 30_000;
const STRETCH = 8;

export interface PacingOptions {
  readonly isAllowed: (run: StoredRun) => boolean;
  /** Is asked when a short cut would make a difference. It is taken if the answer is true. */
  readonly takeShortCut: () => boolean;
}

/**
 * Says when each run is woken, in the time since an action or a fault last changed anything. Retries and schedules' ticks
 * come ever further apart, as they would with busy workers. Otherwise a simulated day would take as many as a real one.
 */
export class Pacing {
  readonly since: number;
  readonly #options: PacingOptions;
  readonly #woken = new Map<
    string,
    { count: number; readonly firstAt: number; retryingSince: number | undefined }
  >();
  /** By run, whether its loop ends, and the wake-up at which to look again. */
  readonly #loops = new Map<string, { readonly ends: boolean; readonly nextLook: number }>();
  /** How often a poll has woken a run for the first time. */
  #newRuns = 0;

  constructor(since: number, options: PacingOptions) {
    this.since = since;
    this.#options = options;
  }

  /** Infinity for a run that nothing will wake, or that has used up its wake-ups. */
  dueAt(run: StoredRun): number {
    const { updatedAt, wakesAt, retriesAt } = run;
    const after = (time: number | null, lagMs: number): number =>
      time === null ? Infinity : Math.ceil(Math.max(time + 1, updatedAt + lagMs));
    if (run.kind === 'schedule')
      return after(wakesAt, TICK_SPACING * this.#stretched(updatedAt - this.since));
    // A lease is either renewed by a replica that is at work, or was a crashed replica's.
    if (run.isLeased) return after(wakesAt, 0);

    const { count = 0, firstAt = updatedAt, retryingSince = updatedAt } = this.#woken.get(run.id) ?? {};
    const ends = this.#loops.get(run.id)?.ends === true;
    if ((count >= MOST_WAKE_UPS && !ends) || (count === 0 && this.#newRuns >= MOST_RUNS)) return Infinity;
    if (count >= FEW_WAKE_UPS || (count === 0 && this.#newRuns >= FEW_RUNS)) {
      // A run that keeps failing has had days for its retries by then.
      const keepsFailing = run.problem !== null && updatedAt - retryingSince > LONGEST_RETRYING_MS;
      if (keepsFailing || this.#options.isAllowed(run) || this.#options.takeShortCut()) return Infinity;
    }
    const lagMs = (updatedAt - firstAt) * this.#lagFactor(count, ends);
    return Math.min(
      after(wakesAt, Math.min(lagMs, LONGEST_LAG_MS)),
      after(retriesAt, Math.min(this.#stretched(updatedAt - retryingSince), LONGEST_LAG_MS)),
    );
  }

  /** Whether it is time to look ahead in this run's loop. */
  needsLook(run: StoredRun): boolean {
    const isWaiting = run.status === 'pending' && !run.isLeased && !run.isReady && run.retriesAt === null;
    const nextLook = this.#loops.get(run.id)?.nextLook ?? FIRST_LOOK_AHEAD;
    return run.kind === 'workflow' && isWaiting && (this.#woken.get(run.id)?.count ?? 0) >= nextLook;
  }

  /** A look costs as much as many wake-ups, so it is repeated ever later unless there is more to skip. */
  noteLook({ id }: StoredRun, found: LoopOutlook): void {
    const { count } = this.#woken.get(id)!;
    this.#loops.set(id, { ends: found !== 'unknown', nextLook: found === 'goes on' ? count + 1 : 2 * count });
  }

  #stretched(ms: number): number {
    return ms > STRETCH_AFTER_MS && this.#options.takeShortCut() ? STRETCH * ms : ms;
  }

  #lagFactor(wakeUps: number, ends: boolean): number {
    if (wakeUps >= FEW_PUNCTUAL_WAKE_UPS && this.#options.takeShortCut()) return 1;
    // A loop that counts its rounds would only end later, perhaps by years.
    return wakeUps >= PUNCTUAL_WAKE_UPS && !ends ? 1 / 4 : 0;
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
