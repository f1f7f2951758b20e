import { MismatchError, schemaMismatch } from '../../runs/mismatch.ts';
import type { ExecutionContext } from '../steps/step.ts';
import type { WaitStep } from '../steps/wait-step.ts';
import { findSignals, type SentSignal } from '../storage/signal-table.ts';

/**
 * The open sleeps and signal waits of one execution. They end in the order in which their times and signals came,
 * however late the run is resumed, so a delay never changes the winner of a race.
 */
export class OpenWaits {
  readonly #context: ExecutionContext;
  readonly #open = new Set<WaitStep>();
  /** Includes the waits that have ended, because a signal also reaches a run that was waiting when it was sent. */
  readonly #byAddress = new Map<string, WaitStep[]>();
  #seenWakeups = -1;
  #dueAt = Infinity;

  constructor(context: ExecutionContext) {
    this.#context = context;
  }

  get first(): WaitStep | undefined {
    return this.#open.values().next().value;
  }

  get dueAt(): number {
    return this.#dueAt;
  }

  needsPoll(now: number): boolean {
    return this.#open.size > 0 && (this.#context.journal.wakeups > this.#seenWakeups || this.#dueAt <= now);
  }

  add(wait: WaitStep): void {
    const { address } = wait.options;
    if (address) {
      if (!this.#byAddress.has(address)) this.#byAddress.set(address, []);
      this.#byAddress.get(address)!.push(wait);
    }
    if (wait.isSettled) return;
    this.#open.add(wait);
    this.#noteDueAt(wait);
    this.#seenWakeups = -1;
  }

  /** Begins the new waits, and ends those whose time or signal has come. Throws if a signal doesn't fit its schema. */
  async poll(): Promise<void> {
    const { journal, engine } = this.#context;
    this.#seenWakeups = journal.wakeups;
    const now = engine.time.now();
    const open = [...this.#open];
    for (const wait of open) {
      wait.begin(now);
      this.#noteDueAt(wait);
    }
    const signals = await this.#signalsFor(open.filter(({ kind }) => kind === 'signal'));
    const ends = open.flatMap((wait) => {
      const signal = signals.get(wait);
      const { startedAt, dueAt = Infinity } = wait.entry!;
      if (signal) return { wait, signal, at: Math.max(signal.sentAt, startedAt) };
      return dueAt <= now ? { wait, signal, at: dueAt } : [];
    });
    for (const { wait, signal } of ends.sort((a, b) => a.at - b.at)) {
      this.#open.delete(wait);
      wait.end(signal);
    }
    this.#dueAt = Infinity;
    for (const wait of this.#open) this.#noteDueAt(wait);
  }

  #noteDueAt({ entry }: WaitStep): void {
    this.#dueAt = Math.min(this.#dueAt, entry?.dueAt ?? Infinity);
  }

  async #signalsFor(waits: readonly WaitStep[]): Promise<Map<WaitStep, SentSignal>> {
    const { journal, engine, scope } = this.#context;
    const assigned = new Map<WaitStep, SentSignal>();
    if (waits.length === 0) return assigned;
    await journal.save();
    // The latest wait gets a signal first, because an earlier one that is still open has probably lost a race.
    const byAddress = Map.groupBy(
      waits.toSorted((a, b) => b.options.deliveriesBefore - a.options.deliveriesBefore),
      ({ options }) => options.address!,
    );
    const listeners = [...byAddress].map(([address, waitsAtAddress]) => ({
      address,
      count: waitsAtAddress.length,
      spans: this.#byAddress.get(address)!.flatMap(({ span }) => span ?? []),
    }));
    const receivedIds = [...journal.entries.values()].flatMap(({ signal }) => signal ?? []);
    const db = scope.background ? engine.background : engine.foreground;
    for (const signal of await findSignals(db, listeners, journal.run, receivedIds)) {
      const isFor = (wait: WaitStep): boolean =>
        !assigned.has(wait) && signal.sentAt <= (wait.entry!.dueAt ?? Infinity);
      const wait = byAddress.get(signal.address)!.find(isFor);
      if (!wait) continue;
      const mismatch = schemaMismatch(wait.options.schema?.problemWithStored(signal.value), wait.name);
      if (mismatch) throw new MismatchError(mismatch);
      assigned.set(wait, signal);
    }
    return assigned;
  }
}
