import { AsyncResource } from 'node:async_hooks';
import type { Cancellation } from '../core/cancellation.ts';
import type { CancelTimer, Clock } from '../core/clock.ts';
import { TransientMap } from '../core/collections/transient-map.ts';
import { type Requester, ENGINE } from '../core/requester.ts';
import { currentScope } from '../core/scope.ts';
import { FairQueue } from '../resilience/fair-queue.ts';
import type { Limiter, Release } from '../resilience/limiter.ts';
import { DatabaseBusy } from './connections/failures.ts';
import type { Waiter } from './isolate-failures.ts';

export interface BatcherOptions<Group, Member> {
  readonly clock: Clock;
  readonly maxSize: number;
  /** Runs one batch. It must resolve or reject every member itself, and must never reject. */
  readonly run: (members: Member[], group: Group) => Promise<void>;
}

export interface Entering {
  /** Where it counts until its batch has ended. Without room there, it is rejected. */
  readonly waiters?: Limiter;
  /** By default, the present scope. */
  readonly requester?: Requester | undefined;
  /** Rejects it, unless it is sure of a place in the next batch. */
  readonly cancellation?: Cancellation | undefined;
  /** It starts no batch of its own for this long, in the hope of joining another member's. */
  readonly mayWaitMs?: number | undefined;
}

interface Entry<Member> {
  readonly member: Member;
  readonly cancellation: Cancellation | undefined;
  readonly leave: Release | undefined;
}

interface GroupQueue<Member> {
  /** The members that are sure of a place in the next batch. */
  next: Entry<Member>[];
  /** Members that did not fit in the next batch. They queue by caller, so that one caller can't starve the others. */
  later: FairQueue<Entry<Member>> | undefined;
  running: number;
  scheduled: boolean;
  /** Set while `next` has only members that may wait. */
  stopTimer: CancelTimer | undefined;
}

/** How many batches of one group may run at once. New members gather meanwhile, so batches grow with the load. */
const CONCURRENCY = 2;

/**
 * Collects calls that wait at the same time into batches. No call joins a batch that has started, or waits on a
 * timer unless it asks to.
 */
export class Batcher<Group, Member extends Waiter> {
  readonly #options: BatcherOptions<Group, Member>;
  readonly #queues = new TransientMap<Group, GroupQueue<Member>>();
  // A batch serves many callers, so it must not inherit the async context of the first one.
  readonly #ownContext = new AsyncResource('BreakwaterBatch');

  constructor(options: BatcherOptions<Group, Member>) {
    this.#options = options;
  }

  add(
    group: Group,
    member: Member,
    { waiters, requester = currentScope() ?? ENGINE, cancellation, mayWaitMs }: Entering,
  ): void {
    if (waiters && !waiters.hasRoomFor(requester)) return member.reject(new DatabaseBusy('crowd'));
    let queue = this.#queues.get(group);
    if (!queue)
      this.#queues.set(
        group,
        (queue = { next: [], later: undefined, running: 0, scheduled: false, stopTimer: undefined }),
      );
    const entry = { member, cancellation, leave: waiters?.enter(requester) };
    if (queue.next.length < this.#options.maxSize && !queue.later?.size) queue.next.push(entry);
    else
      (queue.later ??= new FairQueue<Entry<Member>>(this.#options.clock, turnAway)).join(entry, {
        callerId: requester.callerId,
        cancellation,
      });
    const onlyWaiters = queue.next.length === 1 || queue.stopTimer !== undefined;
    if (mayWaitMs && onlyWaiters && queue.next.length < this.#options.maxSize / 2 && !queue.later?.size)
      queue.stopTimer ??= this.#options.clock.after(mayWaitMs, () => this.#schedule(group, queue));
    else this.#schedule(group, queue);
  }

  #schedule(group: Group, queue: GroupQueue<Member>): void {
    queue.stopTimer?.();
    queue.stopTimer = undefined;
    if (queue.scheduled || queue.running >= CONCURRENCY) return;
    queue.scheduled = true;
    // setImmediate lets Node first read the other sockets that are ready, so their calls can join this batch.
    setImmediate(() => void this.#ownContext.runInAsyncScope(() => this.#runNext(group, queue)));
  }

  async #runNext(group: Group, queue: GroupQueue<Member>): Promise<void> {
    const { maxSize, run } = this.#options;
    const entries = queue.next;
    queue.next = [];
    while (entries.length < maxSize && queue.later?.size) entries.push(queue.later.next()!);
    queue.scheduled = false;
    queue.running += 1;
    if (queue.later?.size) this.#schedule(group, queue);
    if (entries.length > 0)
      await run(
        entries.map(({ member }) => member),
        group,
      );
    for (const { leave } of entries) leave?.();
    queue.running -= 1;
    if (queue.stopTimer) return;
    if (queue.next.length > 0 || queue.later?.size) this.#schedule(group, queue);
    else if (queue.running === 0 && !queue.scheduled) this.#queues.delete(group);
  }
}

function turnAway({ member, cancellation, leave }: Entry<Waiter>): void {
  leave?.();
  member.reject(cancellation!.reason);
}
