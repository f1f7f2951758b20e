import { AsyncResource } from 'node:async_hooks';

export interface BatcherOptions<Group, Member> {
  readonly maxSize: number;
  /** Batches of one group that may run at once. Members gather meanwhile, so load itself sizes the batches. */
  readonly concurrency: number;
  /** Settles every member itself, and never rejects. */
  readonly run: (members: Member[], group: Group) => Promise<void>;
}

interface Line<Member> {
  readonly waiting: Member[];
  running: number;
  scheduled: boolean;
}

/** Gathers what waits together. Nothing waits on a timer, and nothing joins a batch that has started. */
export class Batcher<Group, Member> {
  readonly #options: BatcherOptions<Group, Member>;
  readonly #lines = new Map<Group, Line<Member>>();
  // Shared work must not inherit the context of whoever happened to ask first.
  readonly #ownContext = new AsyncResource('BreakwaterBatch');

  constructor(options: BatcherOptions<Group, Member>) {
    this.#options = options;
  }

  isBusy(group: Group): boolean {
    return this.#lines.has(group);
  }

  add(group: Group, member: Member): void {
    let line = this.#lines.get(group);
    if (!line) this.#lines.set(group, (line = { waiting: [], running: 0, scheduled: false }));
    line.waiting.push(member);
    this.#schedule(group, line);
  }

  #schedule(group: Group, line: Line<Member>): void {
    if (line.scheduled || line.running >= this.#options.concurrency) return;
    line.scheduled = true;
    // After the other sockets that are ready in this turn of the event loop have been read.
    setImmediate(() => void this.#ownContext.runInAsyncScope(() => this.#runNext(group, line)));
  }

  async #runNext(group: Group, line: Line<Member>): Promise<void> {
    const members = line.waiting.splice(0, this.#options.maxSize);
    line.scheduled = false;
    line.running += 1;
    if (line.waiting.length > 0) this.#schedule(group, line);
    await this.#options.run(members, group);
    line.running -= 1;
    if (line.waiting.length > 0) this.#schedule(group, line);
    else if (line.running === 0) this.#lines.delete(group);
  }
}
