import { hash } from 'node:crypto';
import {
  type ExecutionResult,
  type FormattedExecutionResult,
  type GraphQLFieldResolver,
  print,
  responsePathAsArray,
} from 'graphql';
import { badInput, BreakwaterError } from '../../core/breakwater-error.ts';
import { jsonInteger, parseJson } from '../../core/values/exact-json.ts';
import { requireScope, runInScope } from '../../core/scope.ts';
import type { IdempotencyKeys } from '../../durable/idempotency/idempotency-keys.ts';
import { ownerOfKey } from '../../durable/idempotency/key-owner.ts';
import type { Context } from '../context.ts';
import { REQUEST_STATE, type RequestContext } from '../request-state.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { isFromRouter, sharedName } from '../federation-routers.ts';
import { encodable } from '../values/encodable.ts';
import { type ErrorPresenter, ReplayedError } from './error-presenter.ts';
import type { OperationPlan } from './operation-plan.ts';

export type KeyStore = Pick<IdempotencyKeys, 'claim'>;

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
  const state = context[REQUEST_STATE];
  const key = parseKey(header);
  if (!context.caller) {
    throw new BreakwaterError(
      'UNAUTHENTICATED',
      'An Idempotency-Key belongs to a caller, so it needs a token.',
    );
  }
  if (!keys) throw badKey('needs a database to be kept in, and this gateway has none');

  const claim = await keys.claim({
    ...ownerOfKey(context.caller, context.db),
    key,
    name: [...new Set(plan.rootFields.values())].join(', '),
    fingerprint: fingerprintOf(plan, variables),
    // A router sends `mutation { ours theirs alsoOurs }` here as two requests with one key.
    part: isFromRouter(plan, state.scope.headers)
      ? { of: sharedName(plan), fields: [...plan.rootFields.keys()] }
      : undefined,
  });
  if ('response' in claim) {
    state.replayed = true;
    const { data, errors } = encodable(parseJson(claim.response)) as FormattedExecutionResult;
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

/** The key is bare, or quoted as a string of RFC 8941. */
function parseKey(header: string): string {
  const quoted = /^"((?:[^"\\]|\\["\\])*)"$/.exec(header)?.[1];
  const key = quoted?.replaceAll(/\\(.)/g, '$1') ?? header;
  if (/^[\x20-\x7e]{1,255}$/.test(key)) return key;
  throw badKey('must be 1 to 255 printable ASCII characters');
}

function badKey(problem: string): BreakwaterError {
  return badInput('Idempotency-Key', problem);
}

/** The same for the same request, however its document is spaced or its variables are ordered. */
function fingerprintOf({ document, operation }: OperationPlan, variables: Variables): string {
  return digest([print(document), operation.name?.value, variables]);
}

function digest(value: unknown): string {
  const sorted = (_: string, member: unknown): unknown => {
    if (typeof member === 'bigint') return jsonInteger(member);
    if (typeof member !== 'object' || member === null || Array.isArray(member)) return member;
    return Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)));
  };
  return hash('sha256', JSON.stringify(value, sorted), 'base64url');
}
