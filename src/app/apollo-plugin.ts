import type { ApolloServerPlugin, BaseContext } from '@apollo/server';
import type { EntityManager } from '@mikro-orm/postgresql';
import { requireScope, runInScope } from '../core/scope.ts';
import { StartupError } from '../core/startup-error.ts';
import { type Duration, milliseconds } from '../core/values/duration.ts';
import type { Database } from '../database/database.ts';
import { borrowDatabase } from '../database/open-database.ts';
import { isUpstream, type Upstream } from '../upstream/upstream.ts';
import type { KeyOptions } from './apollo-keys.ts';
import { requestHooks } from './apollo-requests.ts';
import { type Breakwater, startBreakwater } from './create-breakwater.ts';
import { isStandIn } from './definitions.ts';
import type { BreakwaterOptions } from './options.ts';

export interface PluginOptions<Context extends BaseContext = BaseContext> extends Partial<
  Omit<BreakwaterOptions, 'schema' | 'gateway' | 'listen'>
> {
  /** The same as listing them in `definitions`, except that they alone never cause a connection to DATABASE_URL. */
  readonly upstreams?: readonly Upstream[];
  /** The entity manager of your own MikroORM instance, whose entities and pool `db` uses. You migrate and close it. */
  readonly em?: EntityManager;
  /** No call, retry or wait of a request starts after this long. Default 25 s. */
  readonly deadline?: Duration;
  /** Without this, a mutation with an Idempotency-Key is refused. False leaves the header to your own code. */
  readonly idempotencyKeys?: KeyOptions<Context> | false;
}

export interface BreakwaterPlugin<Context extends BaseContext = BaseContext>
  extends ApolloServerPlugin<Context>, Omit<Breakwater, 'graphql'> {}

/** The engine inside an Apollo Server that you run. It stops when the server does. */
export async function breakwaterPlugin<Context extends BaseContext = BaseContext>(
  options: PluginOptions<Context>,
): Promise<BreakwaterPlugin<Context>> {
  const { upstreams = [], definitions, em, deadline, idempotencyKeys, database, ...others } = options;
  const deadlineMs = deadline === undefined ? undefined : milliseconds(deadline, 'deadline');
  checkOptions(options);
  // A server that only calls upstreams and uses its own entity manager gets no tables of ours, and no logs.
  const hasEngineTables = Boolean(idempotencyKeys) || (definitions !== undefined && !em);
  const { breakwater, assembly } = await startBreakwater(
    {
      ...(!hasEngineTables && { log: () => {} }),
      ...others,
      definitions: [...upstreams, ...(definitions ?? [])],
      database: idempotencyKeys ? (database ?? {}) : hasEngineTables && database,
    },
    'breakwaterPlugin',
  );

  let borrowed: Database | undefined;
  const stop = (): Promise<void> => breakwater.stop().finally(() => borrowed?.close());
  try {
    borrowed = em && (await borrowDatabase(assembly.runtime, em, database || undefined));
  } catch (error) {
    await stop();
    throw error;
  }
  const db = borrowed?.db ?? breakwater.db;
  const keys = idempotencyKeys && { ...idempotencyKeys, store: assembly.durable!.keys };
  const withDeadline = <T>(work: () => T): T =>
    deadlineMs === undefined
      ? work()
      : runInScope({ ...requireScope('run()'), deadline: assembly.runtime.clock.now() + deadlineMs }, work);

  return {
    ...breakwater,
    ...requestHooks({ assembly, db, keys, deadlineMs }),
    db,
    run: (work) => breakwater.run(() => withDeadline(work)),
    stop,
    [Symbol.asyncDispose]: stop,
    serverWillStart: async () => ({ serverWillStop: stop }),
    startupDidFail: stop,
  };
}

function checkOptions<Context extends BaseContext>(options: PluginOptions<Context>): void {
  const { em, definitions = [], idempotencyKeys, database } = options;
  const problems = [
    idempotencyKeys &&
      typeof idempotencyKeys.caller !== 'function' &&
      '`idempotencyKeys` must be { caller: (context) => id }, because a key belongs to a caller',
    idempotencyKeys && database === false && '`idempotencyKeys` needs a database, but `database` is false',
    // A run may go on at any replica, where the request's entity manager and its tenant's filters don't exist.
    em &&
      definitions.some((each) => !isUpstream(each) && !isStandIn(each)) &&
      'With `em`, `definitions` may hold only upstreams and stand-ins, because background work could not follow ' +
        'your RequestContext. Leave `em` out, list your entities in `definitions`, and name tenants with db.with()',
  ].filter((problem) => typeof problem === 'string');
  if (problems.length > 0) throw new StartupError('The options of breakwaterPlugin need fixing:', problems);
}
