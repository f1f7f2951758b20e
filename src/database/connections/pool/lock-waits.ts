import { LRUCache } from 'lru-cache';
import { Cancellation } from '../../../core/cancellation.ts';
import type { CancelTimer, Clock } from '../../../core/clock.ts';
import { type Requester, Crowd } from '../../../core/crowd.ts';
import { type Release, Slots } from '../../../resilience/slots.ts';
import type { Timeouts } from '../../timeouts.ts';
import type { Pipeline } from '../driver.ts';
import { DatabaseBusy, isLockTimeout } from '../failures.ts';

/** The wait for a lock of a pipeline that has no place. */
export const BRIEF_MS = 5;
// Short at first, so that places change hands; longer later, to stay in the database's own queue for the lock.
const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 800;
/** A pool of one has no half to spare. */
const SOLE_WAIT_MS = 20;
/** Work is stuck once all of its kind has met locks for this long. */
const STUCK_MS = 100;
/** What was seen of a lock holds for this long. */
const RECENT_MS = 2_000;
const STUCK = new Error('The line for a lock does not move.');
const TABLE_NAME = /\b(?:from|join|into|update)\s+((?:"[^"]+"|\w+)(?:\.(?:"[^"]+"|\w+))?)/gi;

export interface Work {
  /** Of a transaction, its first. */
  readonly pipeline: Pipeline;
  readonly requester: Requester;
  /** A read waits only for a whole table, so what one has found holds for the next. */
  readonly isRead?: boolean;
}

export interface Persisting extends Work {
  /** When the wait for the lock began, if that was earlier. */
  readonly since?: number;
  /** It begins a transaction, which may yet meet another lock. */
  readonly goesOn?: boolean;
}

/** One piece of work's wait for a lock that it was refused. */
export interface LockWait {
  readonly remainingMs: () => number;
  /** Undefined if none came free in time. */
  place(): Promise<Release | undefined>;
  succeeded(): void;
}

/**
 * Keeps half of a pool from waiting for locks. Only a pipeline with one of these places may wait for long. Any other is
 * rolled back after a moment, and waits for a place without a connection. There, tables take turns.
 */
export class LockWaits {
  readonly #clock: Clock;
  readonly #timeouts: Timeouts;
  readonly #places: Slots;
  readonly #crowd: Crowd;
  #longestMs = Infinity;
  #metAt = -Infinity;
  /** By the names of a pipeline's tables. */
  readonly #gotAt = new LRUCache<string, number>({ max: 1000 });
  /** By kind of work: since when it has met locks, with none getting through. */
  readonly #blocked = new LRUCache<string, { since: number; seenAt: number }>({ max: 1000 });

  constructor(clock: Clock, timeouts: Timeouts, around: Crowd) {
    this.#clock = clock;
    this.#timeouts = timeouts;
    this.#places = new Slots(clock, 1, { mostEach: 0.6 });
    this.#crowd = new Crowd(around);
  }

  set poolSize(size: number) {
    this.#places.limit = Math.max(1, Math.floor(size / 2));
    this.#longestMs = size > 1 ? Infinity : SOLE_WAIT_MS;
  }

  /** For one wait of a pipeline that has a place. */
  get longestMs(): number {
    return this.#longestMs;
  }

  /**
   * Whose turn at the pool this work takes. Even brief waits add up, so all that is stuck at the same tables takes
   * one turn: neither many callers' turns, nor that of one caller's other work.
   */
  turnOf(work: Work): Requester {
    const { requester } = work;
    if (!this.#isAnyBlocked) return requester;
    const kind = kindOf(work);
    const blocked = this.#blockedLately(kind);
    return blocked && blocked.seenAt - blocked.since >= STUCK_MS
      ? { id: requester.id, callerId: kind }
      : requester;
  }

  /** Gives since when work of this kind has met locks. */
  metLock(work: Work, since = this.#clock.now()): number {
    const kind = kindOf(work);
    const blocked = { since: this.#blockedLately(kind)?.since ?? since, seenAt: this.#clock.now() };
    this.#blocked.set(kind, blocked);
    this.#metAt = blocked.seenAt;
    return blocked.since;
  }

  gotThrough(work: Work): void {
    if (this.#isAnyBlocked) this.#blocked.delete(kindOf(work));
  }

  /** For a pipeline that is not known to be blocked. */
  freePlace(pipeline: Pipeline): Release | undefined {
    return this.#places.tryTake(pipeline);
  }

  /** Repeats what has no effect unless it succeeds, until the lock timeout. */
  async persist<T>(terms: Persisting, attempt: (lockMs: number) => Promise<T>): Promise<T> {
    const since = terms.since ?? this.#clock.now();
    let place = terms.isRead ? undefined : this.freePlace(terms.pipeline);
    let wait: LockWait | undefined;
    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
      try {
        const mostMs = wait?.remainingMs() ?? this.#timeouts.lock;
        const result = await attempt(
          Math.max(1, Math.min(place ? waitMs : BRIEF_MS, mostMs, this.#longestMs)),
        );
        if (!terms.goesOn) this.gotThrough(terms);
        wait?.succeeded();
        return result;
      } catch (error) {
        if (!isLockTimeout(error)) throw error;
        const blockedSince = this.metLock(terms, terms.isRead ? since : undefined);
        wait ??= this.begin({ ...terms, since: terms.isRead ? blockedSince : since });
        if (wait.remainingMs() <= 0) throw error;
      } finally {
        place?.();
      }
      place = await wait.place();
    }
  }

  begin({ pipeline, requester, since = this.#clock.now() }: Persisting): LockWait {
    const [clock, tables] = [this.#clock, tablesOf(pipeline)];
    let giveUpAt = since + this.#timeouts.lock;
    const remainingMs = (): number => Math.ceil(giveUpAt - clock.now());
    const gotAt = (): number => this.#gotAt.get(tables) ?? -Infinity;
    const take = async (): Promise<Release | undefined> => {
      const [askedAt, leftMs] = [clock.now(), remainingMs()];
      const cancellation = new Cancellation();
      let stopTimer: CancelTimer | undefined;
      // A line that moves is a popular row, not a stuck one: the time for the lock runs from its last move.
      const catchUp = (): number => (giveUpAt = Math.max(askedAt, gotAt()) + leftMs);
      const leaveIfStuck = (): void => {
        if (catchUp() <= clock.now()) cancellation.cancel(STUCK);
        else stopTimer = clock.after(giveUpAt - clock.now(), leaveIfStuck);
      };
      leaveIfStuck();
      const waitMs = Math.max(leftMs, this.#timeouts.poolWait);
      const grant = await this.#places.take({ callerId: tables, waitMs, cancellation });
      stopTimer?.();
      if (typeof grant !== 'string') return (catchUp(), grant);
      giveUpAt = askedAt;
      return undefined;
    };
    return {
      remainingMs,
      place: () => this.#crowd.during(requester, () => new DatabaseBusy('crowd'), take),
      succeeded: () => void this.#gotAt.set(tables, clock.now()),
    };
  }

  get #isAnyBlocked(): boolean {
    return this.#clock.now() - this.#metAt < RECENT_MS;
  }

  #blockedLately(kind: string): { since: number; seenAt: number } | undefined {
    const blocked = this.#blocked.get(kind);
    return blocked && this.#clock.now() - blocked.seenAt < RECENT_MS ? blocked : undefined;
  }
}

function kindOf({ pipeline, isRead }: Work): string {
  return `blocked ${isRead ? 'reads' : 'work'} of ${tablesOf(pipeline)}`;
}

/** Only to tell waits apart, so a stray word among them does no harm. */
function tablesOf(pipeline: Pipeline): string {
  const names = pipeline.flatMap(({ sql }) => [...sql.matchAll(TABLE_NAME)].map(([, name]) => name!));
  return [...new Set(names)].sort().join();
}
