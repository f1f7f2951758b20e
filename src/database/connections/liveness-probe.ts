import type { CancelTimer, Clock } from '../../core/clock.ts';
import { ConnectionLost, sqlState } from './failures.ts';

/** Time is counted in ticks of a timer, so that a pause of our own process is not taken for the server's silence. */
const TICK_MS = 250;
const TICKS_BETWEEN_PROBES = 4;

/**
 * Tells a server that has gone silent from statements that are slow. While no connection gets a response, it opens a
 * new one as a probe. If that gets none either, all work in flight fails, and so does new work until the server
 * responds again.
 */
export class LivenessProbe {
  readonly #clock: Clock;
  readonly #probe: () => Promise<unknown>;
  readonly #timeoutTicks: number;
  readonly #expecting = new Set<{ giveUp: ((error: Error) => void) | undefined }>();
  #quietTicks = 0;
  #silences = 0;
  #stopTimer: CancelTimer | undefined;
  #closed = false;

  constructor(clock: Clock, timeoutMs: number, probe: () => Promise<unknown>) {
    this.#clock = clock;
    this.#timeoutTicks = Math.ceil(timeoutMs / TICK_MS);
    this.#probe = probe;
  }

  get isSilent(): boolean {
    return this.#quietTicks >= this.#timeoutTicks;
  }

  /** How often the server has gone silent. A connection from before the last time may be dead without knowing it. */
  get silences(): number {
    return this.#silences;
  }

  /** Notes that a response is expected. Call the returned function when it has come, or with the failure. */
  expect(giveUp?: (error: Error) => void): (failure?: unknown) => void {
    const expectation = { giveUp };
    this.#expecting.add(expectation);
    if (!this.#closed) this.#stopTimer ??= this.#clock.after(TICK_MS, this.#tick);
    return (failure) => {
      this.#expecting.delete(expectation);
      // A Set's discarded hash tables can outlive many collections, and would keep the pipeline's rows alive.
      expectation.giveUp = undefined;
      this.#noteResponse(failure);
    };
  }

  close(): void {
    this.#closed = true;
    this.#stopTimer?.();
  }

  /** An error from the server shows that it is alive too. */
  readonly #noteResponse = (failure?: unknown): void => {
    if (failure === undefined || sqlState(failure)) this.#quietTicks = 0;
  };

  readonly #tick = (): void => {
    if (this.#expecting.size === 0 && !this.isSilent) {
      this.#stopTimer = undefined;
      return this.#noteResponse();
    }
    this.#stopTimer = this.#clock.after(TICK_MS, this.#tick);
    // An expectation without `giveUp` is a connection that is being opened, which is as good as a probe.
    const mayBeSlow = this.isSilent || [...this.#expecting].some(({ giveUp }) => giveUp);
    if (++this.#quietTicks % TICKS_BETWEEN_PROBES === 0 && mayBeSlow)
      this.#probe().then(() => this.#noteResponse(), this.#noteResponse);
    if (this.#quietTicks !== this.#timeoutTicks) return;
    this.#silences += 1;
    const silence = new ConnectionLost(new Error('The server stopped answering.'));
    for (const { giveUp } of this.#expecting) giveUp?.(silence);
  };
}
