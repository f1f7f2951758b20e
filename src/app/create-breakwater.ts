import { z } from 'zod';
import type { Events } from '../core/events/events.ts';
import { UsageError } from '../core/usage-error.ts';
import type { Db } from '../database/db.ts';
import type { RunCheck } from '../durable/check/run-check.ts';
import { type ErasedTenant, eraseTenant } from '../durable/erasure/erase-tenant.ts';
import type { ErasedRun } from '../durable/erasure/leftovers.ts';
import type { Within } from '../durable/within/within.ts';
import type { GraphQLHandler } from '../gateway/graphql-handler.ts';
import type { WebhookHandler } from '../gateway/http/webhook-handler.ts';
import { checkOptions } from '../upstream/definition/policy-options.ts';
import { assemble, type Assembly } from './assemble.ts';
import { checkRuns } from './check-runs.ts';
import type { BreakwaterOptions } from './options.ts';

export interface Breakwater extends AsyncDisposable {
  /** Starts workflows, and runs SQL. It needs no entities. */
  readonly db: Db;
  /** Reports attempts, breakers, commits and runs, for your own metrics. */
  readonly events: Pick<Events, 'on'>;
  /** A Node request listener for `/webhooks/NAME`. */
  readonly webhooks: WebhookHandler;
  /** A Node request listener that serves `schema`, at whatever path it is mounted. */
  readonly graphql: GraphQLHandler;
  /** The console's address, if `admin` is set. */
  readonly adminUrl: string | undefined;
  /** Enqueues runs and sends signals in a transaction of your own, so that they exist if and only if it commits. */
  readonly within: Within;
  /** Removes the data of the ended run with this id, its children and tasks, and says what it left. Null if there is no such run. */
  readonly erase: (id: string) => Promise<ErasedRun | null>;
  /** Erases every ended run of the tenant with this name, and says which runs it had to leave. */
  readonly eraseTenant: (tenant: string) => Promise<ErasedTenant>;
  /** Lets your own code call upstreams. */
  readonly run: <T>(work: () => T) => T;
  /** Replays the unfinished runs against these definitions. Before a deploy, call the exported `checkRuns`, which starts nothing. */
  readonly checkRuns: () => Promise<RunCheck>;
  /** Lets running work finish, and closes everything. It is safe to call twice. */
  readonly stop: () => Promise<void>;
}

const OPTIONS = z.strictObject({
  definitions: z.unknown(),
  environment: z.custom((value) => typeof value === 'object'),
  database: z.union([z.literal(false), z.object({})]),
  dataFolder: z.string().min(1),
  schema: z.unknown(),
  gateway: z.object({}),
  listen: z.boolean(),
  admin: z.boolean(),
  traces: z.boolean(),
  workers: z.boolean(),
  log: z.function(),
} satisfies Record<keyof BreakwaterOptions, z.ZodType>);

/** Starts the engine inside a service of your own. */
export async function createBreakwater(options: BreakwaterOptions): Promise<Breakwater> {
  return (await startBreakwater(options)).breakwater;
}

/** Also gives the parts, for a way in that builds on them. */
export async function startBreakwater(
  options: BreakwaterOptions,
  caller = 'createBreakwater',
): Promise<{ breakwater: Breakwater; assembly: Assembly }> {
  checkOptions(caller, OPTIONS.partial(), options);
  const assembly = await assemble(options);
  const { db, runtime, handlers, admin, within, durable, run, stop } = assembly;
  const breakwater = {
    db,
    events: runtime.events,
    webhooks: handlers?.webhooks ?? noWebhooks,
    graphql: handlers?.graphql as GraphQLHandler,
    adminUrl: admin?.url,
    within,
    erase: async (id: string) => (await durable?.eraser.eraseNamed(id)) ?? null,
    eraseTenant: async (tenant: string) => eraseTenant(db.with({ tenant })),
    run,
    checkRuns: () => durable?.checkRuns() ?? checkRuns(options),
    stop,
    [Symbol.asyncDispose]: stop,
  };
  // Without a schema, the mistake shows where the handler is mounted, and not at the first request.
  if (!handlers?.graphql)
    Object.defineProperty(breakwater, 'graphql', { get: needSchema, enumerable: false });
  return { breakwater, assembly };
}

const noWebhooks: WebhookHandler = (_request, response, next) =>
  next ? next() : void response.writeHead(404).end();

function needSchema(): never {
  throw new UsageError('breakwater.graphql has nothing to serve. Give createBreakwater a `schema`.');
}
