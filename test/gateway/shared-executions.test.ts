import { AsyncLocalStorage } from 'node:async_hooks';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { forbidden } from '../../src/core/breakwater-error.ts';
import { systemClock } from '../../src/core/clock.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { currentScope, DEFAULT_DEADLINE_MS } from '../../src/core/scope.ts';
import { DEFAULT_LENS } from '../../src/database/catalog/lens.ts';
import { withOrigin } from '../../src/database/watches/watched-value.ts';
import { JournaledDb } from '../../src/durable/effects/journaled-db.ts';
import { SharedExecution } from '../../src/gateway/subscriptions/sharing/shared-executions.ts';
import { read, upstream } from '../../src/upstream/public.ts';
import { Upstreams } from '../../src/upstream/upstreams.ts';
import { Account, insert, usePostgres } from '../database/fixture.ts';
import { freePort } from '../support/free-port.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { propertyOptions } from '../support/property.ts';
import { until } from '../support/until.ts';
import { serve, type Served } from './support/serve.ts';
import { clients, subscribe, TRANSPORTS } from './support/subscribers.ts';

/** Node 22 doesn't show what an async context holds, so nothing is shared there. */
const SHARES = Number.parseInt(process.versions.node) >= 24;
const FIELDS = ['a', 'b'];
const sdl = `
  scalar JSON
  type Query { hello: String }
  type Subscription { changed(word: String!): Row @public }
  type Row {
    balance: Int  execution: Int  secret: String @scope(name: "admin")
    ${FIELDS.map((name) => `${name}(word: String!): JSON`).join(' ')}
  }`;

interface Subscriber {
  /** Null for a subscriber without a token. */
  readonly name: string | null;
  readonly isAdmin: boolean;
  readonly word: string;
}

const tenantOf = (name: string | null) => (name === 'cy' ? 'south' : 'north');
const nameIn = ({ caller }: any) => caller?.id ?? null;
const nameOf = ({ name }: Subscriber) => name;
const ambient = new AsyncLocalStorage<string | null>();
/** Jest's own store would reach event streams, but not WebSockets, and so keep the two apart. */
const outsideJest = AsyncLocalStorage.snapshot();
const HIDDEN = Symbol('hidden');
const owners = new WeakMap<object, string | null>();

/** What a subscriber's generator may do to its row, and how a resolver then finds the subscriber's name in it. */
const SOURCES = {
  untouched: [(row) => row, undefined],
  copied: [(row, name) => ({ ...row, label: name }), (row) => row.label],
  changed: [(row, name) => Object.assign(row, { label: name }), (row) => row.label],
  nested: [(row, name) => (row.tags.list.push(name), row), (row) => row.tags.list[1]],
  onDate: [(row, name) => ((row.seenAt.by = name), row), (row) => row.seenAt.by],
  symbol: [(row, name) => Object.assign(row, { [HIDDEN]: name }), (row) => row[HIDDEN]],
  unlisted: [(row, value) => Object.defineProperty(row, 'by', { value }), (row) => row.by],
  inherited: [(row, name) => Object.setPrototypeOf(row, { by: name }), (row) => row.by],
  proxy: [
    (row, name) => {
      row.tags = new Proxy(row.tags, { get: (tags, key) => (key === 'by' ? name : tags[key]) });
      return row;
    },
    (row) => row.tags.by,
  ],
} satisfies Record<string, [(row: any, name: string | null) => unknown, ((row: any) => unknown) | undefined]>;

describeOnPostgres('subscribers to one watched row', () => {
  const suite = usePostgres();
  let echo: { name(): Promise<any> };
  let source: keyof typeof SOURCES = 'untouched';
  let behaviours: (keyof typeof BEHAVIOURS)[] = [];
  let usesAsyncContext = false;
  let [id, balance, executions, waiting] = [0, 0, 0, 0];
  const gateways = {} as Record<'plain' | 'hooked', Served>;
  const cleanUps: (() => unknown)[] = [];

  /** What a resolver may do, what a subscriber who is alone would get from it, and whether that may be shared. */
  const BEHAVIOURS = {
    argument: [(_, { word }) => word, ({ word }) => word, true],
    info: [(_, __, ___, info) => info.variableValues.word, ({ word }) => word, true],
    read: [async (_, __, { db }) => (await db.get(Account, id)).balance, () => balance, true],
    tenant: [
      (_, __, { db }) => db.lens.tenant ?? null,
      ({ name }, hooked) => (hooked ? tenantOf(name) : null),
      true,
    ],
    caller: [(_, __, context) => nameIn(context), nameOf, false],
    spread: [(_, __, context) => nameIn({ ...context }), nameOf, false],
    descriptor: [
      (_, __, context) => Object.getOwnPropertyDescriptor(context, 'caller')!.value?.id ?? null,
      nameOf,
      false,
    ],
    has: [(_, __, context) => 'isAnn' in context, ({ name }, hooked) => hooked && name === 'ann', false],
    afterRead: [(_, __, context) => context.db.get(Account, id).then(() => nameIn(context)), nameOf, false],
    whenEncoded: [(_, __, context) => ({ toJSON: () => nameIn(context) }), nameOf, false],
    inOneBranch: [
      (row, _, context) => (row.balance % 2 === 0 ? nameIn(context) : 'odd'),
      ({ name }) => (balance % 2 === 0 ? name : 'odd'),
      undefined,
    ],
    upstream: [async () => (await echo.name()).name, nameOf, false],
    sql: [async (_, __, { db }) => (await db.query('select 1 as one'))[0].one, () => 1, false],
    unitOfWork: [(_, __, { db }) => db.unitOfWork(() => 1), () => 1, false],
    error: [() => forbidden('No.'), () => null, false],
    row: [
      (row) => SOURCES[source][1]?.(row) ?? null,
      ({ name }) => (source !== 'untouched' && name === 'bob' ? name : null),
      true,
    ],
    asyncContext: [
      () => ambient.getStore() ?? null,
      ({ name }, hooked) => (hooked && usesAsyncContext ? name : null),
      true,
    ],
  } satisfies Record<
    string,
    [(...given: any[]) => unknown, (subscriber: Subscriber, hooked: boolean) => unknown, boolean | undefined]
  >;

  async function* changes(_: unknown, __: unknown, context: any) {
    for await (const row of context.db.watch(Account, id)) {
      owners.set(row, nameIn(context));
      // Only one subscriber's row is tampered with, so it may come before or after an execution that is shared.
      yield nameIn(context) === 'bob' ? SOURCES[source][0](row, 'bob') : row;
      waiting += 1;
    }
  }

  beforeAll(async () => {
    const { runtime } = suite;
    const port = await freePort();
    const server = createServer(({ headers: { authorization } }, response) => {
      const claims =
        authorization && JSON.parse(Buffer.from(authorization.split('.')[1]!, 'base64url').toString());
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ name: claims?.sub ?? null }));
    }).listen(port, '127.0.0.1');
    const service = upstream('echo', {
      url: `http://127.0.0.1:${port}`,
      forwardHeaders: ['authorization'],
      operations: { name: read('GET') },
    });
    const upstreams = Upstreams.standalone(runtime, service);
    echo = service as never;
    cleanUps.push(() => upstreams.close().then(() => server.close()));

    id = await insert(suite.db, 'account', { balance, tags: '{"list":[1]}', seen_at: '2020-01-01' });
    const resolverOf =
      (index: number) =>
      (...given: unknown[]) =>
        (BEHAVIOURS[behaviours[index]!][0] as (...given: unknown[]) => unknown)(...given);
    const resolvers = {
      Query: { hello: () => 'hi' },
      Subscription: { changed: { subscribe: changes, resolve: (row: unknown) => row } },
      Row: {
        execution: () => (executions += 1),
        secret: () => 'hunter2',
        ...Object.fromEntries(FIELDS.map((name, index) => [name, resolverOf(index)])),
      },
    };
    const context = (given: any) => {
      const name = nameIn(given);
      if (usesAsyncContext) ambient.enterWith(name);
      return { db: given.db.with({ tenant: tenantOf(name) }), ...(name === 'ann' && { isAnn: true }) };
    };
    const fixture = { sdl, resolvers, runtime, db: new JournaledDb(runtime, suite.db) };
    gateways.plain = await outsideJest(serve, fixture);
    gateways.hooked = await outsideJest(serve, { ...fixture, options: { context } });
    cleanUps.unshift(...Object.values(gateways).map((gateway) => () => gateway.drain(2000)));
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
  });

  const oneOf = <Choices extends object>(choices: Choices) =>
    fc.constantFrom(...(Object.keys(choices) as (keyof Choices)[]));
  const seldom = fc.constantFrom(false, false, false, true);
  const cases = fc.record({
    hooked: fc.boolean(),
    usesAsyncContext: seldom,
    asksSecret: seldom,
    source: fc.oneof(fc.constant('untouched' as const), oneOf(SOURCES)),
    behaviours: fc.array(oneOf(BEHAVIOURS), { minLength: 1, maxLength: FIELDS.length }),
    subscribers: fc.array(
      fc.record({
        name: fc.constantFrom('ann', 'bob', 'cy', null),
        isAdmin: seldom,
        word: fc.constantFrom('yes', 'yes', 'yes', 'non'),
        transport: fc.constantFrom(...TRANSPORTS),
      }),
      { minLength: 2, maxLength: 6 },
    ),
  });
  type Case = typeof cases extends fc.Arbitrary<infer Given> ? Given : never;

  /** Gives each subscriber's result for one change. All of them are waiting for it, so one read serves them. */
  async function resultsOf(given: Case) {
    ({ source, behaviours, usesAsyncContext } = given);
    const gateway = gateways[given.hooked ? 'hooked' : 'plain'];
    const selection = behaviours.map((_, index) => `${FIELDS[index]}(word: $word)`).join(' ');
    const query = `subscription ($word: String!) { changed(word: $word) { balance execution ${selection} ${given.asksSecret ? 'secret' : ''} } }`;
    const opened = [];
    waiting = 0;
    try {
      for (const { name, isAdmin, transport, word } of given.subscribers) {
        const token = name === null ? undefined : await gateway.as(name, ...(isAdmin ? ['admin'] : []));
        const client = clients[transport](gateway.url, token?.authorization);
        const stream = client.iterate({ query, variables: { word } });
        opened.push({ client, stream });
        await stream.next();
      }
      await until(() => waiting === opened.length);
      await suite.db.update(Account, id, (row) => void (row.balance = balance += 1));
      return await Promise.all(opened.map(async ({ stream }): Promise<any> => (await stream.next()).value));
    } finally {
      for (const { client, stream } of opened) await stream.return!().then(() => client.dispose());
    }
  }

  async function check(given: Case) {
    const { hooked, asksSecret, subscribers } = given;
    const results = await resultsOf(given);
    const maySeeSecret = ({ name, isAdmin }: Subscriber) => name !== null && isAdmin;
    expect(results.map(({ data }) => data.changed)).toEqual(
      subscribers.map((each) => ({
        balance,
        execution: expect.any(Number),
        ...Object.fromEntries(behaviours.map((name, i) => [FIELDS[i], BEHAVIOURS[name][1](each, hooked)])),
        ...(asksSecret && { secret: maySeeSecret(each) ? 'hunter2' : null }),
      })),
    );

    const isShareable = SHARES && behaviours.every((name) => BEHAVIOURS[name][2] ?? balance % 2 === 1);
    const audiences = subscribers.map((each, index) => {
      const { name, isAdmin, word } = each;
      const isAlone = (name === 'bob' && source !== 'untouched') || (asksSecret && !maySeeSecret(each));
      return !isShareable || isAlone
        ? index
        : [word, name && isAdmin, hooked && tenantOf(name), hooked && usesAsyncContext && name].join();
    });
    const groupsOf = (keys: unknown[]) => keys.map((key) => keys.indexOf(key));
    expect(groupsOf(results.map(({ data }) => data.changed.execution))).toEqual(groupsOf(audiences));
  }

  const several = ['ann', 'bob', 'cy', 'dee'].map((name) => ({
    name,
    isAdmin: false,
    word: 'yes',
    transport: 'websocket',
  }));
  const usual = {
    hooked: true,
    usesAsyncContext: false,
    asksSecret: false,
    source: 'untouched',
    subscribers: several,
  };

  test("each gets what it would get alone, and they share exactly the executions that used nothing of anyone's", async () => {
    const examples = [
      ...Object.keys(BEHAVIOURS).map((name) => ({ ...usual, behaviours: [name] })),
      ...Object.keys(SOURCES).map((name, i) => ({
        ...usual,
        hooked: i % 2 === 0,
        source: name,
        behaviours: ['row'],
      })),
      { ...usual, usesAsyncContext: true, behaviours: ['asyncContext'] },
    ].map((example) => [example as Case] as [Case]);
    await fc.assert(fc.asyncProperty(cases, check), {
      ...propertyOptions({ seed: 31, numRuns: 70 }),
      examples,
    });
  });

  test("not even the row's identity leads a shared execution to its subscriber", async () => {
    const { row } = BEHAVIOURS;
    BEHAVIOURS.row = [(given) => owners.get(given) ?? null, row[1], true];
    const results = await resultsOf({ ...usual, behaviours: ['row'] } as Case).finally(
      () => (BEHAVIOURS.row = row),
    );
    expect(results.map(({ data }) => data.changed.a)).toEqual(
      several.map(({ name }) => (SHARES ? null : name)),
    );
  });
});

/** Gives each subscriber's second event, which stands for one read of a watch that served them all. */
async function secondEvents(
  fields: object,
  selection: string,
  context?: (given: any, isSecond: boolean) => object,
  runtime = createRuntime(),
) {
  const { promise: changed, resolve: change } = Promise.withResolvers<void>();
  let isSecond = false;
  const origin = { read: {}, remake: () => ({ balance: 1 }) };
  async function* twice() {
    yield { balance: 0 };
    await changed;
    yield withOrigin(origin.remake(), origin);
  }
  await using gateway = await serve({
    sdl: `${sdl} extend type Row { of(where: JSON): JSON }`,
    resolvers: {
      Query: { hello: () => 'hi' },
      Subscription: { changed: { subscribe: twice, resolve: (row: unknown) => row } },
      Row: fields,
    },
    runtime,
    db: new JournaledDb(runtime, { lens: DEFAULT_LENS } as never),
    options: { context: (given) => context?.(given, isSecond) },
  });
  const query = `subscription ($where: JSON) { changed(word: "") { of(where: $where) ${selection} } }`;
  const open = async (name: string) =>
    subscribe(
      'sse',
      gateway.url,
      { query, variables: { where: {} } },
      (await gateway.as(name, 'admin')).authorization,
    );
  await using ann = await open('ann');
  await ann.next();
  await using bob = await open('bob');
  await bob.next();
  isSecond = true;
  change();
  return [(await ann.next()).data.changed, (await bob.next()).data.changed];
}

test("a caller whom the context hook has demoted doesn't get what the others may see", async () => {
  const results = await secondEvents({ secret: () => 'hunter2' }, 'secret', ({ caller }, isSecond) =>
    isSecond && caller.id === 'bob' ? { caller: { id: 'bob', scopes: [] } } : {},
  );
  expect(results.map(({ secret }) => secret)).toEqual(['hunter2', null]);
});

test('what a resolver has left in its arguments reaches nobody else', async () => {
  const of = (_: unknown, { where }: any, context: unknown) => (where.owner ??= nameIn(context));
  expect(await secondEvents({ of }, '')).toEqual([{ of: 'ann' }, { of: 'bob' }]);
});

test("what the context hook has added to `db` is the subscriber's own", async () => {
  const of = (_: unknown, __: unknown, { db }: any) => db.owner;
  const results = await secondEvents({ of }, '', ({ db, caller }) => ({
    db: Object.assign(new JournaledDb(db.runtime, db), { owner: caller.id }),
  }));
  expect(results).toEqual([{ of: 'ann' }, { of: 'bob' }]);
});

test("a subscriber with another instance's `db` doesn't get what the others have read from ours", async () => {
  const other = createRuntime();
  const of = (_: unknown, __: unknown, { db }: any) => (db.runtime === other ? 'other' : 'ours');
  const results = await secondEvents({ of }, '', ({ db, caller }) =>
    caller.id === 'bob' ? { db: new JournaledDb(other, db) } : {},
  );
  expect(results).toEqual([{ of: 'ours' }, { of: 'other' }]);
});

test("the wait for an execution that turns out to be personal takes nothing from a subscriber's deadline", async () => {
  let aheadMs = 0;
  const runtime = createRuntime({ clock: { ...systemClock, now: () => systemClock.now() + aheadMs } });
  async function of(_: unknown, __: unknown, context: unknown) {
    const hasTime = currentScope()!.deadline - runtime.clock.now() > DEFAULT_DEADLINE_MS / 2;
    await new Promise(setImmediate);
    aheadMs += DEFAULT_DEADLINE_MS * 0.6;
    return hasTime && nameIn(context);
  }
  expect(await secondEvents({ of }, '', undefined, runtime)).toEqual([{ of: 'ann' }, { of: 'bob' }]);
});

test('an event whose getter throws counts as changed', () => {
  const execution = new SharedExecution(1, { read: {}, remake: () => ({ secret: 1 }) });
  const event = {
    get secret() {
      throw forbidden('No.');
    },
  };
  expect(execution.isUnchanged(event)).toBe(false);
});

test('an event gets no execution that started before it arrived', async () => {
  const origin = { read: {}, remake: () => ({ balance: 1 }) };
  let executions = 0;
  async function* twice() {
    yield withOrigin(origin.remake(), origin);
    yield withOrigin(origin.remake(), origin);
  }
  await using gateway = await serve({
    sdl,
    resolvers: {
      Query: { hello: () => 'hi' },
      Subscription: { changed: { subscribe: twice, resolve: (row: unknown) => row } },
      Row: { execution: () => (executions += 1) },
    },
  });
  await using stream = subscribe('sse', gateway.url, 'subscription { changed(word: "") { execution } }');
  expect([await stream.next(), await stream.next()].map(({ data }) => data.changed.execution)).toEqual([
    1, 2,
  ]);
});
