/** A call of one of the user's actions. */
export interface ActionStep {
  readonly action: string;
  readonly n: number;
  /** It starts while the step before it is still at work. Otherwise it waits until no work is ready. */
  readonly together?: true;
}

/** This many milliseconds pass. */
export interface WaitStep {
  readonly wait: number;
}

/** How the caller learns that a request or its answer is lost. */
export type Symptom = 'reset' | 'timeout' | '504';

export type FaultKind =
  | { readonly fault: 'crash'; readonly when: 'before' | 'after' }
  /** The replica crashes while its write is on its way, and the write lands `ms` later. */
  | { readonly fault: 'crash'; readonly when: 'during'; readonly ms: number }
  /** With `everyTry`, the call's retries fare no better. */
  | { readonly fault: 'lost request' | 'lost answer'; readonly symptom: Symptom; readonly everyTry?: true }
  | { readonly fault: 'late write'; readonly ms: number; readonly symptom: Symptom; readonly everyTry?: true }
  /** The service then goes down for `downMs`, so that the repeat comes late. */
  | { readonly fault: 'lost answer'; readonly symptom: Symptom; readonly downMs: number }
  | { readonly fault: 'outage' | 'late webhook'; readonly ms: number }
  | { readonly fault: 'early webhook' | 'duplicate webhook' | 'lost webhook' }
  | { readonly fault: 'repeated request'; readonly when: 'during' | 'after' };

/** Where a fault strikes. It names the place, so it keeps its meaning when other steps are left out. */
export interface FaultAddress {
  /** An operation, a commit, a webhook or a request. */
  readonly at: string;
  /** The `n` of the action that has caused that work, or 0 for a schedule. */
  readonly of: number;
  /** Which of that action's visits to the place it is, from 1. */
  readonly occurrence: number;
}

export type FaultStep = FaultKind & FaultAddress;

export type HistoryStep = ActionStep | WaitStep | FaultStep;

/** All that decides what happens in one history. */
export interface Replay {
  /** Decides the date, the random numbers and the order of concurrent work. */
  readonly seed: number;
  readonly history: readonly HistoryStep[];
  /** The idempotent operation whose changes to its stand-in the other histories have shown to be more than counting. */
  readonly blames?: string;
}

export const isAction = (step: HistoryStep): step is ActionStep => 'action' in step;
export const isWait = (step: HistoryStep): step is WaitStep => 'wait' in step;
export const isFault = (step: HistoryStep): step is FaultStep => 'fault' in step;

/** Why a history has failed. */
export interface Failure {
  readonly kind: string;
  readonly message: string;
  readonly cause?: unknown;
  /** What a replay must be told in order to fail too. */
  readonly blames?: string;
}
