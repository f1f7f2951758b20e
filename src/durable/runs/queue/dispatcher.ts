import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { EngineContext } from '../../engine-context.ts';
import { epochMs } from '../../storage/sql.ts';
import { inBackground } from '../../background/in-background.ts';
import { repeat, type StopRepeating } from '../../background/repeat.ts';
import type { Journal } from '../journal/journal.ts';
import { IS_READY, type QueueHead, queueOfLane } from './lanes.ts';
import type { Run } from '../run.ts';
import type { Leases } from '../journal/leases.ts';
import type { Delivery, QueueConsumer } from './consumer.ts';
import { NEXT_DUE_MS, Scheduler } from './scheduler.ts';
import { type TakenRun, takeReadyRuns, takeWaitingRuns } from './take-runs.ts';
import { abandonedRuns, IS_ABANDONED, SIGNALLED_RUNS, wakeRuns, type WakeRequest } from './wake-runs.ts';
import { Worker } from './worker.ts';

/** How soon a replica notices work that it didn't commit itself. */
const POLL_MS = 400;
/** After an outage of the database every lease has run out, and those who are alive need a moment to renew theirs. */
const RENEWAL_GRACE_MS = 2_000;
/** Where there are more, the next poll goes on from the last. */
const HEADS_PER_POLL = 1_000;

const headAfter = (lane: string, tenant: string): string =>
  `select lane, tenant, ${epochMs('due_at')} as "dueAt" from breakwater.run
   where ${IS_READY} and (lane, tenant) > (${lane}, ${tenant}) order by lane, tenant, due_at limit 1`;

/** Skips through the index from each lane and tenant to the next, so its cost doesn't grow with their backlogs. */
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

/** Finds the runs that are due, abandoned or signalled, and hands them to their performers. */
export class Dispatcher {
  readonly scheduler: Scheduler;
  readonly #engine: EngineContext;
  readonly #runs: RunOwner;
  readonly #served = new Map<string, { consumer: QueueConsumer; worker: Worker<Delivery> }>();
  #stopPolling: StopRepeating | undefined;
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
      take: (heads, limit, bytes) => this.#take(heads, limit, bytes),
      run: (delivery, freeSlot) => consumer.perform(delivery, freeSlot),
    });
    this.#served.set(queue, { consumer, worker });
  }

  start(): void {
    for (const { worker } of this.#served.values()) worker.start();
    this.scheduler.start();
    this.#stopPolling = repeat(this.#engine.runtime, 'polling', POLL_MS, () => this.#poll());
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all([
      this.#stopPolling?.(),
      this.scheduler.stop(),
      ...[...this.#served.values()].map(({ worker }) => worker.stop()),
    ]);
    await this.#signalWakeup;
  }

  /** Tells this replica's worker of runs that are ready, sooner than the next poll would. */
  notify(head: QueueHead): void {
    this.#served.get(queueOfLane(head.lane))?.worker.wake(head);
  }

  async wake(request: WakeRequest, db = this.#engine.background): Promise<number> {
    const woken = await wakeRuns(db, request);
    for (const run of woken) {
      const journal = this.#runs.leases.of(run.id);
      if (journal) journal.noteWakeups(run.wakeups, run.cancelled);
      else this.notify(run);
    }
    return woken.length;
  }

  /** After a signal's commit. Signals that are sent together are announced together. */
  wakeSignalledRuns(): void {
    if (this.#isSignalWakeupQueued) return;
    this.#isSignalWakeupQueued = true;
    this.#signalWakeup = this.#signalWakeup.then(() => {
      this.#isSignalWakeupQueued = false;
      return inBackground(this.#engine.runtime, 'signals', () => this.wake(SIGNALLED_RUNS));
    });
  }

  /** Does once what the workers would: for the queues that are `wanted`, and in the lanes that say so, due or not. */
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

  async #take(
    heads: readonly QueueHead[],
    limit: number,
    bytes: number,
  ): Promise<{ items: Delivery[]; more: QueueHead[] }> {
    const lease = randomUUID();
    const { background, losses } = this.#engine;
    const runs = losses.hold
      ? []
      : await takeReadyRuns(background, lease, heads, limit, bytes, losses.server);
    const isCutShort = runs.reduce((sum, run) => sum + inputBytes(run), 0) >= bytes;
    const byTenant = Map.groupBy(runs, ({ tenant }) => tenant);
    const more = heads.flatMap((head) => {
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

  #takeOverAbandoned(): Promise<number> {
    return this.wake(abandonedRuns(this.#runs.leases.all.map(({ lease }) => lease)));
  }

  /** It reads each queue from its very start, and so also finds a run that was committed behind a worker's back. */
  async #poll(): Promise<void> {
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
