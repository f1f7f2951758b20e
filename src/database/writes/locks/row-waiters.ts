import { BreakwaterError } from '../../../core/breakwater-error.ts';
import type { Events } from '../../../core/events/events.ts';
import { LIMIT_DEFAULTS } from '../../../resilience/limit-defaults.ts';
import type { Release } from '../../../resilience/limiter.ts';
import { DatabaseBusy } from '../../connections/failures.ts';
import type { Pool } from '../../connections/pool/pool.ts';
import type { LockOwner, WaitQueue } from './lock-owner.ts';
import type { RowNeeds } from './row-needs.ts';

const { standingSize, standingMs, shareOfDeadline } = LIMIT_DEFAULTS.rowQueue;

/** Chooses the limiter that a unit's wait for rows is charged to: that of the longest queue it joins, or else its table's. */
export class RowWaiters {
  readonly #events: Events;
  readonly #pool: Pool;

  constructor(events: Events, pool: Pool) {
    this.#events = events;
    this.#pool = pool;
  }

  /** Throws if there is no room. A unit that has waited before is never refused, so that it can finish. */
  enter(
    owner: LockOwner,
    { requests }: RowNeeds,
    queues: Pick<ReadonlyMap<string, WaitQueue>, 'get'>,
    now: number,
  ): Release {
    let table = requests[0]?.selection.table;
    let longest: WaitQueue | undefined;
    for (const { name, lock, selection } of requests) {
      const queue = lock === 'write' ? queues.get(name) : undefined;
      if (!queue?.first) continue;
      queue.waiters ??= this.#pool.waitersFor(selection.table.meta).child();
      if (longest && queue.waiters.size < longest.waiters!.size) continue;
      longest = queue;
      table = selection.table;
    }
    const { requester } = owner;
    const waiters = longest?.waiters ?? this.#pool.waitersFor(table?.meta);
    const isNewcomer = !owner.hasWaited && !waiters.has(requester);
    if (isNewcomer && (!waiters.hasRoomFor(requester) || (longest && isTooLong(longest, owner, now))))
      throw longest ? this.#overflow(longest, table!.name, now) : new DatabaseBusy('crowd');
    owner.hasWaited = true;
    return waiters.enter(requester);
  }

  /** A queue that doesn't move means that the row is locked elsewhere. One that moves means that the row is popular. */
  #overflow(queue: WaitQueue, table: string, now: number): BreakwaterError {
    queue.overflowed = true;
    if (now - queue.progressAt > standingMs) return new DatabaseBusy('crowd');
    this.#events.emit('database.rowCrowded', { table });
    const message = 'Too many requests are waiting to change the same row; nothing was changed.';
    return new BreakwaterError('OVERLOADED', message, { retryAfterMs: standingMs });
  }
}

/** A burst is served in full if that can be done in time. Once a queue has overflowed, it is kept short until it empties. */
function isTooLong(
  { waiters, first, overflowed, paceMs }: WaitQueue,
  { deadline }: LockOwner,
  now: number,
): boolean {
  const { since, owner } = first!.acquisition;
  if (waiters!.size < standingSize || now - since <= standingMs) return false;
  // One request that has little time left must not close the queue to the others.
  const timeMs = Math.max(deadline - now, owner.deadline - since);
  return overflowed || waiters!.size * paceMs > timeMs * shareOfDeadline;
}
