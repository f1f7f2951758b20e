import { encodeLoosely } from '../storage/stored-value.ts';
import { findSignals, type SentSignal, type Span } from './signal-table.ts';
import { type Stage, Step } from './step.ts';
import type { StepEntry } from './step-entry.ts';

interface WaitOptions {
  readonly address?: string;
  readonly listensFor?: StepEntry['listensFor'];
  readonly durationMs: number | undefined;
  /** How many results the body had been given when it asked. */
  readonly round: number;
}

const NOTHING = [encodeLoosely(null), encodeLoosely(undefined)];

/** A sleep, or a wait for a signal. `Waits` ends them. */
export class Wait extends Step {
  readonly kind: 'sleep' | 'signal';
  readonly options: WaitOptions;

  constructor(stage: Stage, name: string, options: WaitOptions) {
    super(stage, 'run', name);
    this.kind = options.address === undefined ? 'sleep' : 'signal';
    this.options = options;
  }

  /** When it was listening, if it has begun. */
  get span(): Span | undefined {
    const { entry, isSettled } = this;
    const until = entry && Math.min(entry.dueAt ?? Infinity, isSettled ? entry.updatedAt : Infinity);
    return entry && { since: entry.startedAt, until: until === Infinity ? undefined : until };
  }

  begin(now: number): void {
    const { address: awaits, listensFor, durationMs } = this.options;
    const dueAt = durationMs === undefined ? undefined : now + durationMs;
    if (!this.entry) this.update({ awaits, listensFor, dueAt, startedAt: now });
  }

  end(signal: SentSignal | undefined): void {
    this.settle({ status: 'done', value: this.#valueOf(signal), signal: signal?.id });
  }

  #valueOf(signal: SentSignal | undefined): string {
    if (!signal) return encodeLoosely(this.kind === 'sleep' ? undefined : null);
    // The function would take it for the timeout.
    const isAmbiguous = this.options.durationMs !== undefined && NOTHING.includes(signal.value);
    return isAmbiguous ? encodeLoosely(true) : signal.value;
  }

  protected async advance(): Promise<undefined> {}
}

/** The open waits of one execution. They end in the order in which their times and signals came, however late we look. */
export class Waits {
  readonly #stage: Stage;
  readonly #open = new Set<Wait>();
  /** Also those that have ended. */
  readonly #byAddress = new Map<string, Wait[]>();
  #seenWakeups = -1;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  get first(): Wait | undefined {
    return this.#open.values().next().value;
  }

  get dueAt(): number {
    return [...this.#open].reduce(
      (earliest, { entry }) => Math.min(earliest, entry?.dueAt ?? Infinity),
      Infinity,
    );
  }

  mustLook(now: number): boolean {
    return this.#stage.journal.wakeups > this.#seenWakeups || this.dueAt <= now;
  }

  add(wait: Wait): void {
    const { address } = wait.options;
    if (address && !this.#byAddress.get(address)?.push(wait)) this.#byAddress.set(address, [wait]);
    if (wait.isSettled) return;
    this.#open.add(wait);
    this.#seenWakeups = -1;
  }

  /** Begins the new ones, and ends those whose time or signal has come. */
  async look(): Promise<void> {
    const { journal, engine } = this.#stage;
    this.#seenWakeups = journal.wakeups;
    const [now, open] = [engine.time.now(), [...this.#open]];
    for (const wait of open) wait.begin(now);
    const signals = await this.#signalsFor(open.filter(({ kind }) => kind === 'signal'));
    const ends = open.flatMap((wait) => {
      const [signal, { startedAt, dueAt = Infinity }] = [signals.get(wait), wait.entry!];
      if (signal) return { wait, signal, at: Math.max(signal.sentAt, startedAt) };
      return dueAt <= now ? { wait, signal, at: dueAt } : [];
    });
    for (const { wait, signal } of ends.sort((a, b) => a.at - b.at)) {
      this.#open.delete(wait);
      wait.end(signal);
    }
  }

  async #signalsFor(waits: readonly Wait[]): Promise<Map<Wait, SentSignal>> {
    const { journal, engine, scope } = this.#stage;
    const given = new Map<Wait, SentSignal>();
    if (waits.length === 0) return given;
    await journal.save();
    // The latest wait goes first, as an earlier one that is still open has probably lost a race.
    const byAddress = Map.groupBy(
      waits.toSorted((a, b) => b.options.round - a.options.round),
      ({ options }) => options.address!,
    );
    const listening = [...byAddress].map(([address, own]) => ({
      address,
      count: own.length,
      spans: this.#byAddress.get(address)!.flatMap(({ span }) => span ?? []),
    }));
    const had = [...journal.entries.values()].flatMap(({ signal }) => signal ?? []);
    const db = scope.background ? engine.background : engine.foreground;
    for (const signal of await findSignals(db, listening, journal.run, had)) {
      const isFor = (wait: Wait): boolean =>
        !given.has(wait) && signal.sentAt <= (wait.entry!.dueAt ?? Infinity);
      const wait = byAddress.get(signal.address)!.find(isFor);
      if (wait) given.set(wait, signal);
    }
    return given;
  }
}
