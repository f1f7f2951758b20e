import type { ValueOrigin } from '../../../database/watches/watched-value.ts';
import { type Matcher, sameDataAs } from './same-data.ts';

export interface SharedResult {
  readonly data: unknown;
  readonly json: Buffer;
}

/** Null if each subscriber must execute for itself. */
type Outcome = SharedResult | null;

/** One subscriber's execution of an event, whose result the others may take. */
export class SharedExecution {
  /** Executions are numbered in the order in which they start, from 1. */
  readonly number: number;
  readonly #matches: Matcher;
  #outcome: Outcome | undefined;
  #awaited: PromiseWithResolvers<Outcome> | undefined;

  constructor(number: number, origin: ValueOrigin) {
    this.number = number;
    this.#matches = sameDataAs(origin.remake());
  }

  /** Whether a subscriber's event is still as its watch yielded it. */
  isUnchanged(event: unknown): boolean {
    try {
      return this.#matches(event);
    } catch {
      // Only a getter that the subscriber's source has put there can throw.
      return false;
    }
  }

  get isPersonal(): boolean {
    return this.#outcome === null;
  }

  /** Undefined unless the execution has finished, and may be shared. */
  get result(): SharedResult | undefined {
    return this.#outcome ?? undefined;
  }

  get outcome(): Outcome | Promise<Outcome> {
    return this.#outcome === undefined ? (this.#awaited ??= Promise.withResolvers()).promise : this.#outcome;
  }

  /** Only the first call counts. */
  settle(outcome: Outcome): void {
    if (this.#outcome !== undefined) return;
    this.#outcome = outcome;
    this.#awaited?.resolve(outcome);
  }
}

/** The shared executions that have started in this tick of the event loop. See README.md. */
export class SharedExecutions {
  readonly #byRead = new Map<object, Map<string, SharedExecution>>();
  #started = 0;

  /** How many executions have started so far. An event notes this when it arrives. */
  get started(): number {
    return this.#started;
  }

  /** An execution that started before an event arrived may have read older data, so that event doesn't get it. */
  find({ read }: ValueOrigin, audience: string, startedOnArrival: number): SharedExecution | undefined {
    const execution = this.#byRead.get(read)?.get(audience);
    return execution && execution.number > startedOnArrival ? execution : undefined;
  }

  /** Starts an execution, unless the event has changed since its watch yielded it. */
  start(origin: ValueOrigin, audience: string, event: unknown): SharedExecution | undefined {
    const execution = new SharedExecution((this.#started += 1), origin);
    if (!execution.isUnchanged(event)) return undefined;
    if (this.#byRead.size === 0) setImmediate(() => this.#byRead.clear());
    const byAudience = this.#byRead.get(origin.read) ?? new Map<string, SharedExecution>();
    this.#byRead.set(origin.read, byAudience.set(audience, execution));
    return execution;
  }
}
