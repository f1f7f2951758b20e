import type { ApolloServerPlugin, GraphQLRequestListener, HeaderMap } from '@apollo/server';
import type { EntityManager } from '@mikro-orm/postgresql';
import { forClients } from '../core/breakwater-error.ts';
import { Cancellation } from '../core/cancellation.ts';
import { type Duration, milliseconds } from '../core/values/duration.ts';
import type { Events } from '../core/events/events.ts';
import { createRuntime, type Runtime } from '../core/runtime.ts';
import {
  ANSWERED,
  asScopeDb,
  createScope,
  DEFAULT_DEADLINE_MS,
  enterScope,
  runInScope,
} from '../core/scope.ts';
import { type Environment, SettingsReader } from '../core/settings/settings-reader.ts';
import type { Db } from '../database/db.ts';
import { borrowDatabase, type DatabaseOptions } from '../database/open-database.ts';
import { encodableMembers } from '../gateway/values/encodable.ts';
import { sendExactly } from '../gateway/values/exact-scalars.ts';
import { guardStrayCalls } from '../upstream/stray-call-guard.ts';
import { readUpstreamSettings } from '../upstream/upstream-settings.ts';
import type { Upstream } from '../upstream/upstream.ts';
import { Upstreams } from '../upstream/upstreams.ts';
import { absentDb } from './absent-db.ts';
import { Shutdown } from './shutdown.ts';

export interface PluginOptions {
  readonly upstreams?: readonly Upstream[];
  /** The entity manager of your own MikroORM instance, whose entities and pool are used. You migrate and close it. */
  readonly em?: EntityManager;
  readonly database?: Omit<DatabaseOptions, 'orm' | 'password'>;
  /** No call, retry or wait of a request starts after this long. Default 25 s. */
  readonly deadline?: Duration;
  /** Holds each upstream's `NAME_URL` and credentials. Default `process.env`. */
  readonly environment?: Environment;
}

export interface BreakwaterPlugin extends ApolloServerPlugin {
  /** The database handle. Put it in your context, or use it directly. */
  readonly db: Db;
  /** Reports attempts, breakers and commits, for your logs and metrics. */
  readonly events: Pick<Events, 'on'>;
  /** Lets code outside a resolver, such as your `context` function or a job, call upstreams. */
  run<T>(work: () => T): T;
}

/** The upstreams and the unit of work, inside an Apollo Server that you run. It stops when the server does. */
export async function breakwaterPlugin(options: PluginOptions): Promise<BreakwaterPlugin> {
  const deadlineMs = milliseconds(options.deadline ?? DEFAULT_DEADLINE_MS, 'deadline');
  const reader = new SettingsReader(options.environment ?? process.env);
  const settings = readUpstreamSettings(reader, options.upstreams ?? []);
  reader.assertValid();

  const runtime = createRuntime();
  const database = options.em && (await borrowDatabase(runtime, options.em, options.database));
  const upstreams = new Upstreams(runtime, settings);
  const shutdown = new Shutdown();
  shutdown.defer(guardStrayCalls());
  shutdown.defer(() => database?.close());
  shutdown.defer(() => upstreams.close());

  return {
    db: database?.db ?? absentDb,
    events: runtime.events,
    run: (work) => runInScope(createScope(runtime, { deadline: runtime.clock.now() + deadlineMs }), work),
    requestDidStart: async ({ request }) => inOwnScope(runtime, deadlineMs, request.http?.headers),
    serverWillStart: async () => ({
      schemaDidLoadOrUpdate: ({ apiSchema }) => sendExactly(apiSchema),
      serverWillStop: () => shutdown.run(),
    }),
    startupDidFail: () => shutdown.run(),
  };
}

function inOwnScope(
  runtime: Runtime,
  deadlineMs: number,
  headers: HeaderMap | undefined,
): GraphQLRequestListener<object> {
  const scope = createScope(runtime, {
    deadline: runtime.clock.now() + deadlineMs,
    headers: Object.fromEntries(headers ?? []),
    answered: new Cancellation(),
  });
  return {
    // Apollo Server calls this from the function that goes on to execute, so every resolver inherits the scope.
    executionDidStart: async ({ contextValue }) => {
      scope.db = asScopeDb((contextValue as { db?: unknown }).db);
      enterScope(scope);
    },
    // This hook runs before `formatError`, which therefore sees the error that is meant for the client.
    async didEncounterErrors({ errors }) {
      for (const error of errors) {
        const shown = forClients(error.originalError);
        if (shown && shown !== error.originalError)
          Object.assign(error, { message: shown.message, extensions: shown.extensions });
      }
    },
    async willSendResponse({ response: { body } }) {
      scope.answered!.cancel(ANSWERED);
      if (body.kind !== 'single') return;
      const result = body.singleResult;
      if (scope.notices.length > 0) result.extensions = { ...result.extensions, notices: scope.notices };
      result.errors &&= result.errors.map((error) =>
        error.extensions ? { ...error, extensions: encodableMembers(error.extensions) } : error,
      );
    },
  };
}
