import { afterAll, afterEach, beforeAll, beforeEach } from '@jest/globals';
import { type Sandbox, startSandbox } from 'breakwater';
import { Member } from '../../datasources/database/member.ts';
import { MembersAndPosts } from '../../datasources/database/migrations/20270104000000-members-and-posts.ts';
import { Shop } from '../../datasources/database/migrations/20270104000100-shop.ts';
import { ActionUrl } from '../../datasources/database/migrations/20270104000200-action-url.ts';
import { PlacedAt } from '../../datasources/database/migrations/20270104000300-placed-at.ts';
import { Order } from '../../datasources/database/order.ts';
import { Product } from '../../datasources/database/product.ts';
import { notifications } from '../../datasources/notifications.ts';
import { payments } from '../../datasources/payments.ts';
import { points } from '../../datasources/points.ts';
import { notificationsStandIn } from '../../sandbox/notifications.ts';
import { paymentsStandIn } from '../../sandbox/payments.ts';
import { pointsStandIn } from '../../sandbox/points.ts';
import type { EventMap, EventName } from '../../src/core/events/events.ts';
import { createRuntime, type Runtime } from '../../src/core/runtime.ts';
import { createScope, runInScope } from '../../src/core/scope.ts';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import type { Database } from '../../src/database/database.ts';
import { openDatabase } from '../../src/database/open-database.ts';
import type { Definition } from '../../src/durable/definition.ts';
import { readDurableSettings } from '../../src/durable/durable-settings.ts';
import { Durable } from '../../src/durable/durable.ts';
import type { Replicas } from '../../src/core/replicas.ts';
import { readUpstreamSettings } from '../../src/upstream/upstream-settings.ts';
import type { Upstream } from '../../src/upstream/upstream.ts';
import { Upstreams } from '../../src/upstream/upstreams.ts';
import { createTestDatabase, type TestDatabase } from '../support/postgres.ts';

export interface EngineOptions {
  environment?: Record<string, string>;
  workers?: boolean;
  database?: Database;
  upstreams?: Upstream[];
  runtime?: Partial<Runtime>;
  replicas?: Replicas;
}

export type Engine = Awaited<ReturnType<ReturnType<typeof useEngines>['start']>>;

export function connect(url: string | undefined, mayMigrate = true, more: any[] = []) {
  const settings = { url, poolSize: 5, backgroundPoolSize: 3, mayMigrate };
  return openDatabase(createRuntime(), { settings, entities: [Member, Product, Order, ...more] });
}

/**
 * One database for a file, on PostgreSQL where there is one, and for each test a fresh sandbox and as many
 * replicas of this layer as it starts.
 */
export function useEngines({ entities = [] as any[], tables = '', embedded = false } = {}) {
  let testDatabase: TestDatabase | undefined;
  const stops: (() => Promise<void>)[] = [];

  const suite = {
    database: undefined as unknown as Database,
    sandbox: undefined as unknown as Sandbox,
    sql: (text: string, values?: unknown[]) => suite.database.db.query<any>(text, values),
    statusOf: async (id: string) =>
      (
        await suite.sql(
          `select case when parked then 'parked' else status end as status from breakwater.run where reference = $1`,
          [id],
        )
      )[0]?.status,
    deductions: () => suite.sandbox.state(pointsStandIn).ledger,
    charges: (provider = 0) => suite.sandbox.state(paymentsStandIn, provider).ledger,

    /** As if the replicas that hold runs had been silent for too long. */
    async expireLeases() {
      await suite.sql(`update breakwater.run set leased_until = now() - interval '1 ms'`);
    },

    async start(workflows: Definition[], options: EngineOptions = {}) {
      const { database = suite.database } = options;
      const runtime = createRuntime(options.runtime);
      const reader = new SettingsReader({ ...suite.sandbox.environment, ...options.environment });
      const upstreams = new Upstreams(
        runtime,
        readUpstreamSettings(reader, [points, payments, notifications, ...(options.upstreams ?? [])]),
      );
      const settings = readDurableSettings(reader, workflows);
      reader.assertValid();
      const durable = await Durable.open(runtime, database, settings, options.replicas);
      const stop = () => durable.stop().then(() => upstreams.close());
      stops.push(stop);
      const run = <T>(work: () => T) => runInScope(createScope(runtime), work);
      const record = <Name extends EventName>(name: Name) => {
        const seen: EventMap[Name][] = [];
        runtime.events.on(name, (event) => seen.push(event));
        return seen;
      };
      if (options.workers) durable.start();
      const unitOfWork: Database['db']['unitOfWork'] = (work) => run(() => durable.db.unitOfWork(work));
      return { runtime, durable, upstreams, db: durable.db, run, unitOfWork, record, stop };
    },
  };

  beforeAll(async () => {
    testDatabase = process.env.TEST_DATABASE_URL && !embedded ? await createTestDatabase() : undefined;
    suite.database = await connect(testDatabase?.url, true, entities);
    await suite.database.migrateProject(
      [MembersAndPosts, Shop, ActionUrl, PlacedAt].map((type) => ({
        name: type.name,
        load: async () => type,
      })),
    );
    if (tables) await suite.sql(tables);
    await suite.database.mapEntities();
  });
  beforeEach(async () => {
    suite.sandbox = await startSandbox([pointsStandIn, paymentsStandIn, notificationsStandIn], { seed: 1 });
  });
  afterEach(async () => {
    await suite.sandbox.heal();
    await Promise.all(stops.splice(0).map((stop) => stop()));
    await suite.sandbox.stop();
    const tables = ['run', 'entry', 'signal', 'reconciliation_mark', 'finding'];
    const all = [...tables.map((name) => `breakwater.${name}`), 'orders', 'products'];
    await suite.sql(all.map((table) => `delete from ${table}`).join(';'));
  });
  afterAll(async () => {
    await suite.database.close();
    await testDatabase?.drop();
  });
  return suite;
}

/** A point at which a test holds some work, and knows that the work has come to it. */
export function gate() {
  const [reached, opened] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  return {
    reached: reached.promise,
    open: () => opened.resolve(),
    pass: () => (reached.resolve(), opened.promise),
  };
}
