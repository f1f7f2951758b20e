import type { PrimaryKeyProp } from '@mikro-orm/core';
import type { Actor } from '../../../core/actor.ts';
import type { Duration } from '../../../core/values/duration.ts';
import type { Db } from '../../../database/db.ts';
import type { Snapshot } from '../../../database/mapping/snapshot.ts';
import type { Transaction } from '../../../database/transaction.ts';
import type { Interval } from '../../schedules/schedule.ts';

/** Why a run is being undone. */
export interface Failure {
  readonly step: string;
  /** A refusal's name, a `BreakwaterError`'s code, 'unconfirmed', 'operator', 'cancelled', 'deadline' or 'discarded'. */
  readonly reason: string;
  /** With the reason 'cancelled', who cancelled this run, or the parent or child whose cancel undoes it. */
  readonly by?: Actor;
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
  /** The time limit for each try. Default 2 minutes. */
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

export interface UnknownOutcomeOptions {
  /** The delay between an unknown outcome and the first `confirm`. Default 1 s. */
  readonly confirmAfter?: Duration;
  /** How long a write that can't be sent again may stay unfound before it is undone. Default 10 s. */
  readonly giveUpAfter?: Duration;
  /**
   * The time limit for the whole call, from its first try. A call that is not known to be done by then is settled, is
   * undone if it was made, and throws a `StepFailure` with the reason 'deadline'. It needs an `undo`. Default none.
   */
  readonly deadline?: Interval;
}

export interface CallStepOptions<Value> extends StepOptions, UnknownOutcomeOptions {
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
