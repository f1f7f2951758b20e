import { type ExecutionResult, type GraphQLFieldResolver, responsePathAsArray } from 'graphql';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import { requireScope, runInScope } from '../../core/scope.ts';
import type { Context } from '../context.ts';
import { REQUEST_STATE, type RequestContext } from '../request-state.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { badKey, claimKey, type KeyStore, parseKey } from './claim-key.ts';
import { type ErrorPresenter, ReplayedError } from './error-presenter.ts';
import type { OperationPlan } from './operation-plan.ts';

export interface KeyedMutation {
  readonly header: string;
  readonly plan: OperationPlan;
  readonly variables: Variables;
  readonly context: RequestContext;
  readonly execute: () => ExecutionResult | Promise<ExecutionResult>;
}

/** Runs a mutation that came with an Idempotency-Key, or gives the answer that its first run got. */
export async function runKeyed(
  keys: KeyStore | undefined,
  presenter: ErrorPresenter,
  { header, plan, variables, context, execute }: KeyedMutation,
): Promise<ExecutionResult> {
  const { caller, db, [REQUEST_STATE]: state } = context;
  const key = parseKey(header);
  if (!caller) {
    throw new BreakwaterError(
      'UNAUTHENTICATED',
      'An Idempotency-Key belongs to a caller, so it needs a token.',
    );
  }
  if (!keys) throw badKey('needs a database to be kept in, and this gateway has none');

  const claim = await claimKey(keys, { key, plan, variables, headers: state.scope.headers, caller, db });
  if ('stored' in claim) {
    state.replayed = true;
    const { data, errors } = claim.stored;
    return { data, errors: errors?.map((error) => new ReplayedError(error)) };
  }

  let answer: string | undefined;
  let thrown: unknown[] = [];
  try {
    state.keyedRun = claim;
    const result = await runInScope({ ...state.scope, journal: claim.journalAt() }, execute);
    thrown = result.errors?.map((error) => error.originalError ?? error) ?? [];
    answer = JSON.stringify({
      errors: result.errors?.map((error) => presenter.present(error)),
      data: result.data,
    });
    return result;
  } finally {
    await claim.finish(answer, thrown);
  }
}

/** In a keyed request, names what a resolver does by its field's response path. */
export function withOwnJournal(resolve: GraphQLFieldResolver<unknown, Context>): typeof resolve {
  return (source, args, context, info) => {
    const run = (context as Partial<RequestContext>)[REQUEST_STATE]?.keyedRun;
    if (!run) return resolve(source, args, context, info);
    const journal = run.journalAt(responsePathAsArray(info.path));
    return runInScope({ ...requireScope('A resolver'), journal }, () => resolve(source, args, context, info));
  };
}
