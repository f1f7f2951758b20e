import type { Duration } from '../../core/values/duration.ts';
import type { Db } from '../../database/db.ts';
import type { Snapshot } from '../../database/mapping/snapshot.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { PrimaryKeyProp } from '@mikro-orm/core';
import type { Interval } from '../schedules/schedule.ts';
import type { Signal } from './signal.ts';
import type { Workflow } from './workflow.ts';

/** Why a run is being undone. */
export interface Failure {
  readonly step: string;
  /** A refusal's name, a `BreakwaterError`'s code, 'unconfirmed', 'operator', 'cancelled' or 'deadline'. */
  readonly reason: string;
}

/** A value as it comes back from the journal: an entity has become its snapshot, which can't be changed. */
export type Stored<Value> = Value extends
  | string
  | number
  | bigint
  | boolean
  | Date
  | Uint8Array
  | ReadonlyMap<unknown, unknown>
  | ReadonlySet<unknown>
  ? Value
  : Value extends object
    ? typeof PrimaryKeyProp extends keyof Value
      ? Snapshot<Value>
      : { [Name in keyof Value]: Stored<Value[Name]> }
    : Value;

export interface StepScope {
  /** With the filters and settings of the `db` that started the run. */
  readonly db: Db;
  /** Fires at the step's timeout, and when its result is no longer wanted. */
  readonly signal: AbortSignal;
}

export type UndoScope = StepScope & { readonly failure: Failure };

export interface StepOptions {
  /** For each try. Default 2 minutes. */
  readonly timeout?: Duration;
  /** Once this step is done, nothing is undone any more: a cancel and the deadline are ignored, and a failure parks. */
  readonly pointOfNoReturn?: boolean;
}

export interface TransactionStepOptions<Value> extends StepOptions {
  run(tx: Transaction, scope: StepScope): Promise<Value> | Value;
  undo?(tx: Transaction, value: Stored<NoInfer<Value>>, scope: UndoScope): unknown;
}

export type CallOutcome<Value> =
  | { readonly kind: 'done'; readonly value: Value }
  | { readonly kind: 'refused'; readonly reason: string }
  | { readonly kind: 'unknown' };

export interface DoubtOptions {
  /** From an unknown outcome to the first `confirm`. Default 1 s. */
  readonly confirmAfter?: Duration;
  /** How long a write that can't be sent again may stay unfound before it is undone. Default 10 s. */
  readonly giveUpAfter?: Duration;
  /**
   * From the first try. A call that is not known to be done by then is settled, undone if it was made, and throws a
   * `StepFailure` with the reason 'deadline'. It needs an `undo`. Default none.
   */
  readonly deadline?: Interval;
}

export interface CallStepOptions<Value> extends StepOptions, DoubtOptions {
  /** Makes one upstream write and returns its outcome. The engine supplies the idempotency key. */
  run(scope: StepScope): Promise<CallOutcome<Value>>;
  /** After an unknown outcome, looks the write up at its provider. Null means that it has not arrived, so far. */
  confirm?(scope: StepScope): Promise<NoInfer<Value> | null | undefined>;
  /**
   * Reverses the write with one write at the same provider. It also runs for a write that was never confirmed, and
   * then gets no value and must do no harm. Where there is nothing to reverse, give `() => {}`.
   */
  undo?(value: NoInfer<Value> | undefined, scope: UndoScope): unknown;
}

/** What a workflow's body works with. Each step's name is unique in its run. */
export interface WorkflowRun {
  /** A UUID, unless the caller chose it. Send it as the reference by which `confirm` finds a call. */
  readonly id: string;

  /** A unit of work that commits together with its entry in the journal, and so happens exactly once. */
  transaction<Value>(
    name: string,
    step: TransactionStepOptions<Value> | TransactionStepOptions<Value>['run'],
  ): Promise<Stored<Value>>;

  /** Gives the write's value. A refusal throws. */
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
    signal: Signal<Value>,
    options: { readonly key: string; readonly timeout: Interval },
  ): Promise<(Value extends null | void ? true : Value) | null>;
  waitFor<Value>(name: string, signal: Signal<Value>, options: { readonly key: string }): Promise<Value>;

  /** Starts another workflow and gives its result. It throws if that is undone, and undoing this step undoes it. */
  child<Input, Result>(
    name: string,
    workflow: Workflow<Input, Result>,
    input: Input,
  ): Promise<Stored<Result>>;
  child<Result>(name: string, workflow: Workflow<void, Result>): Promise<Stored<Result>>;

  /** The provider that did the write of a finished call. */
  providerOf(name: string): string | undefined;
}
