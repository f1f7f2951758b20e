import type { CancelTimer, Clock } from '../../core/clock.ts';
import { ConnectionLost, sqlState } from './failures.ts';

/** Time is counted in these, so that a pause of our own process is not taken for the server's. */
const TICK_MS = 250;
const TICKS_BETWEEN_PROBES = 4;

/**
 * Tells a server that has gone silent from statements that are slow. While no connection hears anything, it asks over
 * a new one. If that gets no answer either, all who wait are failed, and so are newcomers until the server is heard again.
 */
export class LivenessProbe {
  readonly #clock: Clock;
  readonly #probe: () => Promise<unknown>;
  readonly #patienceTicks: number;
  readonly #expecting = new Set<{ giveUp: ((error: Error) => void) | undefined }>();
  #quietTicks = 0;
  #silences = 0;
  #stopTimer: CancelTimer | undefined;
  #closed = false;

  constructor(clock: Clock, patienceMs: number, probe: () => Promise<unknown>) {
    this.#clock = clock;
    this.#patienceTicks = Math.ceil(patienceMs / TICK_MS);
    this.#probe = probe;
  }

  get isSilent(): boolean {
    return this.#quietTicks >= this.#patienceTicks;
  }

  /** A connection from before the last one may be dead without knowing it. */
  get silences(): number {
    return this.#silences;
  }

  /** For something that was sent. The function that it returns takes how that ended. */
  expect(giveUp?: (error: Error) => void): (failure?: unknown) => void {
    const expectation = { giveUp };
    this.#expecting.add(expectation);
    if (!this.#closed) this.#stopTimer ??= this.#clock.after(TICK_MS, this.#tick);
    return (failure) => {
      this.#expecting.delete(expectation);
      // A set's outgrown tables can outlive many collections, and would keep the pipeline's rows alive.
      expectation.giveUp = undefined;
      this.#hear(failure);
    };
  }

  close(): void {
    this.#closed = true;
    this.#stopTimer?.();
  }

  /** The server's refusal is an answer too. */
  readonly #hear = (failure?: unknown): void => {
    if (failure === undefined || sqlState(failure)) this.#quietTicks = 0;
  };

  readonly #tick = (): void => {
    if (this.#expecting.size === 0 && !this.isSilent) {
      this.#stopTimer = undefined;
      return this.#hear();
    }
    this.#stopTimer = this.#clock.after(TICK_MS, this.#tick);
    // A connection that is being made is as good as a probe.
    const mayBeSlow = this.isSilent || [...this.#expecting].some(({ giveUp }) => giveUp);
    if (++this.#quietTicks % TICKS_BETWEEN_PROBES === 0 && mayBeSlow)
      this.#probe().then(() => this.#hear(), this.#hear);
    if (this.#quietTicks !== this.#patienceTicks) return;
    this.#silences += 1;
    const silence = new ConnectionLost(new Error('The server stopped answering.'));
    for (const { giveUp } of this.#expecting) giveUp?.(silence);
  };
}
