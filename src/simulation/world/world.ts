import { AsyncLocalStorage, AsyncResource } from 'node:async_hooks';
import type { CancelTimer } from '../../core/clock.ts';
import { seededRandom } from '../../sandbox/seeded-random.ts';

/** Code that reads the clock this often without a pause is waiting for it, so further readings move it on. */
const READINGS_BEFORE_DRIFT = 10_000;
const READINGS_PER_MS = 500;
/** Each step takes a millisecond, so this is also how many later pauses may overtake one. */
const TURN_SPREAD_MS = 4;

/**
 * All code in a world sees its date. The world waits for `tracked` work, and fires its timers. It doesn't watch `untracked`
 * work, such as the embedded database's, whose timers never fire. Work that is `preparing` histories has real timers.
 */
type Mode = 'tracked' | 'untracked' | 'preparing';

interface Context {
  readonly world: World;
  readonly mode: Mode;
  readonly action?: number | undefined;
}

interface Pause {
  readonly kind: string;
  readonly name: string;
  readonly rank: number;
  readonly action: number;
  readonly isReady: (() => boolean) | undefined;
  readonly resume: () => void;
}

interface Timer {
  readonly at: number;
  readonly action: number;
  readonly fire: () => void;
}

/** Work that the world is waiting for will never end. */
export class Hang extends Error {
  constructor() {
    super('The work waits for something that never happens, or it loops for ever.');
  }
}

const contexts = new AsyncLocalStorage<Context>();

/** The world that the calling code runs in. Other code in the process sees the real clock and the real network. */
export function currentWorld(): World | undefined {
  return contexts.getStore()?.world;
}

export function trackingWorld(): World | undefined {
  const context = contexts.getStore();
  return context?.mode === 'tracked' ? context.world : undefined;
}

export function isUntracked(): boolean {
  return contexts.getStore()?.mode === 'untracked';
}

/**
 * The virtual time, randomness and order of one history. Work runs until it pauses or sets a timer. Once all work has
 * done so, `step` lets one piece go on, which the seed chooses.
 */
export class World {
  readonly seed: number;
  /** The action whose work has been resumed last. */
  lastAction = 0;
  hasEnded = false;
  /** Makes the application's code see another time and other random numbers than the engine does. */
  skew: { readonly clock: (now: number) => number; readonly random: (drawn: number) => number } | undefined;
  /** What to do when the history is over. */
  readonly cleanUps = new Set<() => void>();
  readonly #pauses = new Set<Pause>();
  readonly #idleWaiters: { readonly name: string; readonly action: number; readonly resume: () => void }[] =
    [];
  readonly #timers = new Set<Timer>();
  readonly #realWork: (() => Promise<unknown>)[] = [];
  readonly #counts = new Map<string, number>();
  readonly #streams = new Map<string, () => number>();
  #time: number;
  #readings = 0;
  #stepName = '';
  #hasImmediate = false;
  #onActivity: (() => void) | undefined;

  constructor(seed: number, startsAt: number) {
    this.seed = seed;
    this.#time = startsAt;
  }

  get now(): number {
    return this.#time;
  }

  /** The number of the action that has caused the calling code, or 0. Work that many share, such as a batch, counts for the last. */
  get action(): number {
    return contexts.getStore()?.action ?? this.lastAction;
  }

  /** The time, for code that may be waiting for it in a loop. */
  readClock(): number {
    this.#readings += 1;
    if (this.#readings > READINGS_BEFORE_DRIFT && this.#readings % READINGS_PER_MS === 0) this.#time += 1;
    return this.skew ? this.skew.clock(this.now) : this.now;
  }

  /** Each step draws from streams of its own, so that leaving out one step doesn't change the numbers of the others. */
  random(purpose: string): number {
    let stream = this.#streams.get(purpose);
    if (!stream)
      this.#streams.set(purpose, (stream = seededRandom(this.seed, `${this.#stepName} ${purpose}`)));
    return this.skew ? this.skew.random(stream()) : stream();
  }

  /** Counts from 1 how often `name` has come up in this history. */
  count(name: string): number {
    const count = (this.#counts.get(name) ?? 0) + 1;
    this.#counts.set(name, count);
    return count;
  }

  enter<T>(work: () => T, action?: number): T {
    return contexts.run({ world: this, mode: 'tracked', action }, work);
  }

  untracked<T>(work: () => T, mode: Exclude<Mode, 'tracked'> = 'untracked'): T {
    return contexts.run({ world: this, mode }, work);
  }

  /** Waits until the scheduler chooses this work. The name should say what the work is, and not when it comes. */
  pause(name: string, action = this.action, isReady?: () => boolean): Promise<void> {
    const unique = this.#uniqueName(name, action);
    // With an even seed, work takes turns roughly in order, which makes races close. With an odd one, some waits for long.
    const drawn = seededRandom(this.seed, unique)();
    const rank = this.seed % 2 === 0 ? this.now + drawn * TURN_SPREAD_MS : drawn;
    this.#onActivity?.();
    return new Promise((resume) =>
      this.#pauses.add({ kind: name, name: unique, rank, action, isReady, resume }),
    );
  }

  /** Waits until no other work can go on without time passing. */
  idle(action = this.action): Promise<void> {
    this.#onActivity?.();
    return new Promise((resume) =>
      this.#idleWaiters.push({ name: this.#uniqueName('idle', action), action, resume }),
    );
  }

  after(ms: number, callback: () => void): CancelTimer {
    const caller = new AsyncResource('SimulatedTimer');
    const at = this.now + Math.ceil(Math.max(ms, 0) || 0);
    const timer = { at, action: this.action, fire: () => caller.runInAsyncScope(callback) };
    if (at < Infinity) this.#timers.add(timer);
    this.#onActivity?.();
    return () => void this.#timers.delete(timer);
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => void this.after(ms, resolve));
  }

  /** Does work that takes real time. Its result is handed over at a fixed place, however long it took. */
  real<T>(work: () => Promise<T>): Promise<T> {
    this.#readings = 0;
    const result = this.untracked(work);
    const ended = result.catch(() => {});
    this.#onActivity?.();
    return new Promise((resolve) => this.#realWork.push(() => ended.then(() => resolve(result))));
  }

  noteImmediate(): void {
    this.#hasImmediate = true;
  }

  /** Resolves once every piece of work has ended, paused or set a timer. It never waits for an amount of real time. */
  async settle(): Promise<void> {
    for (;;) {
      // Promises and earlier immediates run before this one. So a round in which no immediate was set leaves nothing to run.
      do {
        this.#hasImmediate = false;
        await new Promise((resolve) => setImmediate(resolve));
      } while (this.#hasImmediate);
      const handOver = this.#realWork.shift();
      if (!handOver) return;
      await handOver();
    }
  }

  /** Lets one piece of paused work go on. Returns false if there is none. With `only`, it must have paused under that name. */
  step(only?: string): boolean {
    let chosen: Pause | undefined;
    for (const pause of this.#pauses)
      if (
        pause.rank < (chosen?.rank ?? Infinity) &&
        pause.kind === (only ?? pause.kind) &&
        (pause.isReady?.() ?? true)
      )
        chosen = pause;
    if (chosen) this.#pauses.delete(chosen);
    const next = chosen ?? (only ? undefined : this.#idleWaiters.shift());
    if (!next) return false;
    this.#begin(next.name, next.action, this.now + 1);
    next.resume();
    return true;
  }

  get nextTimerAt(): number {
    return this.#nextTimer?.at ?? Infinity;
  }

  fireNextTimer(): void {
    const timer = this.#nextTimer!;
    this.#timers.delete(timer);
    this.#begin(this.#uniqueName('timer', timer.action), timer.action, timer.at);
    timer.fire();
  }

  moveTo(time: number): void {
    this.#begin(this.#uniqueName('time', 0), 0, time);
  }

  /**
   * Calls `proceed` each time the world has settled, until `work` has ended. `proceed` says whether it started anything.
   * If it hasn't, `work` waits for something that the world can't see, such as an import, or it hangs. This throws a
   * `Hang` if nothing at all then happens for `realWaitMs`.
   */
  async until<T>(
    work: Promise<T>,
    proceed: () => Promise<boolean> | boolean,
    realWaitMs = Infinity,
  ): Promise<T> {
    let hasEnded = false;
    const ended = work.then(
      () => (hasEnded = true),
      () => (hasEnded = true),
    );
    for (;;) {
      await this.settle();
      if (hasEnded) return work;
      const activity = new Promise<void>((resolve) => (this.#onActivity = resolve));
      if (await proceed()) continue;
      let timer: NodeJS.Timeout | undefined;
      const silence = new Promise((_, reject) => {
        if (realWaitMs < Infinity) timer = setTimeout(() => reject(new Hang()), realWaitMs);
      });
      await Promise.race([ended, activity, silence]).finally(() => clearTimeout(timer));
    }
  }

  end(): void {
    this.hasEnded = true;
    for (const cleanUp of this.cleanUps) cleanUp();
    this.cleanUps.clear();
    this.#pauses.clear();
    this.#timers.clear();
  }

  get #nextTimer(): Timer | undefined {
    let next: Timer | undefined;
    for (const timer of this.#timers) if (timer.at < (next?.at ?? Infinity)) next = timer;
    return next;
  }

  #uniqueName(name: string, action: number): string {
    return `${action} ${name} ${this.count(`pause ${action} ${name}`)}`;
  }

  #begin(name: string, action: number, time: number): void {
    this.lastAction = action;
    this.#time = Math.max(this.now, Math.ceil(time));
    this.#readings = 0;
    this.#stepName = name;
    this.#streams.clear();
  }
}
