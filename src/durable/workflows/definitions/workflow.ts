import type { Actor } from '../../../core/actor.ts';
import type { Runtime } from '../../../core/runtime.ts';
import type { FromEnv } from '../../../core/settings/settings-reader.ts';
import { UsageError } from '../../../core/usage-error.ts';
import { type Duration, milliseconds } from '../../../core/values/duration.ts';
import type { Db } from '../../../database/db.ts';
import type { Transaction } from '../../../database/transaction.ts';
import type { Schema } from '../../../upstream/definition/schema.ts';
import type { ErasedRun } from '../../erasure/leftovers.ts';
import { Definition } from '../../definition.ts';
import type { OrderingKey } from '../../runs/queue/ordering-keys.ts';
import { optionalFunction, positiveInteger } from '../../option-checks.ts';
import type { Entry } from '../../runs/journal/entry.ts';
import { runtimeOfDb, runtimeOfTransaction } from '../../runtime-of.ts';
import type { Interval } from '../../schedules/schedule.ts';
import { ValueSchema } from '../../value-schema.ts';
import type { UndoDescription, Wording } from './description.ts';
import type { Signal } from './signal.ts';
import { waitMsOf } from './step-checks.ts';
import type {
  CallStepOptions,
  Failure,
  StepOptions,
  StepScope,
  Stored,
  TransactionStepOptions,
} from './step-options.ts';

/** A run that has no `retentionMs` in its facts was stored with this one, so a change needs a migration. */
export const DEFAULT_RETENTION_MS = 30 * 86_400_000;

export interface WorkflowOptions<Input = never> {
  /** Checks each input before its run is stored. Its output is stored, and is what the body gets. */
  readonly schema?: Schema;
  /** One tenant's runs with the same key go one at a time, in the order in which they were started. */
  key?(input: Input): OrderingKey;
  /** Raise it for a change that is too large for `run.patched`, and keep the old definition. Default 1. */
  readonly version?: number;
  /** How long `start` and `cancel` wait before they answer 'pending'. Default 10 s. */
  readonly wait?: Duration;
  /** A run that has not ended after this long is undone. Default none. */
  readonly deadline?: Duration;
  /** How long a run's data is kept after it has ended. An id that was chosen is remembered for ever. Default 30 days. */
  readonly retention?: Duration;
  /**
   * The `fromEnv` values that the body uses for sleeps and timeouts. They are listed so that start-up can check them.
   */
  readonly settings?: readonly FromEnv<Duration>[];
}

/** The options of a workflow or saga that takes its types from its schema. */
export type OptionsWithSchema<Given, Input> = WorkflowOptions<NoInfer<Input>> & {
  readonly schema: Schema<Given, Input>;
};

export interface StartOptions extends Pick<WorkflowOptions, 'deadline'> {
  /** Any text of up to 1,000 characters. A second start with the same id starts nothing new. */
  readonly id?: string;
}

export interface RunIdentity {
  readonly id: string;
  /** The run has ended, and its data is gone. Reading its `result`, or a saga's `state`, throws RUN_ERASED. */
  readonly erased?: true;
}

export type WorkflowResult<Result> = RunIdentity &
  (
    | { readonly status: 'done'; readonly result: Result; readonly failure?: undefined }
    | { readonly status: 'undone'; readonly result?: undefined; readonly failure: Failure }
    | { readonly status: 'pending'; readonly result?: undefined; readonly failure?: undefined }
  );

/** The methods of a `Workflow` delegate to this service, which the running application provides. */
export interface WorkflowHost {
  start(workflow: Workflow, db: Db, input: unknown, options: StartOptions): Promise<WorkflowResult<unknown>>;
  enqueue(workflow: Workflow, tx: Transaction, input: unknown, options: StartOptions): string;
  get(workflow: Workflow, db: Db, id: string): Promise<WorkflowResult<unknown> | null>;
  cancel(workflow: Workflow, db: Db, id: string): Promise<WorkflowResult<unknown> | null>;
  erase(workflow: Workflow, db: Db, id: string): Promise<ErasedRun | null>;
}

/** What a workflow's body works with. Each step's name is unique in its run. */
export interface WorkflowRun {
  /** A UUID, unless the caller chose it. Send it as the reference by which `confirm` finds a call. */
  readonly id: string;

  /** Runs a unit of work that commits together with its entry in the journal, and so happens exactly once. */
  transaction<Value>(
    name: string,
    step: TransactionStepOptions<Value> | TransactionStepOptions<Value>['run'],
  ): Promise<Stored<Value>>;

  /** Makes one upstream write and returns its value. A refusal throws. */
  call<Value>(
    name: string,
    step: CallStepOptions<Value> & Required<Pick<CallStepOptions<Value>, 'confirm' | 'undo'>>,
  ): Promise<Value>;
  /**
   * Without both `confirm` and `undo`, an operator may have to say that the write has happened. The call then gives
   * undefined, unless `confirm` finds the write.
   */
  call<Value>(
    name: string,
    step: CallStepOptions<Value> | CallStepOptions<Value>['run'],
  ): Promise<Value | undefined>;

  /** Records a read, a time or a random value. */
  step<Value>(
    name: string,
    work: (scope: StepScope) => Promise<Value> | Value,
    options?: StepOptions,
  ): Promise<Stored<Value>>;

  sleep(name: string, duration: Interval): Promise<void>;

  /** Gives the signal's value, or null at the timeout. With a timeout, a signal that carries nothing gives true. */
  waitFor<Value>(
    name: string,
    signal: Signal<Value, never>,
    options: { readonly key: string; readonly timeout: Interval },
  ): Promise<(Value extends null | void ? true : Value) | null>;
  waitFor<Value>(
    name: string,
    signal: Signal<Value, never>,
    options: { readonly key: string },
  ): Promise<Value>;

  /**
   * Starts another workflow and returns its result. It throws if the child is undone. Undoing this step undoes the
   * child.
   */
  child<Input, Result>(
    name: string,
    workflow: Workflow<Input, Result>,
    input: Input,
  ): Promise<Stored<Result>>;
  child<Result>(name: string, workflow: Workflow<void, Result>): Promise<Stored<Result>>;

  /**
   * Sets the line that operators read at the top of the run's page, such as where the money is. It is not a step, so
   * adding it needs no new version. A finished run keeps only a line that was set after its last step. `ifUndone` holds
   * until another is given; without it, a run that fails or is cancelled shows no line.
   */
  describe(line: Wording, ifUndone?: UndoDescription): void;

  /**
   * Guards a change to the body. It is true for a run that comes to it afresh, and false for one that had passed this
   * point before the code had the patch. A run gets one answer for each name.
   */
  patched(name: string): Promise<boolean>;

  /** The provider that did the write of a finished call. */
  providerOf(name: string): string | undefined;

  /** Who sent the signal that ended this wait, whatever its value claims. Undefined while it is open, or at a timeout. */
  senderOf(name: string): Actor | undefined;
}

export type WorkflowBody<Input, Result> = (run: WorkflowRun, input: Input) => Promise<Result>;

export class Workflow<Input = never, Result = unknown> extends Definition {
  readonly version: number;
  readonly waitMs: number;
  readonly deadlineMs: number | undefined;
  readonly retentionMs: number;
  readonly settings: readonly FromEnv<Duration>[];
  readonly body: WorkflowBody<Input, Result>;
  readonly schema: ValueSchema;
  readonly keyOf: (input: unknown) => OrderingKey;
  /** Set only for a saga. It derives the state that the saga's results include. */
  stateOf: ((input: string, entries: Iterable<Entry>) => object) | undefined;

  constructor(name: string, body: WorkflowBody<Input, Result>, options: WorkflowOptions<Input>) {
    super(name);
    const { version = 1, wait = '10s', deadline, retention = DEFAULT_RETENTION_MS, settings = [] } = options;
    optionalFunction(options, 'key', `The key of '${name}'`);
    this.keyOf = (input) => options.key?.(input as Input);
    if (typeof body !== 'function')
      throw new UsageError(`The body of the workflow '${name}' must be a function.`);
    this.version = positiveInteger(version, `The version of '${name}'`);
    this.waitMs = milliseconds(wait, `The wait of '${name}'`);
    this.deadlineMs = deadline === undefined ? undefined : waitMsOf(deadline, `The deadline of '${name}'`);
    this.retentionMs = retentionMsOf(retention, `The retention of '${name}'`);
    this.settings = settings;
    this.body = body;
    this.schema = new ValueSchema(options.schema, `The input of '${name}'`);
  }

  /**
   * Starts a run, and runs it until it ends or must wait. If its first step is a transaction, that commit stores the
   * run, and a failure before it throws and leaves nothing behind. A stored run is finished or undone, whatever
   * happens.
   */
  async start(db: Db, input: Input, options: StartOptions = {}): Promise<WorkflowResult<Stored<Result>>> {
    const host = this.#hostIn(runtimeOfDb(db, `${this.name}.start()`));
    return (await host.start(this.#self, db, input, options)) as WorkflowResult<Stored<Result>>;
  }

  /** The run starts if and only if `tx` commits. Returns its id. */
  enqueue(tx: Transaction, input: Input, options: StartOptions = {}): string {
    const host = this.#hostIn(runtimeOfTransaction(tx, `${this.name}.enqueue()`));
    return host.enqueue(this.#self, tx, input, options);
  }

  /** Returns null if this `db` has no run with that id. */
  async get(db: Db, id: string): Promise<WorkflowResult<Stored<Result>> | null> {
    const host = this.#hostIn(runtimeOfDb(db, `${this.name}.get()`));
    return (await host.get(this.#self, db, id)) as WorkflowResult<Stored<Result>> | null;
  }

  /** Undoes a run, unless it has ended or passed its point of no return. Answers as `get` does afterwards. */
  async cancel(db: Db, id: string): Promise<WorkflowResult<Stored<Result>> | null> {
    const host = this.#hostIn(runtimeOfDb(db, `${this.name}.cancel()`));
    return (await host.cancel(this.#self, db, id)) as WorkflowResult<Stored<Result>> | null;
  }

  /**
   * Removes an ended run's data for good, with that of its children and tasks, and says what it left. Returns null if this
   * `db` has no run with that id, and throws RUN_IN_USE while the data is still needed.
   */
  async erase(db: Db, id: string): Promise<ErasedRun | null> {
    return this.#hostIn(runtimeOfDb(db, `${this.name}.erase()`)).erase(this.#self, db, id);
  }

  get #self(): Workflow {
    return this as Workflow;
  }

  #hostIn(runtime: Runtime): WorkflowHost {
    const what = `The ${this.stateOf ? 'saga' : 'workflow'} '${this.name}'`;
    return runtime.services.resolve<WorkflowHost>(this, what);
  }
}

/** Unlike a wait, a negative retention is refused. */
function retentionMsOf(retention: Duration, option: string): number {
  return waitMsOf(milliseconds(retention, option), option);
}

/**
 * Defines a workflow: ordinary code whose steps all happen, or else are undone in reverse order, across crashes and
 * outages.
 */
export function workflow<Given, Input, Result>(
  name: string,
  body: WorkflowBody<NoInfer<Input>, Result>,
  options: OptionsWithSchema<Given, Input>,
): Workflow<Given, Result>;
export function workflow<Input = void, Result = void>(
  name: string,
  body: WorkflowBody<Input, Result>,
  options?: WorkflowOptions<NoInfer<Input>> & { readonly schema?: Schema<unknown, NoInfer<Input>> },
): Workflow<Input, Result>;
export function workflow(
  name: string,
  body: WorkflowBody<never, unknown>,
  options: WorkflowOptions = {},
): Workflow {
  return new Workflow(name, body, options);
}
