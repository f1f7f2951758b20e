import type { Duration } from '../../core/duration.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';

/** Why a saga is being undone. */
export interface SagaFailure {
  readonly step: string;
  /** The name of an upstream's refusal, the code of a thrown `BreakwaterError`, 'unconfirmed' or 'operator'. */
  readonly reason: string;
}

export interface FinishedCall<Value> {
  readonly provider: string | undefined;
  /** The upstream's answer, or what `confirm` found. Undefined where an operator or a reconciliation vouched. */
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

interface StepOptions<State> {
  /** The step is skipped, and so never undone, unless this holds. */
  when?(state: Readonly<State>): boolean;
  /** For each try. Default 2 minutes. */
  readonly timeout?: Duration;
}

/** Its work commits together with the saga's progress, and so happens exactly once. */
export interface TransactionOptions<State, Calls, Added> extends StepOptions<State> {
  /** What it returns is merged into the state. A `BreakwaterError` that it throws undoes the saga. */
  run(tx: Transaction, state: Readonly<State>, context: StepContext<Calls>): Promise<Added> | Added;
  undo?(
    tx: Transaction,
    state: Readonly<State & Merged<NoInfer<Added>>>,
    context: UndoContext<Calls>,
  ): Promise<Partial<State & Merged<NoInfer<Added>>> | void> | void;
}

export type Merged<Added> = Added extends object ? Added : unknown;

export type CallOutcome<Value> =
  | { readonly kind: 'done'; readonly value: Value }
  | { readonly kind: 'refused'; readonly reason: string }
  | { readonly kind: 'unknown' };

export interface CallOptions<State, Calls, Value> extends StepOptions<State> {
  /** Makes one upstream write and returns its outcome. The engine supplies the idempotency key. */
  run(state: Readonly<State>, context: StepContext<Calls>): Promise<CallOutcome<Value>>;
  /** After an unknown outcome, looks the write up at its provider. Null means that it has not arrived, so far. */
  confirm?(state: Readonly<State>, context: StepContext<Calls>): Promise<NoInfer<Value> | null | undefined>;
  /**
   * Reverses the write with one write at the same provider. It also runs for a write that was never confirmed, so
   * it must do no harm then. Where there is nothing to reverse, give `() => {}`.
   */
  undo?(state: Readonly<State>, context: UndoContext<Calls>): unknown;
  /** From an unknown outcome to the first `confirm`. Default 1 s. */
  readonly confirmAfter?: Duration;
  /** How long a plain write may stay unfound before it is undone. Default 10 s. */
  readonly giveUpAfter?: Duration;
}

interface Named {
  readonly name: string;
  readonly timeoutMs: number;
}

export type TransactionStep = Named &
  TransactionOptions<object, object, unknown> & { readonly kind: 'transaction' };

export type CallStep = Named &
  CallOptions<object, object, unknown> & {
    readonly kind: 'call';
    readonly confirmAfterMs: number;
    readonly giveUpAfterMs: number;
  };

export type SagaStep = TransactionStep | CallStep;
