import type { ApolloServerPlugin, BaseContext, GraphQLRequestListener, HeaderMap } from '@apollo/server';
import {
  type FormattedExecutionResult,
  type GraphQLSchema,
  isScalarType,
  isSpecifiedScalarType,
} from 'graphql';
import { forClients } from '../core/breakwater-error.ts';
import { Cancellation } from '../core/cancellation.ts';
import {
  ANSWERED,
  asScopeDb,
  createScope,
  DEFAULT_DEADLINE_MS,
  enterScope,
  runInScope,
} from '../core/scope.ts';
import type { Db } from '../database/db.ts';
import { encodable, encodableMembers } from '../gateway/values/encodable.ts';
import { BigintResults } from './apollo-bigints.ts';
import { beginKeyed, finishKeyed, type KeyDependencies } from './apollo-keys.ts';
import type { Assembly } from './assemble.ts';

interface HookDependencies<Context> {
  readonly assembly: Assembly;
  readonly db: Db;
  readonly deadlineMs: number | undefined;
  /** False if the server deals with the header itself. */
  readonly keys: KeyDependencies<Context> | false | undefined;
}

type Finish = (response?: Parameters<typeof finishKeyed>[1]) => Promise<void>;

/** Gives each operation of the user's Apollo Server a scope, and keeps its idempotency key. */
export function requestHooks<Context extends BaseContext>({
  assembly,
  db,
  keys,
  deadlineMs = DEFAULT_DEADLINE_MS,
}: HookDependencies<Context>): ApolloServerPlugin<Context> {
  const { runtime } = assembly;
  /** The keyed mutations that are running, by Apollo Server's context of the request. */
  const running = new WeakMap<object, Finish>();
  const bigints = new BigintResults();

  function listenerFor(headers: HeaderMap | undefined): GraphQLRequestListener<Context> {
    const deadline = runtime.clock.now() + deadlineMs;
    let scope = createScope(runtime, {
      deadline,
      headers: Object.fromEntries(headers ?? []),
      answered: new Cancellation(),
    });
    return {
      // This comes after every plugin's `didResolveOperation`, so a request that one of them refuses gets no stored answer.
      async responseForOperation(request) {
        const isKeyed = request.operation?.operation === 'mutation' && headers?.has('idempotency-key');
        if (!isKeyed || keys === false) return null;
        const own = (dbIn(request.contextValue) as Db | undefined) ?? db;
        const run = await runInScope(scope, () => beginKeyed(keys, request, scope, own));
        if ('body' in run) return run;
        const finished = Promise.withResolvers<void>();
        // A stop waits for the answer to be stored, even if the client has left.
        void assembly.run(() => finished.promise);
        running.set(request, (response) => {
          running.delete(request);
          return finishKeyed(run, response).finally(finished.resolve);
        });
        scope = { ...scope, journal: run.journalAt() };
        return null;
      },
      // Apollo Server calls this from the function that goes on to execute, so every resolver inherits the scope.
      executionDidStart: async ({ contextValue, schema }) => {
        scope.db = dbIn(contextValue);
        enterScope(scope);
        return bigints.prepare(schema, contextValue);
      },
      // This hook runs before `formatError`, which therefore sees the error that is meant for the client.
      async didEncounterErrors({ errors }) {
        for (const error of errors) {
          const shown = forClients(error.originalError);
          if (shown && shown !== error.originalError)
            Object.assign(error, { message: shown.message, extensions: shown.extensions });
        }
      },
      async willSendResponse(request) {
        const { response, schema } = request;
        if (response.body.kind === 'single') {
          const result = response.body.singleResult;
          if (scope.notices.length > 0) result.extensions = { ...result.extensions, notices: scope.notices };
          encodeBigints(result, schema);
        }
        scope.answered!.cancel(ANSWERED);
        await running.get(request)?.(response);
      },
    };
  }

  return {
    requestDidStart: async ({ request }) => listenerFor(request.http?.headers),
    unexpectedErrorProcessingRequest: async ({ requestContext }) => running.get(requestContext)?.(),
  };
}

function dbIn(context: object): ReturnType<typeof asScopeDb> {
  return asScopeDb((context as { db?: unknown }).db);
}

const hasCustomScalars = new WeakMap<GraphQLSchema, boolean>();

/** The schema's scalars are the user's and stay as they are, so a custom scalar's bigints are found in the result. */
function encodeBigints(result: FormattedExecutionResult, schema: GraphQLSchema): void {
  result.errors &&= result.errors.map((error) =>
    error.extensions ? { ...error, extensions: encodableMembers(error.extensions) } : error,
  );
  if (!hasCustomScalars.has(schema)) {
    const types = Object.values(schema.getTypeMap());
    hasCustomScalars.set(
      schema,
      types.some((type) => isScalarType(type) && !isSpecifiedScalarType(type)),
    );
  }
  if (!result.data || !hasCustomScalars.get(schema)) return;
  try {
    result.data = encodable(result.data) as typeof result.data;
  } catch {
    // The server's own `stringifyResult` decides about a value that JSON can't hold.
  }
}
