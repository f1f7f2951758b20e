import type { CancelTimer } from '../../../core/clock.ts';
import type { EngineContext } from '../../engine-context.ts';
import { inBackground } from '../../background/in-background.ts';
import { type QueueHead, SCHEDULED_AT } from './lanes.ts';
import { readyDueRuns } from './wake-runs.ts';

/** A later time needs no timer, as a poll reports it again before it comes. */
const LONGEST_TIMER_MS = 800;
/** Runs that come due within this time of each other are made ready by one statement. */
const SHORTEST_TIMER_MS = 5;

/** SQL for the milliseconds until the next run is due. Null if none is scheduled. */
export const NEXT_DUE_MS = `(select extract(epoch from ${SCHEDULED_AT} - clock_timestamp())::float8 * 1000
  from breakwater.run where ${SCHEDULED_AT} is not null order by ${SCHEDULED_AT} limit 1)`;

/** Makes runs ready at their due times, with one timer for the earliest. Every replica does so, for all runs. */
export class Scheduler {
  readonly #engine: EngineContext;
  readonly #onReady: (head: QueueHead) => void;
  #timer: { readonly at: number; readonly cancel: CancelTimer } | undefined;
  #running: Promise<void> = Promise.resolve();
  #started = false;

  constructor(engine: EngineContext, onReady: (head: QueueHead) => void) {
    this.#engine = engine;
    this.#onReady = onReady;
  }

  start(): void {
    this.#started = true;
  }

  stop(): Promise<void> {
    this.#started = false;
    this.#timer?.cancel();
    return this.#running;
  }

  /** Sets the timer for a run that is due in `ms`, unless it is already set for an earlier time. */
  expect(ms: number): void {
    const { runtime } = this.#engine;
    const waitMs = Math.max(ms + 1, SHORTEST_TIMER_MS);
    const at = runtime.clock.now() + waitMs;
    if (!this.#started || ms > LONGEST_TIMER_MS || (this.#timer && this.#timer.at <= at)) return;
    this.#timer?.cancel();
    const cancel = runtime.clock.after(waitMs, () => {
      this.#running = this.#running.then(() => inBackground(runtime, 'scheduling', () => this.#tick()));
    });
    this.#timer = { at, cancel };
  }

  async runOnce(): Promise<number> {
    const heads = await readyDueRuns(this.#engine.background);
    for (const head of heads) this.#onReady(head);
    return heads.length;
  }

  async #tick(): Promise<void> {
    // Until here the timer counts as set, so that ticks can't pile up behind a slow database.
    this.#timer = undefined;
    await this.runOnce();
    const [next] = await this.#engine.background.query<{ ms: number | null }>(`select ${NEXT_DUE_MS} as ms`);
    this.expect(next!.ms ?? Infinity);
  }
}
