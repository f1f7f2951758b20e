import { decode, encodeLoosely } from '../../storage/stored-value.ts';
import type { ValueSchema } from '../../value-schema.ts';
import type { SentSignal, WaitPeriod } from '../storage/signal-table.ts';
import type { StepEntry } from '../storage/step-entry.ts';
import { type ExecutionContext, Step } from './step.ts';

interface WaitOptions {
  readonly address?: string;
  readonly listensFor?: StepEntry['listensFor'];
  readonly schema?: ValueSchema;
  readonly durationMs: number | undefined;
  /** How many results the body had received when it asked for this wait. */
  readonly deliveriesBefore: number;
}

/** `run.sleep` or `run.waitFor`. It does no work of its own: `OpenWaits` begins and ends it. */
export class WaitStep extends Step {
  readonly kind: 'sleep' | 'signal';
  readonly options: WaitOptions;

  constructor(context: ExecutionContext, name: string, options: WaitOptions) {
    super(context, 'run', name);
    this.kind = options.address === undefined ? 'sleep' : 'signal';
    this.options = options;
  }

  /** The period in which this wait was open. Undefined if it has not begun. */
  get span(): WaitPeriod | undefined {
    const { entry, isSettled } = this;
    const until = entry && Math.min(entry.dueAt ?? Infinity, isSettled ? entry.updatedAt : Infinity);
    return entry && { since: entry.startedAt, until: until === Infinity ? undefined : until };
  }

  /** The code has no timeout here any more, and would take the stored one for the signal. */
  get hasLostTimeout(): boolean {
    const { entry, kind, options } = this;
    if (!entry || kind !== 'signal' || options.durationMs !== undefined) return false;
    return this.isSettled ? entry.signal === undefined : entry.dueAt !== undefined;
  }

  begin(now: number): void {
    const { address: awaits, listensFor, durationMs } = this.options;
    const dueAt = durationMs === undefined ? undefined : now + durationMs;
    if (!this.entry) this.update({ awaits, listensFor, dueAt, startedAt: now });
  }

  end(signal: SentSignal | undefined): void {
    this.settle({ status: 'done', value: this.#valueOf(signal), signal: signal?.id, actor: signal?.actor });
  }

  /** Says why the value that this wait has received doesn't fit its signal's present schema. */
  problemWithReceived(): string | undefined {
    const { entry, options } = this;
    if (!entry?.signal) return undefined;
    const problemWith = (text: string): string | undefined => options.schema?.problemWithStored(text);
    const problem = problemWith(entry.value!);
    const mayBeEmpty =
      problem !== undefined && options.durationMs !== undefined && decode(entry.value!) === true;
    return mayBeEmpty && [undefined, null].some((empty) => !problemWith(encodeLoosely(empty)))
      ? undefined
      : problem;
  }

  /** With a timeout, null means that timeout to the body. So a signal without a value is delivered as true. */
  isAmbiguous(signalValue: string): boolean {
    return this.options.durationMs !== undefined && (decode(signalValue) ?? null) === null;
  }

  #valueOf(signal: SentSignal | undefined): string {
    if (!signal) return encodeLoosely(this.kind === 'sleep' ? undefined : null);
    return this.isAmbiguous(signal.value) ? encodeLoosely(true) : signal.value;
  }

  protected async advance(): Promise<undefined> {}
}
