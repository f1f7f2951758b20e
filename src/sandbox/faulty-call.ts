import type { ServerResponse } from 'node:http';
import { systemClock } from '../core/clock.ts';
import type { CallFault } from './fault.ts';
import type { StandInAnswer } from './stand-in.ts';

/** One request under a fault, from its arrival until its work is done or abandoned. */
export class FaultyCall {
  readonly #response: ServerResponse;
  readonly #work: () => Promise<StandInAnswer>;
  readonly #released = Promise.withResolvers<void>();
  readonly #callerLeft: Promise<void>;

  constructor(response: ServerResponse, work: () => Promise<StandInAnswer>) {
    this.#response = response;
    this.#work = work;
    this.#callerLeft = new Promise((resolve) => response.once('close', resolve));
  }

  /** Gives the answer to send, or undefined when the connection is to be dropped. */
  async applyFault(fault: CallFault): Promise<StandInAnswer | undefined> {
    const released = this.#released.promise;
    const done = fault.kind !== 'late' && fault.when === 'after' ? await this.#work() : undefined;
    switch (fault.kind) {
      case 'status':
        return { status: fault.status, headers: fault.headers, body: { error: 'A fault in the sandbox.' } };
      case 'drop':
        return undefined;
      case 'slow':
        await this.#pause(fault.ms);
        return done ?? this.#work();
      case 'hang':
        await Promise.race([released, this.#callerLeft]);
        return this.#response.destroyed ? undefined : (done ?? this.#work());
      case 'late':
        await Promise.race([released, this.#callerLeft]);
        await (fault.ms === undefined ? released : this.#pause(fault.ms));
        return this.#work();
    }
  }

  /** Ends the call's present wait, and skips any later one. */
  release(): void {
    this.#released.resolve();
  }

  async #pause(ms: number): Promise<void> {
    const cancelTimer = systemClock.after(ms, () => this.release());
    await this.#released.promise;
    cancelTimer();
  }
}
