import type { Db } from '../../../database/db.ts';
import type { Transaction } from '../../../database/transaction.ts';
import type { UndoDescription, Wording } from './description.ts';
import type { CallOutcome, UnknownOutcomeOptions, Failure, StepOptions } from './step-options.ts';

export type SagaFailure = Failure;

export interface FinishedCall<Value> {
  readonly provider: string | undefined;
  /**
   * The upstream's answer, or what `confirm` found. Undefined if an operator or a reconciliation settled the call.
   */
  readonly value: Value | undefined;
}

export interface StepContext<Calls = object> {
  /** The saga's id, a UUID. Send it as the reference by which `confirm` and reconciliation find the call. */
  readonly id: string;
  readonly db: Db;
  /** The calls that are known to have worked, by step. */
  readonly calls: Readonly<Partial<Calls>>;
}

export type UndoContext<Calls = object> = StepContext<Calls> & { readonly failure: SagaFailure };

interface SagaStepOptions<State> extends StepOptions {
  /** The step is skipped, and so never undone, unless this holds. */
  when?(state: Readonly<State>): boolean;
}

/** A saga's step in the database. Its work commits together with the saga's progress, and so happens exactly once. */
export interface TransactionOptions<State, Calls, Added> extends SagaStepOptions<State> {
  /** What it returns is merged into the state. A `BreakwaterError` that it throws undoes the saga. */
  run(tx: Transaction, state: Readonly<State>, context: StepContext<Calls>): Promise<Added> | Added;
  undo?(
    tx: Transaction,
    state: Readonly<State & Merged<NoInfer<Added>>>,
    context: UndoContext<Calls>,
  ): Promise<Partial<State & Merged<NoInfer<Added>>> | void> | void;
}

export type Merged<Added> = Added extends object ? Added : unknown;

export interface CallOptions<State, Calls, Value> extends SagaStepOptions<State>, UnknownOutcomeOptions {
  /** Makes one upstream write and returns its outcome. The engine supplies the idempotency key. */
  run(state: Readonly<State>, context: StepContext<Calls>): Promise<CallOutcome<Value>>;
  /** After an unknown outcome, looks the write up at its provider. Null means that it has not arrived, so far. */
  confirm?(state: Readonly<State>, context: StepContext<Calls>): Promise<NoInfer<Value> | null | undefined>;
  /**
   * Reverses the write with one write at the same provider. It also runs for a write that was never confirmed, so
   * it must do no harm then. Where there is nothing to reverse, give `() => {}`.
   */
  undo?(state: Readonly<State>, context: UndoContext<Calls>): unknown;
}

/** What `describe` was given at one place of a saga. */
export interface SagaDescription {
  /** How many steps come before it. */
  readonly place: number;
  readonly line: Wording<[state: never]>;
  readonly ifUndone: UndoDescription<[state: never, failure: Failure]> | undefined;
}

export type SagaStep = { readonly name: string } & (
  | (TransactionOptions<object, object, unknown> & { readonly kind: 'transaction' })
  | (CallOptions<object, object, unknown> & { readonly kind: 'call' })
);
