import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { CancelTimer } from '../../../core/clock.ts';
import type { Transaction } from '../../../database/transaction.ts';
import type { EngineContext } from '../../engine-context.ts';
import { epochMs } from '../../storage/sql.ts';
import { inBackground } from '../../background/in-background.ts';
import { repeat, type StopRepeating } from '../../background/repeat.ts';
import type { Journal } from '../journal/journal.ts';
import { IS_READY, type QueueHead, queueOfLane } from './lanes.ts';
import type { Run } from '../run.ts';
import type { Leases } from '../journal/leases.ts';
import type { Delivery, QueueConsumer } from './consumer.ts';
import { hasDeclined } from './declined-runs.ts';
import { NEXT_DUE_MS, Scheduler } from './scheduler.ts';
import { type TakenRun, takeReadyRuns, takeWaitingRuns } from './take-runs.ts';
import {
  abandonedRuns,
  IS_ABANDONED,
  SIGNALLED_RUNS,
  wakeRuns,
  type WakeRequest,
  type WokenRun,
} from './wake-runs.ts';
import type { Claim } from './tenant-shares.ts';
import { Worker } from './worker.ts';

/** How soon a replica notices work that it didn't commit itself. */
const POLL_MS = 400;
/** The first extra poll for a commit that is expected. Each later one waits twice as long, up to `POLL_MS`. */
const FIRST_EXTRA_POLL_MS = 5;
/**
 * After a database outage every lease has expired. Live replicas get this long to renew theirs before any is taken
 * over.
 */
const RENEWAL_GRACE_MS = 2_000;
/** If there are more queue heads than this, the next poll continues after the last one. */
const HEADS_PER_POLL = 1_000;

const headAfter = (lane: string, tenant: string): string =>
  `select lane, tenant, ${epochMs('due_at')} as "dueAt" from breakwater.run
   where ${IS_READY} and (lane, tenant) > (${lane}, ${tenant}) order by lane, tenant, due_at limit 1`;

/**
 * SQL for the oldest ready run of each lane and tenant. It skips through the index, so its cost doesn't grow with the
 * backlog.
 */
const HEADS = `(with recursive heads as (
    (${headAfter('$1', '$2')}) union all select next.* from heads, lateral (${headAfter('heads.lane', 'heads.tenant')}) as next)
  select coalesce(json_agg(found), '[]') from (select * from heads limit ${HEADS_PER_POLL}) as found)`;

const inputBytes = ({ input }: Run): number => Buffer.byteLength(input);

interface PollResult {
  readonly heads: QueueHead[];
  readonly nextDueMs: number | null;
  readonly abandoned: boolean | null;
  readonly signalled: boolean | null;
}

/** What the dispatcher needs of the run store, which owns the runs that this replica has taken. */
interface RunOwner {
  readonly leases: Leases;
  journalsOf(runs: readonly Run[], lease: string, background: boolean): Promise<Journal[]>;
}

/**
 * Polls for runs that are ready, abandoned or signalled, and keeps one `Worker` for each queue that this replica
 * serves.
 */
export class Dispatcher {
  readonly scheduler: Scheduler;
  readonly #engine: EngineContext;
  readonly #runs: RunOwner;
  readonly #served = new Map<string, { consumer: QueueConsumer; worker: Worker<Delivery> }>();
  #stopPolling: StopRepeating | undefined;
  #extraPoll: { readonly afterMs: number; readonly cancel: CancelTimer } | undefined;
  #extraPolling: Promise<void> | undefined;
  #lastPolled: QueueHead | undefined;
  #signalWakeup: Promise<void> = Promise.resolve();
  #isSignalWakeupQueued = false;
  #reachableSince = -Infinity;
  #stopping = false;

  constructor(engine: EngineContext, runs: RunOwner) {
    this.scheduler = new Scheduler(engine, (head) => this.notify(head));
    this.#engine = engine;
    this.#runs = runs;
  }

  get isStopping(): boolean {
    return this.#stopping;
  }

  get isPolling(): boolean {
    return this.#stopPolling !== undefined;
  }

  get queues(): string[] {
    return [...this.#served.keys()];
  }

  serve(queue: string, consumer: QueueConsumer): void {
    const worker = new Worker<Delivery>(this.#engine.runtime, {
      name: queue,
      concurrency: consumer.concurrency,
      slotsOf: (lane) => (lane === queue ? consumer.concurrency : consumer.laneConcurrency),
      coolsDown: (lane) => lane !== queue,
      bytesOf: ({ journal }) => inputBytes(journal.run),
      tenantOf: ({ journal }) => journal.run.tenant,
      take: (claims, bytes) => this.#take(claims, bytes),
      run: (delivery, freeSlot) => consumer.perform(delivery, freeSlot),
    });
    this.#served.set(queue, { consumer, worker });
  }

  /** Lets the workers take the runs that they are told of. Without `start`, only `poll` finds the others. */
  startWorkers(): void {
    for (const { worker } of this.#served.values()) worker.start();
  }

  start(): void {
    this.startWorkers();
    this.scheduler.start();
    this.#stopPolling = repeat(this.#engine.runtime, 'polling', POLL_MS, () => this.poll());
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    this.#extraPoll?.cancel();
    await Promise.all([
      this.#stopPolling?.(),
      this.#extraPolling,
      this.scheduler.stop(),
      ...[...this.#served.values()].map(({ worker }) => worker.stop()),
    ]);
    await this.#signalWakeup;
  }

  /** Tells this replica's worker of runs that are ready, sooner than the next poll would. */
  notify(head: QueueHead): void {
    if (hasDeclined(this.#engine.replicas, head.lane)) return;
    this.#served.get(queueOfLane(head.lane))?.worker.wake(head);
  }

  /** Polls more often for a moment, because a transaction that this replica can't watch is about to commit work. */
  expectCommit(afterMs = FIRST_EXTRA_POLL_MS): void {
    const { runtime } = this.#engine;
    if (!this.#stopPolling || this.#stopping || afterMs >= (this.#extraPoll?.afterMs ?? POLL_MS)) return;
    this.#extraPoll?.cancel();
    const cancel = runtime.clock.after(afterMs, () => {
      this.#extraPoll = undefined;
      this.#extraPolling ??= inBackground(runtime, 'polling', () => this.poll()).then(() => {
        this.#extraPolling = undefined;
        this.expectCommit(afterMs * 2);
      });
    });
    this.#extraPoll = { afterMs, cancel };
  }

  /** Wakes the runs that `request` selects, tells their local owners or workers, and returns how many there were. */
  async wake(request: WakeRequest, db = this.#engine.background): Promise<number> {
    const woken = await wakeRuns(db, request);
    this.#announce(woken);
    return woken.length;
  }

  /** Does the same as part of `tx`. Nobody is told before the commit, because it may still be rolled back. */
  async wakeWithin(tx: Transaction, request: WakeRequest): Promise<number> {
    const woken = await wakeRuns(tx, request);
    tx.afterCommit(() => this.#announce(woken));
    return woken.length;
  }

  /** Call this after a signal has been committed. Calls that come close together share one statement. */
  wakeSignalledRuns(): void {
    if (this.#isSignalWakeupQueued) return;
    this.#isSignalWakeupQueued = true;
    this.#signalWakeup = this.#signalWakeup.then(() => {
      this.#isSignalWakeupQueued = false;
      return inBackground(this.#engine.runtime, 'signals', () => this.wake(SIGNALLED_RUNS));
    });
  }

  /**
   * For tests: does one round of the workers' job for the `wanted` queues. In the lanes for which `includeNotDue` is
   * true, it also takes runs that are not due yet.
   */
  async runOnce(
    wanted: (queue: string) => boolean,
    includeNotDue: (lane: string) => boolean,
    perform = (delivery: Delivery, consumer: QueueConsumer): Promise<unknown> => consumer.perform(delivery),
  ): Promise<Journal[]> {
    const { background, runtime } = this.#engine;
    await this.#engine.losses.check();
    if (this.#engine.losses.hold) return [];
    await this.#signalWakeup;
    await this.wake(SIGNALLED_RUNS);
    await this.#takeOverAbandoned();
    await this.scheduler.runOnce();
    const lanes = await background.query<{ lane: string }>(
      'select distinct lane from breakwater.run where due_at is not null order by lane',
    );
    const batches: [QueueConsumer, Delivery[]][] = [];
    for (const [queue, queueLanes] of Map.groupBy(lanes, ({ lane }) => queueOfLane(lane))) {
      const consumer = this.#served.get(queue)?.consumer;
      if (!consumer || !wanted(queue)) continue;
      const deliveries: Delivery[] = [];
      for (const { lane } of queueLanes) {
        if (hasDeclined(this.#engine.replicas, lane)) continue;
        const lease = randomUUID();
        const runs = await takeWaitingRuns(background, lease, lane, includeNotDue(lane));
        deliveries.push(...(await this.#deliveriesOf(runs, lease)));
      }
      batches.push([consumer, deliveries]);
    }
    await Promise.all(
      batches.map(([consumer, deliveries]) =>
        pLimit(consumer.laneConcurrency).map(deliveries, (delivery) =>
          inBackground(runtime, 'runs', () => perform(delivery, consumer)),
        ),
      ),
    );
    for (const { worker } of this.#served.values()) await worker.taking;
    return batches.flatMap(([, deliveries]) => deliveries.map(({ journal }) => journal));
  }

  #announce(woken: readonly WokenRun[]): void {
    for (const run of woken) {
      const journal = this.#runs.leases.of(run.id);
      if (journal) journal.noteWakeups(run);
      else this.notify(run);
    }
  }

  async #take(claims: readonly Claim[], bytes: number): Promise<{ items: Delivery[]; more: QueueHead[] }> {
    const lease = randomUUID();
    const { background, losses } = this.#engine;
    const runs = await takeReadyRuns(background, lease, claims, bytes, losses);
    const isCutShort = runs.reduce((sum, run) => sum + inputBytes(run), 0) >= bytes;
    const byTenant = Map.groupBy(runs, ({ tenant }) => tenant);
    const more = claims.flatMap(({ limit, ...head }) => {
      if (isCutShort) return head;
      const last = byTenant.get(head.tenant)?.[limit - 1];
      return last ? { ...head, dueAt: last.dueAt } : [];
    });
    return { items: await this.#deliveriesOf(runs, lease), more };
  }

  async #deliveriesOf(runs: readonly TakenRun[], lease: string): Promise<Delivery[]> {
    const journals = await this.#runs.journalsOf(runs, lease, true);
    return journals.map((journal, i) => ({ journal, lagMs: runs[i]!.lagMs }));
  }

  /** Clears expired leases and makes their runs ready, so that any replica's worker can take them. */
  #takeOverAbandoned(): Promise<number> {
    return this.wake(abandonedRuns(this.#runs.leases.all.map(({ lease }) => lease)));
  }

  /**
   * A worker searches a lane only from the head that it knows. The poll reads each lane from its start, so it also
   * finds a run that was committed late with an earlier due time.
   */
  async poll(): Promise<void> {
    const { time, background, runtime } = this.#engine;
    const { heads, nextDueMs, abandoned, signalled } = await time
      .read<PollResult>(
        background,
        `${HEADS} as heads, ${NEXT_DUE_MS} as "nextDueMs",
         (select true from breakwater.run where ${IS_ABANDONED} order by leased_until limit 1) as abandoned,
         (select true from breakwater.signal where not announced order by id limit 1) as signalled`,
        [this.#lastPolled?.lane ?? '', this.#lastPolled?.tenant ?? ''],
      )
      .catch((error: unknown) => {
        this.#reachableSince = Infinity;
        throw error;
      });
    this.#reachableSince = Math.min(this.#reachableSince, runtime.clock.now());
    this.#lastPolled = heads[HEADS_PER_POLL - 1];
    for (const head of heads) this.notify(head);
    this.scheduler.expect(nextDueMs ?? Infinity);
    if (signalled) this.wakeSignalledRuns();
    if (abandoned && runtime.clock.now() > this.#reachableSince + RENEWAL_GRACE_MS)
      await this.#takeOverAbandoned();
  }
}
