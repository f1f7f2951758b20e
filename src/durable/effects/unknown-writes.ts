import { BreakwaterError } from '../../core/breakwater-error.ts';
import { causesOf, hasCode, wasRejectedLocally } from '../failure.ts';

export interface UnknownWrite {
  readonly upstream: string;
  readonly provider: string;
  /**
   * A repeat can settle an `open` write by sending it again with its key. No repeat can settle a `final` one. A write
   * that was `rejectedLocally` is open too, but our own breaker kept this attempt from sending it.
   */
  readonly state: 'open' | 'rejectedLocally' | 'final';
}

/** The writes whose outcomes are unknown in one attempt. They decide whether another attempt is worth making. */
export class UnknownWrites {
  readonly #all: UnknownWrite[] = [];

  add(write: UnknownWrite): void {
    this.#all.push(write);
  }

  get canBeSettled(): boolean {
    return this.#all.some(({ state }) => state !== 'final');
  }

  /** Whether `error` is about a write that no repeat can settle. */
  isFinal(error: unknown): boolean {
    const unknownWrites = this.#causing(error);
    return unknownWrites.length > 0 && unknownWrites.every(({ state }) => state === 'final');
  }

  wasRejectedLocally(error: unknown): boolean {
    return (
      causesOf(error).some(wasRejectedLocally) ||
      this.#causing(error).some(({ state }) => state === 'rejectedLocally')
    );
  }

  /**
   * Names the upstream that `error` is about, with its provider if the write is bound to one. Empty if there is none.
   */
  waitsFor(error: unknown): string {
    const [write] = this.#causing(error);
    const upstream = error instanceof BreakwaterError && error.extensions.upstream;
    return write ? `${write.upstream} ${write.provider}` : ((upstream || '') as string);
  }

  #causing(error: unknown): UnknownWrite[] {
    const unknownAt = causesOf(error).map(
      (each) => hasCode(each, 'OUTCOME_UNKNOWN') && each.extensions.upstream,
    );
    return this.#all.filter(({ upstream }) => unknownAt.includes(upstream));
  }
}
