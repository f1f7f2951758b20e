import { z } from 'zod';
import type { Events } from '../core/events/events.ts';
import type { Db } from '../database/db.ts';
import type { Within } from '../durable/within/within.ts';
import { checkOptions } from '../upstream/definition/policy-options.ts';
import { assemble, type Assembly } from './assemble.ts';
import type { BreakwaterOptions } from './options.ts';

export interface Breakwater extends AsyncDisposable {
  /** Starts workflows, and runs SQL. It needs no entities. */
  readonly db: Db;
  /** Reports attempts, breakers, commits and runs, for your own metrics. */
  readonly events: Pick<Events, 'on'>;
  /** A Node request listener for `/webhooks/NAME`. */
  readonly webhooks: Assembly['webhooks'];
  /** The console's address, if `admin` is set. */
  readonly adminUrl: string | undefined;
  /** Enqueues runs and sends signals in a transaction of your own, so that they exist if and only if it commits. */
  readonly within: Within;
  /** Lets your own code call upstreams. */
  readonly run: <T>(work: () => T) => T;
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
  checkOptions('createBreakwater', OPTIONS.partial(), options);
  const { db, runtime, webhooks, admin, within, run, stop } = await assemble(options);
  return {
    db,
    events: runtime.events,
    webhooks,
    adminUrl: admin?.url,
    within,
    run,
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
