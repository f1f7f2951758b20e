import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import { Type } from '@mikro-orm/core';
import { type Db, defineEntity, idempotentWrite, Migration, p, read, upstream, write } from 'breakwater';
import { type Application, startApplication } from '../../src/app/application.ts';
import { TestApp } from '../../src/app/testing/test-app.ts';
import type { Definition } from '../../src/durable/definition.ts';
import { buildSchema } from '../../src/gateway/schema/build-schema.ts';
import { createTestDatabase, type TestDatabase } from '../support/postgres.ts';
import { ROOT } from '../support/replica.ts';

export class Kilowatts {
  readonly amount: number;

  constructor(amount: number) {
    this.amount = amount;
  }

  plus(amount: number) {
    return new Kilowatts(this.amount + amount);
  }
}

class KilowattsType extends Type<Kilowatts, number> {
  override convertToDatabaseValue = (value: Kilowatts) => value?.amount;
  override convertToJSValue = (value: number) => new Kilowatts(value);
  override getColumnType = () => 'int';
}

export const Socket = defineEntity({
  name: 'Socket',
  properties: { id: p.integer().primary(), line: () => p.manyToOne(Line).ref() },
});

export const Line = defineEntity({
  name: 'Line',
  properties: {
    id: p.integer().primary(),
    load: p.type(KilowattsType),
    version: p.integer().version(),
    sockets: () => p.oneToMany(Socket).mappedBy('line'),
  },
});

export const Meter = defineEntity({
  name: 'Meter',
  properties: {
    id: p.integer().primary(),
    tenant: p.text(),
    credit: p.integer(),
    dueAt: p.datetime().nullable(),
    state: p.text(),
  },
});

class Meters extends Migration {
  override up() {
    this.addSql(`
      create table meter (id int primary key, tenant text not null, credit int not null, due_at timestamptz, state text not null);
      alter table meter enable row level security;
      create policy own on meter using (tenant = current_setting('app.tenant', true));
      create table line (id int primary key, load int not null, version int not null default 1);
      create table socket (id int primary key, line_id int not null);
      insert into socket values (1, 1), (2, 1);
      create table note (text text not null, token text);
      create function add_credit(int) returns int language sql as 'update meter set credit = credit + $1 where id = 1 returning credit'`);
  }
}

/** The bank's books, and its troubles: each function may throw, or hold its call. */
export const world = {
  debits: [] as { meter: number; key: string | undefined }[],
  letters: [] as unknown[],
  onRead: (_meter: number): unknown => undefined,
  afterWrite: (_meter: number): unknown => undefined,
};

/** Thrown text is the bank's refusal. */
const refusals = {
  classifyError: (error: unknown) => (typeof error === 'string' ? { refused: error } : undefined),
};

export const bank = upstream('bank', {
  retry: { retries: 0 },
  operations: {
    tariff: read(async (meter: number) => (await world.onRead(meter), 7)),
    debit: idempotentWrite(async (meter: number, { idempotencyKey: key }) => {
      if (!world.debits.some((debit) => debit.key === key)) world.debits.push({ meter, key });
      await world.afterWrite(meter);
      return 'debited';
    }, refusals),
    post: write(async (letter: any) => {
      world.letters.push(letter);
      await world.afterWrite(letter);
      return 'posted';
    }, refusals),
  },
});

/** Fails the first `times` calls, of one meter or of all. */
export function failing(times: number, only?: number) {
  return (meter: number) => {
    if ((only === undefined || meter === only) && times-- > 0) throw new Error('The line is down.');
  };
}

export const credit = (db: Db, id: number, amount: number) =>
  db.update(Meter, id, (meter) => void (meter.credit += amount));

export interface Billing {
  sdl?: string;
  resolvers?: object;
  gateway?: object;
  workflows?: Definition[];
  upstreams?: object[];
  environment?: Record<string, string>;
  /** On PGlite, even where there is a server. */
  embedded?: boolean;
}

/** A utility's billing, as a project of its own with as many replicas as a test starts. */
export function useBilling({
  sdl = '',
  resolvers = {},
  gateway,
  workflows = [],
  upstreams = [],
  environment: common,
  embedded = false,
}: Billing) {
  let database: TestDatabase | undefined;
  const replicas: Application[] = [];
  const suite = {
    app: undefined as unknown as TestApp,
    first: undefined as unknown as Application,
    sql: (text: string, values?: unknown[]) => suite.first.database!.db.query<any>(text, values),
    credits: async () => (await suite.sql('select credit from meter order by id')).map((row) => row.credit),
    /** Through the fleet, whose next heartbeat would undo what is set at one replica. */
    forceBreaker: (mode: 'open' | 'closed') => suite.first.fleet.forceBreaker({ upstream: 'bank', mode }),
    async start(workers = false, environment = {}) {
      const schema = buildSchema(
        [{ name: 'billing.graphql', text: `type Query { ok: Boolean } ${sdl}` }],
        [{ name: 'billing.ts', resolvers: { Query: { ok: () => true }, ...resolvers } as never }],
      );
      const migrations = [{ name: 'meters', load: async () => Meters }];
      const project = {
        root: ROOT,
        gateway,
        schema,
        definitions: [bank, ...upstreams, Meter, Line, Socket, ...workflows],
        migrations,
      };
      const settings = {
        NODE_ENV: 'test',
        PORT: '0',
        LOG_LEVEL: 'silent',
        SHUTDOWN_DELAY_MS: '0',
        JWT_SECRET: 's'.repeat(40),
      };
      const app = await startApplication(project as never, {
        workers,
        throwaway: true,
        environment: { ...settings, DATABASE_URL: database?.url, ...common, ...environment },
      });
      await app.fleet.forceBreaker({ upstream: 'bank', mode: 'closed' });
      replicas.push(app);
      return app;
    },
  };

  beforeAll(async () => {
    database = process.env.TEST_DATABASE_URL && !embedded ? await createTestDatabase() : undefined;
    suite.first = await suite.start();
    suite.app = new TestApp(suite.first);
  });
  beforeEach(async () => {
    await Promise.all(replicas.splice(1).map((app) => app.stop()));
    Object.assign(world, { debits: [], letters: [], onRead() {}, afterWrite() {} });
    await suite.forceBreaker('closed');
    await suite.sql(`
      delete from breakwater.run; delete from breakwater.entry; delete from breakwater.signal; delete from note; delete from meter;
      delete from line; insert into line values (1, 0);
      insert into meter select n, case when n < 4 then 'a' else 'b' end, 0, now() - interval '1 day', 'new' from generate_series(1, 4) n`);
  });
  afterAll(async () => {
    await Promise.all(replicas.map((app) => app.stop()));
    await database?.drop();
  });
  return suite;
}
