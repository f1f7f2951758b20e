import type { CancelTimer } from '../../core/clock.ts';
import type { Runtime } from '../../core/runtime.ts';
import { inBackground } from './in-background.ts';

/**
 * A slot rests this long after its work was blocked by an outage. However much is waiting, an outage then costs
 * each slot one try a second, and when it ends the whole backlog is due and drains at full speed.
 */
const REST_MS = 1_000;

export interface Work<Item> {
  readonly name: string;
  readonly concurrency: number;
  /** Claims up to `limit` items that are due. */
  take(limit: number): Promise<Item[]>;
  run(item: Item): Promise<'blocked' | undefined>;
}

/** Keeps a number of slots busy for as long as there is work, then sleeps until it is woken. */
export class Worker<Item> {
  readonly #runtime: Runtime;
  readonly #work: Work<Item>;
  readonly #running = new Set<Promise<void>>();
  readonly #rests = new Set<CancelTimer>();
  #alarm: { at: number; cancel: CancelTimer } | undefined;
  #taking: Promise<void> | undefined;
  #started = false;
  #mayHaveWork = false;

  constructor(runtime: Runtime, work: Work<Item>) {
    this.#runtime = runtime;
    this.#work = work;
  }

  start(): void {
    this.#started = true;
  }

  wake(): void {
    this.#mayHaveWork = true;
    this.#fill();
  }

  /** Only the earliest alarm is kept: polling finds the rest. */
  wakeAfter(ms: number): void {
    const { clock } = this.#runtime;
    const at = clock.now() + ms;
    if (!this.#started || (this.#alarm && this.#alarm.at <= at)) return;
    this.#alarm?.cancel();
    const cancel = clock.after(ms + 1, () => {
      this.#alarm = undefined;
      this.wake();
    });
    this.#alarm = { at, cancel };
  }

  async stop(): Promise<void> {
    this.#started = false;
    this.#alarm?.cancel();
    for (const cancel of this.#rests) cancel();
    await this.#taking;
    await Promise.all(this.#running);
  }

  get #free(): number {
    return this.#work.concurrency - this.#running.size - this.#rests.size;
  }

  #fill(): void {
    if (!this.#started || !this.#mayHaveWork || this.#taking || this.#free <= 0) return;
    this.#taking = inBackground(this.#runtime, this.#work.name, () => this.#take()).then(() => {
      this.#taking = undefined;
      this.#fill();
    });
  }

  async #take(): Promise<void> {
    // Slots that come free together are filled by one query.
    await new Promise(setImmediate);
    const limit = this.#free;
    this.#mayHaveWork = false;
    const items = await this.#work.take(limit);
    this.#mayHaveWork ||= items.length === limit;
    for (const item of items) this.#run(item);
  }

  #run(item: Item): void {
    let blocked = false;
    const running = inBackground(this.#runtime, this.#work.name, async () => {
      blocked = (await this.#work.run(item)) === 'blocked';
    }).then(() => {
      this.#running.delete(running);
      if (blocked && this.#started) this.#rest();
      this.#fill();
    });
    this.#running.add(running);
  }

  #rest(): void {
    const cancel = this.#runtime.clock.after(REST_MS, () => {
      this.#rests.delete(cancel);
      this.#fill();
    });
    this.#rests.add(cancel);
  }
}
