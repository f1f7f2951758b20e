import { type Duration, milliseconds } from '../../core/values/duration.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { Schema } from '../../upstream/definition/schema.ts';
import { Definition } from '../definition.ts';
import type { OrderingKey } from '../runs/queue/ordering-keys.ts';
import { optionalFunction, positiveInteger, timeLimit, yesOrNo } from '../option-checks.ts';
import { runtimeOfTransaction } from '../runtime-of.ts';
import { ValueSchema } from '../value-schema.ts';

export interface TaskContext {
  /** The same in every attempt and delivery. */
  readonly id: string;
  /** The number of this attempt, from 1. */
  readonly attempt: number;
  readonly db: Db;
  /** Fires at the timeout, and when another replica has taken the task over. */
  readonly signal: AbortSignal;
}

export interface TaskOptions<Payload> {
  /** Checks each payload when it is enqueued. Its output is stored, and is what `run` gets. */
  readonly schema?: Schema<unknown, Payload>;
  run(payload: Payload, context: TaskContext): unknown;
  /** For transient failures. Any other failure makes a dead letter at once. */
  readonly retry: {
    /** Including the first. `Infinity` outlasts any outage. */
    readonly attempts: number;
    /** Before the second attempt; it then doubles. Default 1 s. */
    readonly delay?: Duration;
    /** Default 5 minutes. */
    readonly maxDelay?: Duration;
  };
  /**
   * Says that `run` is safe to run again from its start. It may then commit and write as often as it likes, and nothing
   * is journaled. Otherwise it may use each upstream write once, and then commit once. Default false.
   */
  readonly idempotent?: boolean;
  /** One tenant's tasks with the same key run one at a time, in the order in which they were enqueued. */
  key?(payload: Payload): OrderingKey;
  /** Runs at least once when the task becomes a dead letter. It is a step of its own. */
  onExhausted?(payload: Payload, context: TaskContext & { readonly error: unknown }): unknown;
  /** How many run at once in each replica. Default 10. */
  readonly concurrency?: number;
  /** The backlog above which an alarm is raised. Default 1,000. */
  readonly backlogAlarm?: number;
  /** For each attempt. Default 5 minutes, at most a day. */
  readonly timeout?: Duration;
}

/** What a task needs of the running application to enqueue a run. `TaskRuns` implements it. */
export interface TaskInbox {
  enqueue(tx: Transaction, payload: unknown, delayMs: number): string;
}

/** A task's definition, with its options checked and their defaults filled in. `TaskRuns` acts on them. */
export class Task<Payload = unknown> extends Definition {
  readonly handlers: Pick<TaskOptions<Payload>, 'run' | 'onExhausted' | 'key'>;
  readonly retry: { readonly attempts: number; readonly delayMs: number; readonly maxDelayMs: number };
  readonly schema: ValueSchema;
  readonly idempotent: boolean;
  readonly concurrency: number;
  readonly backlogAlarm: number;
  readonly timeoutMs: number;

  constructor(name: string, options: TaskOptions<Payload>) {
    super(name);
    const of = (option: string): string => `The ${option} of task '${name}'`;
    const { attempts, delay = '1s', maxDelay = '5m' } = options.retry ?? {};
    optionalFunction(options, 'key', of('key'));
    this.handlers = options;
    this.schema = new ValueSchema(options.schema, `The payload of task '${name}'`);
    this.retry = {
      attempts: attempts === Infinity ? attempts : positiveInteger(attempts, of('retry.attempts')),
      delayMs: milliseconds(delay, of('retry.delay')),
      maxDelayMs: milliseconds(maxDelay, of('retry.maxDelay')),
    };
    this.idempotent = yesOrNo(options.idempotent, of('idempotent'));
    this.concurrency = positiveInteger(options.concurrency ?? 10, of('concurrency'));
    this.backlogAlarm = positiveInteger(options.backlogAlarm ?? 1_000, of('backlogAlarm'));
    this.timeoutMs = timeLimit(options.timeout ?? '5m', of('timeout'));
  }

  /** The task exists if and only if `tx` commits. Returns its id. */
  enqueue(tx: Transaction, payload: Payload, options: { readonly delay?: Duration } = {}): string {
    // A finished task is deleted, so nothing could recognise its id again.
    if ('id' in options)
      throw new UsageError(
        `A task takes no id, so '${this.name}' was not enqueued. Work that must start only once for an id is a workflow.`,
      );
    const { delay = 0 } = options;
    const { services } = runtimeOfTransaction(tx, `${this.name}.enqueue()`);
    const inbox = services.resolve<TaskInbox>(this, `The task '${this.name}'`);
    return inbox.enqueue(tx, payload, milliseconds(delay, "A task's delay"));
  }
}

/** Work whose result the caller doesn't need. It runs after the commit that enqueued it, and a retry repeats none of its effects. */
export function task<Given, Payload>(
  name: string,
  options: TaskOptions<NoInfer<Payload>> & { readonly schema: Schema<Given, Payload> },
): Task<Given>;
export function task<Payload = void>(name: string, options: TaskOptions<Payload>): Task<Payload>;
export function task(name: string, options: TaskOptions<unknown>): Task {
  return new Task(name, options);
}
