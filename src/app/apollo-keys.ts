import {
  type GraphQLRequestContextResponseForOperation,
  type GraphQLResponse,
  HeaderMap,
} from '@apollo/server';
import { type FormattedExecutionResult, GraphQLError } from 'graphql';
import { BreakwaterError, forClients } from '../core/breakwater-error.ts';
import type { Scope } from '../core/scope.ts';
import { UsageError } from '../core/usage-error.ts';
import type { Db } from '../database/db.ts';
import type { KeyedRun } from '../durable/idempotency/keyed-run.ts';
import { badKey, claimKey, type KeyStore, parseKey } from '../gateway/execution/claim-key.ts';
import { rootFieldsOf } from '../gateway/execution/operation-plan.ts';

type CallerId = string | number | bigint | null | undefined;

export interface KeyOptions<Context> {
  /**
   * Returns the id of the signed-in caller, or nothing if there is none. Callers with one id share their keys and the
   * stored answers, so it must be unique across tenants.
   */
  readonly caller: (context: Context) => CallerId | Promise<CallerId>;
}

export interface KeyDependencies<Context> extends KeyOptions<Context> {
  readonly store: KeyStore;
}

type Operation<Context extends object> = GraphQLRequestContextResponseForOperation<Context>;
type StoredAnswer = FormattedExecutionResult & { readonly status?: number | undefined };

/** Gives the right to run a keyed mutation in the user's own server, or else the response: a stored one or a refusal. */
export async function beginKeyed<Context extends object>(
  keys: KeyDependencies<Context> | undefined,
  operation: Operation<Context>,
  scope: Scope,
  db: Db,
): Promise<KeyedRun | GraphQLResponse> {
  try {
    const claimed = await claim(keys, operation, scope, db);
    if ('stored' in claimed) return responseOf(claimed.stored, [['idempotent-replayed', 'true']]);
    // The server's own commits can't be seen from here, so the request is taken to have made one from its start.
    await claimed.markCommitted().catch(async (error: unknown) => {
      await claimed.finish(undefined, []);
      throw error;
    });
    return claimed;
  } catch (error) {
    const shown = error instanceof GraphQLError ? error : forClients(error);
    if (!shown) throw error;
    return responseOf({ errors: [{ message: shown.message, extensions: shown.extensions }], data: null });
  }
}

async function claim<Context extends object>(
  keys: KeyDependencies<Context> | undefined,
  { request, document, operation, contextValue, requestIsBatched }: Operation<Context>,
  { headers }: Scope,
  db: Db,
): ReturnType<typeof claimKey> {
  const key = parseKey(String(headers['idempotency-key']));
  if (!keys)
    throw badKey("can't be kept, because the server's breakwaterPlugin has no `idempotencyKeys` option");
  // A client may batch a repeat with other operations, and nothing says which of them the one header is meant for.
  if (requestIsBatched) throw badKey("can't cover a batch. Send the mutation in a request of its own");
  const id = await keys.caller(contextValue);
  if (id == null || id === '')
    throw new BreakwaterError(
      'UNAUTHENTICATED',
      'An Idempotency-Key belongs to a caller, so it needs one who is signed in.',
    );
  if (typeof id !== 'string' && typeof id !== 'bigint' && !Number.isSafeInteger(id))
    throw new UsageError("idempotencyKeys.caller must return the caller's id as text or as a whole number.");
  const plan = { document, operation: operation!, rootFields: rootFieldsOf(document, operation!) };
  const variables = request.variables ?? {};
  return claimKey(keys.store, { key, plan, variables, headers, caller: { id: String(id) }, db });
}

/** Stores the response. Without one that can be stored, a repeat gets OUTCOME_UNKNOWN. */
export async function finishKeyed(run: KeyedRun, response?: Partial<GraphQLResponse>): Promise<void> {
  let answer: string | undefined;
  try {
    if (response?.body?.kind !== 'single') return;
    const { errors, data } = response.body.singleResult;
    answer = JSON.stringify({ errors, data, status: response.http?.status } satisfies StoredAnswer);
  } finally {
    await run.finish(answer, []);
  }
}

function responseOf(
  { status, ...singleResult }: StoredAnswer,
  headers?: [string, string][],
): GraphQLResponse {
  return { http: { status, headers: new HeaderMap(headers) }, body: { kind: 'single', singleResult } };
}
