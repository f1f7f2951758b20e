import type { CancelTimer } from '../../../core/clock.ts';
import { Tally } from '../../../core/collections/tally.ts';
import type { Runtime } from '../../../core/runtime.ts';
import { inBackground } from '../../background/in-background.ts';
import type { QueueHead } from './lanes.ts';
import { type Claim, TenantShares } from './tenant-shares.ts';

/**
 * A retry lane's slot stays unused for this long after an outage has blocked its item. However long the backlog, an
 * outage then costs one try a second for each slot. When it ends, the whole backlog is due and drains at full speed.
 */
const COOL_DOWN_MS = 1_000;

/**
 * An item that has freed its slot keeps its lease until its release is stored. This limits how many such items pile
 * up.
 */
const MAX_AWAITING_RELEASE = 200;

/** A lane takes no further item while its running ones have this many bytes, as each needs several times its size. */
const LANE_BYTES = 32_000_000;

/** Where a worker gets its items, and how it runs them. */
export interface WorkSource<Item> {
  readonly name: string;
  /** How many items run at once, in all lanes together. */
  readonly concurrency: number;
  slotsOf(lane: string): number;
  /** Whether a slot of this lane cools down after a blocked item. */
  coolsDown(lane: string): boolean;
  bytesOf(item: Item): number;
  tenantOf(item: Item): string;
  /**
   * Takes up to each claim's limit of items, and stops at the item that uses up `bytes`. `more` holds the new heads
   * of the tenants that may have further items.
   */
  take(claims: readonly Claim[], bytes: number): Promise<{ items: Item[]; more: QueueHead[] }>;
  /** An item may call `freeSlot` once only its release is left to store, so that the next item starts sooner. */
  run(item: Item, freeSlot: () => void): Promise<'blocked' | undefined>;
}

/** Keeps the slots of one queue's lanes busy for as long as there is work, then sleeps until it is woken. */
export class Worker<Item> {
  readonly #runtime: Runtime;
  readonly #work: WorkSource<Item>;
  readonly #running = new Set<Promise<void>>();
  readonly #slotsInUse = new Tally<string>();
  readonly #bytesInUse = new Tally<string>();
  /**
   * The heads at which there may be work, by lane and then by tenant. Both maps are in round-robin order.
   */
  readonly #heads = new Map<string, Map<string, QueueHead>>();
  readonly #coolDownTimers = new Set<CancelTimer>();
  readonly #shares: TenantShares;
  #taking: Promise<void> | undefined;
  #started = false;

  constructor(runtime: Runtime, work: WorkSource<Item>) {
    this.#runtime = runtime;
    this.#work = work;
    this.#shares = new TenantShares(runtime.clock, work.concurrency);
  }

  /** The query for more work that is under way. */
  get taking(): Promise<void> | undefined {
    return this.#taking;
  }

  start(): void {
    this.#started = true;
  }

  wake(head: QueueHead): void {
    if (!this.#started) return;
    const { lane, tenant, dueAt } = head;
    const heads = this.#heads.get(lane) ?? new Map<string, QueueHead>();
    if (dueAt < (heads.get(tenant)?.dueAt ?? Infinity)) heads.set(tenant, head);
    this.#heads.set(lane, heads);
    this.#fillSlots();
  }

  async stop(): Promise<void> {
    this.#started = false;
    for (const cancel of this.#coolDownTimers) cancel();
    await this.#taking;
    await Promise.all(this.#running);
  }

  #freeSlotsIn(lane: string): number {
    const { concurrency } = this.#work;
    return Math.min(
      concurrency - this.#shares.inUse,
      concurrency + MAX_AWAITING_RELEASE - this.#running.size,
      this.#work.slotsOf(lane) - this.#slotsInUse.of(lane),
    );
  }

  #bytesFreeIn(lane: string): number {
    return LANE_BYTES - this.#bytesInUse.of(lane);
  }

  #fillSlots(): void {
    if (!this.#started || this.#taking) return;
    const lane = this.#nextLane();
    if (lane === undefined) return;
    this.#taking = inBackground(this.#runtime, this.#work.name, () => this.#take(lane)).then(() => {
      this.#taking = undefined;
      this.#fillSlots();
    });
  }

  /** Among the lanes with room, the first whose next tenant is using the fewest slots. */
  #nextLane(): string | undefined {
    let next: string | undefined;
    let fewest = Infinity;
    for (const [lane, heads] of this.#heads) {
      if (this.#freeSlotsIn(lane) <= 0 || this.#bytesFreeIn(lane) <= 0) continue;
      const inUse = this.#shares.fewestInUse(heads.values());
      if (inUse < fewest) [next, fewest] = [lane, inUse];
    }
    return next;
  }

  async #take(lane: string): Promise<void> {
    // Slots that come free together are filled by one query.
    await new Promise(setImmediate);
    const waiting = this.#heads.get(lane)!;
    const claims = this.#shares.divide(waiting.values(), this.#freeSlotsIn(lane));
    for (const { tenant } of claims) waiting.delete(tenant);
    this.#heads.delete(lane);
    if (waiting.size > 0) this.#heads.set(lane, waiting);

    const { items, more } = await this.#work.take(claims, this.#bytesFreeIn(lane));
    for (const head of more) this.wake(head);
    for (const item of items) this.#run(lane, item);
  }

  #run(lane: string, item: Item): void {
    let blocked = false;
    let isSlotFreed = false;
    const bytes = this.#work.bytesOf(item);
    const tenant = this.#work.tenantOf(item);
    const freeSlot = (): void => {
      if (isSlotFreed) return;
      isSlotFreed = true;
      this.#shares.use(tenant, -1);
      this.#bytesInUse.add(lane, -bytes);
      if (blocked && this.#started && this.#work.coolsDown(lane)) this.#coolDown(lane);
      else this.#slotsInUse.add(lane, -1);
      this.#fillSlots();
    };
    this.#shares.use(tenant, 1);
    this.#bytesInUse.add(lane, bytes);
    this.#slotsInUse.add(lane, 1);
    const running = inBackground(this.#runtime, this.#work.name, async () => {
      blocked = (await this.#work.run(item, freeSlot)) === 'blocked';
    }).then(() => {
      this.#running.delete(running);
      if (isSlotFreed) this.#fillSlots();
      else freeSlot();
    });
    this.#running.add(running);
  }

  #coolDown(lane: string): void {
    const cancel = this.#runtime.clock.after(COOL_DOWN_MS, () => {
      this.#coolDownTimers.delete(cancel);
      this.#slotsInUse.add(lane, -1);
      this.#fillSlots();
    });
    this.#coolDownTimers.add(cancel);
  }
}
