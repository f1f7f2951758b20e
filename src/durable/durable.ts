import type { PgBoss } from 'pg-boss';
import type { Runtime } from '../core/runtime.ts';
import { SettingsReader } from '../core/settings-reader.ts';
import { UsageError } from '../core/usage-error.ts';
import type { Database } from '../database/database.ts';
import { findDueQueues, openJobs } from './background/jobs.ts';
import { repeat, type Stop } from './background/repeat.ts';
import { cleanUp } from './clean-up.ts';
import type { DurableSettings } from './durable-settings.ts';
import type { DurableStatus } from './durable-status.ts';
import { engineTables } from './engine-tables.ts';
import type { Host } from './host.ts';
import { IdempotencyKeys } from './idempotency/idempotency-keys.ts';
import { Operator } from './operator.ts';
import { readStatus } from './read-status.ts';
import { LedgerReconciler } from './reconciliation/ledger-reconciler.ts';
import { Reconciliation } from './reconciliation/reconciliation.ts';
import { type RecoveryOptions, Sagas } from './sagas/sagas.ts';
import { SCHEDULE_QUEUE_PREFIX, ScheduleChain } from './schedules/schedule-chain.ts';
import { readTiming } from './schedules/timing.ts';
import { TASK_QUEUE_PREFIX } from './tasks/task-job.ts';
import { TaskQueue } from './tasks/task-queue.ts';
import type { Workflow } from './workflow.ts';

/** How soon a replica notices work that it didn't commit itself. Each poll is two index look-ups. */
const POLL_MS = 500;
const UPKEEP_MS = 10_000;

/** The tasks, schedules, sagas and idempotency keys of one running application. */
export class Durable {
  readonly keys: IdempotencyKeys;
  readonly operator: Operator;
  readonly #host: Host;
  readonly #boss: PgBoss;
  readonly #settings: DurableSettings;
  readonly #tasks = new Map<string, TaskQueue>();
  readonly #schedules = new Map<string, ScheduleChain>();
  readonly #sagas: Sagas;
  readonly #loops: Stop[] = [];

  /** Migrates, or only verifies where the database may not be changed. Nothing runs by itself until `start`. */
  static async open(runtime: Runtime, database: Database, given: DurableSettings): Promise<Durable> {
    const { db, background } = database;
    const host: Host = { runtime, db, background };
    const ownSchedule = { schedule: cleanUp, timing: readTiming(new SettingsReader({}), cleanUp) };
    const settings = { ...given, schedules: [...given.schedules, ownSchedule] };
    const queues = [
      ...settings.tasks.map(({ name }) => ({ name: TASK_QUEUE_PREFIX + name, policy: 'standard' as const })),
      ...settings.schedules.map(({ schedule }) => ({
        name: SCHEDULE_QUEUE_PREFIX + schedule.name,
        policy: 'exclusive' as const,
      })),
    ];
    await database.migrateEngine(engineTables);
    const boss = await database.withMigrationLock(() => openJobs(host, queues, database.mayMigrate));
    return new Durable(host, boss, settings);
  }

  private constructor(host: Host, boss: PgBoss, settings: DurableSettings) {
    const { services } = host.runtime;
    this.#host = host;
    this.#boss = boss;
    this.#settings = settings;
    this.keys = new IdempotencyKeys(host);
    this.operator = new Operator(host, this.#tasks, this.#schedules);
    this.#sagas = new Sagas(host, settings.sagas);
    for (const saga of settings.sagas) services.provide(saga, this.#sagas);
    for (const task of settings.tasks) {
      const queue = new TaskQueue(host, boss, task);
      this.#tasks.set(task.name, queue);
      services.provide(task, queue);
    }
    for (const { schedule, timing } of settings.schedules) {
      this.#schedules.set(schedule.name, new ScheduleChain(host, boss, schedule, timing));
      if (schedule instanceof Reconciliation)
        services.provide(schedule, new LedgerReconciler(host, schedule));
    }
  }

  start(): void {
    const { runtime } = this.#host;
    for (const { worker } of this.#queues) worker.start();
    for (const worker of this.#sagas.workers) worker.start();
    this.#loops.push(
      repeat(runtime, 'job polling', POLL_MS, () => this.#wakeDueQueues()),
      repeat(runtime, 'saga polling', POLL_MS, () => this.#sagas.wakeDueLanes()),
      repeat(runtime, 'upkeep', UPKEEP_MS, async () => {
        for (const chain of this.#schedules.values()) await chain.align();
        for (const queue of this.#tasks.values()) await queue.checkBacklog();
      }),
    );
  }

  /** Takes no more work, and waits for the steps, tasks and schedules that are running. */
  async stop(): Promise<void> {
    await Promise.all([
      ...this.#loops.splice(0).map((stop) => stop()),
      ...this.#queues.map(({ worker }) => worker.stop()),
      this.#sagas.stop(),
    ]);
    await this.#boss.stop();
  }

  status(): Promise<DurableStatus> {
    return readStatus(this.#host.background, this.#settings, this.#schedules.values());
  }

  /** Runs each waiting task once, due or not: those of one task, or all. Returns how many ran. */
  async runTasks(task?: Workflow | string): Promise<number> {
    const queues = task === undefined ? this.#tasks.values() : [named(this.#tasks, task, 'task')];
    let ran = 0;
    for (const queue of queues) ran += await queue.runOnce();
    return ran;
  }

  /** Runs a schedule or reconciliation here and now, and throws what it throws. */
  async runSchedule(schedule: Workflow | string): Promise<void> {
    await named(this.#schedules, schedule, 'schedule').runOnce();
  }

  /** Resumes each saga that nobody holds once, due or not. Returns how many. */
  recoverSagas(options?: RecoveryOptions): Promise<number> {
    return this.#sagas.recoverOnce(options);
  }

  get #queues(): (TaskQueue | ScheduleChain)[] {
    return [...this.#tasks.values(), ...this.#schedules.values()];
  }

  async #wakeDueQueues(): Promise<void> {
    const workers = new Map(this.#queues.map(({ queue, worker }) => [queue.name, worker]));
    for (const name of await findDueQueues(this.#host, this.#boss, [...workers.keys()]))
      workers.get(name)!.wake();
  }
}

function named<T>(known: ReadonlyMap<string, T>, workflow: Workflow | string, kind: string): T {
  const name = typeof workflow === 'string' ? workflow : workflow.name;
  const found = known.get(name);
  if (found) return found;
  throw new UsageError(
    `There is no ${kind} '${name}'. There are: ${[...known.keys()].join(', ') || 'none'}.`,
  );
}
