import { BreakwaterError } from '../../core/breakwater-error.ts';
import { Crowd } from '../../core/crowd.ts';
import type { Runtime } from '../../core/runtime.ts';
import { DatabaseBusy } from '../connections/failures.ts';
import type { TableCrowds } from '../table-crowds.ts';
import type { LockOwner, WaitQueue } from './locks/lock-owner.ts';
import type { RowNeeds } from './locks/row-needs.ts';

/** A burst is served in full, if that can be done in time. Once a line has overflowed, it is kept to this wait, or else to this length. */
const STANDING_MS = 1_000;
const STANDING_SIZE = 64;
/** The rest allows for a line that slows down, and for what the request does afterwards. */
const SHARE_OF_DEADLINE = 0.8;

/** Charges a unit's wait to the longest line that it joins, or else to its table. */
export class RowCrowds {
  readonly #runtime: Runtime;
  readonly #tables: TableCrowds;

  constructor(runtime: Runtime, tables: TableCrowds) {
    this.#runtime = runtime;
    this.#tables = tables;
  }

  /** Gives the crowd that the unit has entered, and throws where there is no room. */
  enter(
    owner: LockOwner,
    { requests }: RowNeeds,
    queues: ReadonlyMap<string, WaitQueue>,
    now: number,
  ): Crowd {
    let table = requests[0]?.selection.table;
    let longest: WaitQueue | undefined;
    for (const { name, lock, selection } of requests) {
      const queue = lock === 'write' ? queues.get(name) : undefined;
      if (!queue?.first) continue;
      queue.crowd ??= new Crowd(this.#tables.of(selection.table));
      if (queue.crowd.size >= (longest?.crowd!.size ?? 0)) [longest, table] = [queue, selection.table];
    }
    const { requester } = owner;
    const crowd = longest?.crowd ?? this.#tables.of(table);
    if (
      !owner.hasWaited &&
      !crowd.has(requester) &&
      (!crowd.hasRoomFor(requester) || (longest && isTooLong(longest, owner, now)))
    )
      throw longest ? this.#overflow(longest, table!.name, now) : new DatabaseBusy('crowd');
    owner.hasWaited = true;
    crowd.enter(requester);
    return crowd;
  }

  #overflow(queue: WaitQueue, table: string, now: number): BreakwaterError {
    queue.overflowed = true;
    if (now - queue.progressAt > STANDING_MS) return new DatabaseBusy('crowd');
    this.#runtime.events.emit('database.rowCrowded', { table });
    const message = 'Too many requests are waiting to change the same row; nothing was changed.';
    return new BreakwaterError('OVERLOADED', message, { retryAfterMs: STANDING_MS });
  }
}

function isTooLong(
  { crowd, first, overflowed, paceMs }: WaitQueue,
  { deadline }: LockOwner,
  now: number,
): boolean {
  const { since, owner } = first!.acquisition;
  if (crowd!.size < STANDING_SIZE || now - since <= STANDING_MS) return false;
  // One request that has little time left must not close the line to the others.
  const timeMs = Math.max(deadline - now, owner.deadline - since);
  return overflowed || crowd!.size * paceMs > timeMs * SHARE_OF_DEADLINE;
}
