import type { ExecutionResult } from 'graphql';
import type { Scope } from '../core/scope.ts';
import type { KeyedRun } from '../durable/idempotency/keyed-run.ts';
import type { Context } from './context.ts';
import type { OperationPlan } from './execution/operation-plan.ts';
import type { Variables } from './limits/operation-cost.ts';

/** Starts a subscription's source. The result has errors if that failed. */
export type Subscribe = (
  plan: OperationPlan,
  variables: Variables,
  context: RequestContext,
) => Promise<ExecutionResult>;

/**
 * The state of one request, which the transport and the executor share. Apollo Server stands between them, and carries
 * it in the context.
 */
export interface RequestState {
  readonly scope: Scope;
  /** Set only on a transport that can stream. */
  readonly subscribe: Subscribe | undefined;
  /** Set once the operation is known to be valid. */
  plan: OperationPlan | undefined;
  /** Set while a keyed mutation runs. */
  keyedRun: KeyedRun | undefined;
  replayed: boolean;
  /** A result with errors that has already been computed. It goes through Apollo Server only to have those formatted. */
  failedResult: ExecutionResult | undefined;
}

export function createRequestState(scope: Scope, subscribe?: Subscribe): RequestState {
  return { scope, subscribe, plan: undefined, keyedRun: undefined, replayed: false, failedResult: undefined };
}

/**
 * The key is a symbol, so that it survives Apollo Server's copy of the context and can't clash with a project's own
 * keys.
 */
export const REQUEST_STATE = Symbol('request state');

export interface RequestContext extends Context {
  readonly [REQUEST_STATE]: RequestState;
}
