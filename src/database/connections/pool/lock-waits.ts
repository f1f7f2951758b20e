import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { Cancellation } from '../../../core/cancellation.ts';
import type { CancelTimer, Clock } from '../../../core/clock.ts';
import { type Requester } from '../../../core/requester.ts';
import { LIMIT_DEFAULTS } from '../../../resilience/limit-defaults.ts';
import type { Limiter, Release } from '../../../resilience/limiter.ts';
import { Slots } from '../../../resilience/slots.ts';
import type { Timeouts } from '../../timeouts.ts';
import type { Pipeline } from '../driver.ts';
import { DatabaseBusy, isLockTimeout, LockedOut } from '../failures.ts';
import { sqlShape } from '../sql-shape.ts';

const LIMITS = LIMIT_DEFAULTS.lockWaits;
const STUCK = new Error('The queue for a lock does not move.');

/** A read, a statement or a transaction that may meet a lock. */
export interface LockingWork {
  /** For a transaction, its first pipeline. */
  readonly pipeline: Pipeline;
  readonly requester: Requester;
  /** A read waits only for a lock on a whole table, so the time that earlier reads have waited counts for it too. */
  readonly isRead?: boolean;
}

export interface RetriedWork extends LockingWork {
  /** When the wait for the lock began, if that was before this call. */
  readonly since?: number;
  /** Set if the pipeline only begins a transaction, which may yet meet another lock. */
  readonly beginsTransaction?: boolean;
}

/** The state of one piece of work that has met a lock, kept across its retries. */
export interface LockWait {
  readonly remainingMs: () => number;
  /** Waits for a lock-wait slot. Gives undefined if none came free in time. */
  takeSlot(): Promise<Release | undefined>;
  succeeded(): void;
}

interface Blockage {
  readonly since: number;
  readonly lastSeenAt: number;
}

/**
 * Keeps at least half of a pool from waiting for locks. Only a pipeline that holds one of these slots may wait for long.
 * Any other is rolled back after a moment, and then queues for a slot without a connection. Tables share the slots fairly.
 */
export class LockWaits {
  readonly #clock: Clock;
  readonly #timeouts: Timeouts;
  readonly #slots: Slots;
  readonly #waiters: Limiter;
  #longestMs = Infinity;
  #lastLockMetAt = -Infinity;
  /** By lock target: when some work last got its lock after waiting. */
  readonly #progressAt = new LRUCache<string, number>({ max: 1000 });
  /** By kind of work: the time during which it has met locks and none of it has got through. */
  readonly #blockages = new LRUCache<string, Blockage>({ max: 1000 });

  constructor(clock: Clock, timeouts: Timeouts, databaseWaiters: Limiter) {
    this.#clock = clock;
    this.#timeouts = timeouts;
    this.#slots = new Slots(clock, 1, { maxSharePerCaller: LIMITS.sharePerTable });
    this.#waiters = databaseWaiters.child();
  }

  set poolSize(size: number) {
    this.#slots.limit = Math.max(1, Math.floor(size * LIMITS.shareOfPool));
    this.#longestMs = size > 1 ? Infinity : LIMITS.soleConnectionMs;
  }

  /**
   * The requester under which this work queues for a connection. Even brief lock waits add up, so all work that is stuck
   * at the same tables queues as one caller. It then takes neither many callers' share, nor that of its caller's other work.
   */
  requesterFor(work: LockingWork): Requester {
    const { requester } = work;
    if (!this.#isAnyBlocked) return requester;
    const kind = kindOf(work);
    const blockage = this.#recentBlockage(kind);
    const isStuck = blockage && blockage.lastSeenAt - blockage.since >= LIMITS.stuckMs;
    return isStuck ? { id: requester.id, callerId: kind } : requester;
  }

  /** Returns the time since which work of this kind has been meeting locks. */
  metLock(work: LockingWork, since = this.#clock.now()): number {
    const kind = kindOf(work);
    const blockage = { since: this.#recentBlockage(kind)?.since ?? since, lastSeenAt: this.#clock.now() };
    this.#blockages.set(kind, blockage);
    this.#lastLockMetAt = blockage.lastSeenAt;
    return blockage.since;
  }

  gotThrough(work: LockingWork): void {
    if (this.#isAnyBlocked) this.#blockages.delete(kindOf(work));
  }

  /**
   * Sends a pipeline of a transaction, which can't be repeated by itself. It may wait `lockMs` for a lock if it has a slot
   * or one is free. If a shorter wait than that times out, this throws `LockedOut`, and the unit of work starts over.
   */
  async sendOnce<T>(
    transaction: LockingWork,
    { pipeline, lockMs, hasSlot }: { pipeline: Pipeline; lockMs: number; hasSlot: boolean },
    send: (lockMs: number) => Promise<T>,
  ): Promise<T> {
    const release = hasSlot ? undefined : this.#tryTakeSlot(pipeline);
    const allowedMs = hasSlot || release ? this.#longestMs : LIMITS.briefMs;
    try {
      return await send(Math.min(allowedMs, lockMs));
    } catch (error) {
      if (!isLockTimeout(error)) throw error;
      this.metLock(transaction);
      throw allowedMs < lockMs ? new LockedOut(pipeline, error) : error;
    } finally {
      release?.();
    }
  }

  /** Repeats `attempt` while it meets locks, until the lock timeout. An attempt that fails must have no effect. */
  async retry<T>(work: RetriedWork, attempt: (lockMs: number) => Promise<T>): Promise<T> {
    const since = work.since ?? this.#clock.now();
    let release = work.isRead ? undefined : this.#tryTakeSlot(work.pipeline);
    let wait: LockWait | undefined;
    for (let waitMs: number = LIMITS.firstMs; ; waitMs = Math.min(2 * waitMs, LIMITS.longestMs)) {
      try {
        const remainingMs = wait?.remainingMs() ?? this.#timeouts.lock;
        const lockMs = Math.min(release ? waitMs : LIMITS.briefMs, remainingMs, this.#longestMs);
        const result = await attempt(Math.max(1, lockMs));
        if (!work.beginsTransaction) this.gotThrough(work);
        wait?.succeeded();
        return result;
      } catch (error) {
        if (!isLockTimeout(error)) throw error;
        const blockedSince = this.metLock(work, work.isRead ? since : undefined);
        wait ??= this.begin({ ...work, since: work.isRead ? blockedSince : since });
        if (wait.remainingMs() <= 0) throw error;
      } finally {
        release?.();
      }
      release = await wait.takeSlot();
    }
  }

  /** For work that has met a lock, and will be repeated. */
  begin({ pipeline, requester, since = this.#clock.now() }: RetriedWork): LockWait {
    const clock = this.#clock;
    const target = lockTargetOf(pipeline);
    let giveUpAt = since + this.#timeouts.lock;
    const remainingMs = (): number => Math.ceil(giveUpAt - clock.now());
    const takeSlot = async (): Promise<Release | undefined> => {
      const askedAt = clock.now();
      const leftMs = remainingMs();
      const cancellation = new Cancellation();
      let stopTimer: CancelTimer | undefined;
      // A queue that moves is a popular row and not a stuck one, so the lock timeout runs from its last move.
      const extendDeadline = (): void => {
        giveUpAt = Math.max(askedAt, this.#progressAt.get(target) ?? -Infinity) + leftMs;
      };
      const leaveIfStuck = (): void => {
        extendDeadline();
        if (giveUpAt <= clock.now()) cancellation.cancel(STUCK);
        else stopTimer = clock.after(giveUpAt - clock.now(), leaveIfStuck);
      };
      leaveIfStuck();
      const waitMs = Math.max(leftMs, this.#timeouts.poolWait);
      const grant = await this.#slots.take({ callerId: target, waitMs, cancellation });
      stopTimer?.();
      if (typeof grant === 'string') {
        giveUpAt = askedAt;
        return undefined;
      }
      extendDeadline();
      return grant;
    };
    return {
      remainingMs,
      takeSlot: () => this.#waiters.during(requester, () => new DatabaseBusy('crowd'), takeSlot),
      succeeded: () => void this.#progressAt.set(target, clock.now()),
    };
  }

  /** A pipeline that has met no lock yet is a caller of its own, so that busy tables don't count as blocked ones. */
  #tryTakeSlot(pipeline: Pipeline): Release | undefined {
    return this.#slots.tryTake(pipeline);
  }

  get #isAnyBlocked(): boolean {
    return this.#clock.now() - this.#lastLockMetAt < LIMITS.recentMs;
  }

  #recentBlockage(kind: string): Blockage | undefined {
    const blockage = this.#blockages.get(kind);
    return blockage && this.#clock.now() - blockage.lastSeenAt < LIMITS.recentMs ? blockage : undefined;
  }
}

function kindOf({ pipeline, isRead }: LockingWork): string {
  return `blocked ${isRead ? 'reads' : 'work'} of ${lockTargetOf(pipeline)}`;
}

/**
 * What a pipeline's lock waits are charged to: its tables, if the engine built it, or else its text as a whole. Literal
 * values are left out of the text, because MikroORM writes them into it, and each row would get a share of its own.
 */
function lockTargetOf(pipeline: Pipeline): string {
  const tables = new Set(pipeline.flatMap(({ table }) => table ?? []));
  if (tables.size > 0) return [...tables].sort().join();
  return hash('sha256', pipeline.map(({ sql }) => sqlShape(sql)).join(), 'base64url');
}
