import type { Runtime } from '../core/runtime.ts';
import { SettingsReader } from '../core/settings/settings-reader.ts';
import { UsageError } from '../core/usage-error.ts';
import type { Database } from '../database/database.ts';
import type { Db } from '../database/db.ts';
import { TestDriver, type RecoveryOptions } from './test-driver.ts';
import { cleanUpSchedule } from './clean-up.ts';
import { BackgroundScan } from './check/background-scan.ts';
import { checkStoredRuns } from './check/check-runs.ts';
import type { RunCheck } from './check/run-check.ts';
import { StrandedRuns } from './check/stranded-runs.ts';
import { createEngine } from './create-engine.ts';
import type { Definition } from './definition.ts';
import type { DurableSettings } from './durable-settings.ts';
import type { DurableStatus, ReplicaWorkStatus } from './operator/durable-status.ts';
import { wakeRunsWithCalls } from './failover/follow-up.ts';
import { lossStatus } from './failover/loss-status.ts';
import type { EngineContext } from './engine-context.ts';
import { eraseTenant } from './erasure/erase-tenant.ts';
import { Eraser } from './erasure/eraser.ts';
import { IdempotencyKeys, type KeyFinder } from './idempotency/idempotency-keys.ts';
import { InDoubtCounter } from './inspection/in-doubt-counter.ts';
import { Inspector } from './inspection/inspector.ts';
import { Operator } from './operator/operator.ts';
import { readStatus } from './operator/read-status.ts';
import { LedgerReconciler } from './reconciliation/ledger-reconciler.ts';
import { Reconciliation } from './reconciliation/reconciliation.ts';
import { repeat, type StopRepeating } from './background/repeat.ts';
import { loneReplica, type Replicas } from '../core/replicas.ts';
import { RunStore } from './runs/run-store.ts';
import { ScheduleRuns } from './schedules/schedule-runs.ts';
import { readTiming } from './schedules/timing.ts';
import { TaskRuns } from './tasks/task-runs.ts';
import { findOlderKeys } from './upgrade/older-keys.ts';
import { upgrade } from './upgrade/upgrade.ts';
import { WebhookInbox } from './webhooks/webhook-inbox.ts';
import { Webhook } from './webhooks/webhook.ts';
import { createWithin, type Within } from './within/within.ts';
import { signalSender } from './workflows/storage/signal-table.ts';
import { Signal } from './workflows/definitions/signal.ts';
import { WorkflowApi } from './workflows/workflow-api.ts';
import { WorkflowRuns } from './workflows/workflow-runs.ts';

const UPKEEP_MS = 10_000;
/** How soon a replica notices that another has left, and scans the waiting runs again. */
const SCAN_CHECK_MS = 1_000;
const STRANDED_COUNT_MS = 5_000;
/** How soon a replica that is idle notices a failover, or that an operator has confirmed the database. */
const IDENTITY_CHECK_MS = 1_000;

/** The workflows, tasks, schedules, webhooks and idempotency keys of one running application. */
export class Durable {
  /** The `db` for the application's code, which journals what that code does during a run. */
  readonly db: Db;
  readonly within: Within;
  readonly keys: IdempotencyKeys;
  readonly webhooks: ReadonlyMap<string, WebhookInbox>;
  readonly signals: ReadonlyMap<string, Signal>;
  readonly operator: Operator;
  readonly eraser: Eraser;
  readonly inspector: Inspector;
  readonly testDriver: TestDriver;
  #doubts: InDoubtCounter | undefined;
  readonly #engine: EngineContext;
  readonly #settings: DurableSettings;
  readonly #runs: RunStore;
  readonly #workflows: WorkflowRuns;
  readonly #tasks = new Map<string, TaskRuns>();
  readonly #schedules = new Map<string, ScheduleRuns>();
  readonly #stranded: StrandedRuns;
  readonly #loops: StopRepeating[] = [];

  /** Brings the engine's tables up to date. Unlike `open`, it doesn't record the database's identity. */
  static async migrate(
    runtime: Runtime,
    database: Database,
    settings: DurableSettings,
    replicas?: Replicas,
  ): Promise<EngineContext> {
    const engine = createEngine(runtime, database, settings, replicas);
    await engine.time.read(engine.background);
    await upgrade(engine, database);
    return engine;
  }

  /** Migrates, or only verifies where the database may not be changed. Nothing runs by itself until `start`. */
  static async open(
    runtime: Runtime,
    database: Database,
    given: DurableSettings,
    fleet?: Replicas,
  ): Promise<Durable> {
    const replicas: Replicas = fleet ?? loneReplica(() => durable.queues);
    const engine = await Durable.migrate(runtime, database, given, replicas);
    await engine.losses.check();
    const schedule = cleanUpSchedule(given.workflows);
    const cleanUp = { schedule, timing: readTiming(new SettingsReader({}), schedule) };
    const settings = { ...given, schedules: [...given.schedules, cleanUp] };
    const durable = new Durable(engine, settings, await findOlderKeys(engine));
    return durable;
  }

  private constructor(engine: EngineContext, settings: DurableSettings, olderKeys: KeyFinder | undefined) {
    const { services } = engine.runtime;
    const runs = new RunStore(engine);
    this.#engine = engine;
    this.#settings = settings;
    this.#runs = runs;
    this.#workflows = new WorkflowRuns(engine, runs, settings.workflows);
    this.#stranded = new StrandedRuns(engine);
    this.db = engine.db;
    this.within = createWithin(engine, runs.dispatcher);
    this.keys = new IdempotencyKeys(engine, runs, olderKeys);
    this.webhooks = new Map(
      settings.webhooks.map((each) => [each.webhook.name, new WebhookInbox(engine, runs, each)]),
    );
    this.signals = settings.signals;
    this.operator = new Operator(engine, runs, this.#schedules, settings);
    this.eraser = new Eraser(engine, [...settings.signals.keys()]);
    this.inspector = new Inspector(engine.background);
    this.testDriver = new TestDriver(engine, runs, this.#workflows, this.#schedules);

    const calls = new WorkflowApi(engine, runs, this.#workflows, this.eraser);
    services.provide(eraseTenant, this.eraser);
    for (const workflow of settings.workflows) services.provide(workflow, calls);
    services.provide(Signal, signalSender(engine, runs, settings.signals));
    for (const signal of settings.signals.values()) services.provide(signal, signal);
    for (const task of settings.tasks) {
      this.#tasks.set(task.name, new TaskRuns(engine, runs, task));
      services.provide(task, this.#tasks.get(task.name));
    }
    for (const { schedule, timing } of settings.schedules) {
      this.#schedules.set(schedule.name, new ScheduleRuns(engine, runs, schedule, timing));
      if (schedule instanceof Reconciliation)
        services.provide(schedule, new LedgerReconciler(engine, runs, schedule));
    }
    for (const [queue, consumer] of this.#workflows.consumers) runs.dispatcher.serve(queue, consumer);
    for (const each of [...this.#tasks.values(), ...this.#schedules.values()])
      runs.dispatcher.serve(each.queue, each);
  }

  /** The queues whose definitions this replica has. */
  get queues(): string[] {
    return this.#runs.dispatcher.queues;
  }

  start(): void {
    const { runtime, losses } = this.#engine;
    this.#loops.push(
      repeat(runtime, 'identity', IDENTITY_CHECK_MS, () => losses.check()),
      repeat(runtime, 'counting stranded runs', STRANDED_COUNT_MS, () => this.#stranded.report()),
    );
    if (!this.#settings.backgroundWork) return;
    const { dispatcher } = this.#runs;
    const scan = new BackgroundScan(this.#engine, this.#settings, () => dispatcher.isStopping);
    dispatcher.start();
    this.#loops.push(
      repeat(runtime, 'scanning runs', SCAN_CHECK_MS, async () => {
        if (await scan.scanIfDue()) await this.#stranded.report(true);
      }),
      repeat(runtime, 'after a loss', IDENTITY_CHECK_MS, () => losses.followUp(() => this.#wakeAfterLoss())),
      repeat(runtime, 'upkeep', UPKEEP_MS, async () => {
        for (const schedule of this.#schedules.values()) await schedule.align();
        for (const task of this.#tasks.values()) await task.checkBacklog();
      }),
    );
  }

  /** Takes no more work, and waits for the steps, tasks and schedules that are running. */
  async stop(): Promise<void> {
    await Promise.all([
      ...this.#loops.map((stop) => stop()),
      this.#runs.dispatcher.stop(),
      this.#workflows.stop(),
    ]);
  }

  async status(): Promise<DurableStatus> {
    this.#doubts ??= new InDoubtCounter(this.#engine.runtime.clock);
    const status = await readStatus(
      this.#engine.background,
      this.#settings,
      this.#schedules.values(),
      this.#doubts,
    );
    return { ...status, stranded: await this.#stranded.read(), ...this.replicaStatus() };
  }

  /** Replays the unfinished runs against this application's definitions. It only reads. */
  checkRuns(): Promise<RunCheck> {
    return checkStoredRuns(this.#engine, this.#settings);
  }

  replicaStatus(): ReplicaWorkStatus {
    return { ...lossStatus(this.#engine.losses), backgroundWork: this.#settings.backgroundWork };
  }

  /** Runs each waiting task once, due or not: those of one task, or all. Returns how many ran. */
  async runTasks(task?: Definition | string): Promise<number> {
    const tasks =
      task === undefined
        ? [...this.#tasks.values()]
        : [findByName(this.#tasks, task instanceof Webhook ? task.task : task, 'task')];
    return this.testDriver.runTasks(tasks.map(({ queue }) => queue));
  }

  /** Runs a schedule or reconciliation here and now, and throws what it throws. */
  async runSchedule(schedule: Definition | string): Promise<void> {
    await findByName(this.#schedules, schedule, 'schedule').runOnce();
  }

  /** Resumes each workflow and saga that waits to try a step again, due or not. Returns how many. */
  recoverSagas(options?: RecoveryOptions): Promise<number> {
    return this.testDriver.recoverWorkflows(options);
  }

  async #wakeAfterLoss(): Promise<void> {
    for (const each of this.#schedules.values())
      if (each.schedule instanceof Reconciliation) await each.runAtOnce();
    await wakeRunsWithCalls(this.#engine.background, this.#runs.dispatcher);
  }
}

function findByName<T>(known: ReadonlyMap<string, T>, definition: Definition | string, kind: string): T {
  const name = typeof definition === 'string' ? definition : definition.name;
  const found = known.get(name);
  if (found) return found;
  throw new UsageError(
    `There is no ${kind} '${name}'. There are: ${[...known.keys()].join(', ') || 'none'}.`,
  );
}
