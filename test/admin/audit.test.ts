import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { makeExecutableSchema } from '@graphql-tools/schema';
import { type Assembly, assemble } from '../../src/app/assemble.ts';
import { JWT_SECRET } from '../support/graphql-client.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { runCommand } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { act, askAdmin } from './admin-http.ts';
import {
  ADMIN_TOKEN,
  approved,
  batch,
  busy,
  definitions,
  faulty,
  letter,
  payout,
  seen,
  slowStep,
  stuck,
  tokenOf,
} from './audit-app.ts';

const ALICE = { kind: 'operator', id: 'alice' };
const alice = await tokenOf('alice', ['breakwater:operate']);
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

const schema = makeExecutableSchema({
  typeDefs: `directive @public on FIELD_DEFINITION
    type Query { up: Boolean } type Mutation { approve(id: ID!): ID @public, cancel(id: ID!): ID }`,
  resolvers: {
    Query: { up: () => true },
    Mutation: {
      approve: (_, { id }, { db }) => db.unitOfWork((tx: any) => approved.send(tx, id, { by: 'cfo' })),
      cancel: async (_, { id }, { db }) => (await payout.cancel(db, id))!.id,
    },
  },
});

describeOnPostgres('the audit trail', () => {
  let database: TestDatabase;
  let app: Assembly;
  beforeAll(async () => {
    database = await createTestDatabase();
    const environment = {
      NODE_ENV: 'test',
      JWT_SECRET,
      ADMIN_TOKEN,
      PORT: '0',
      LOG_LEVEL: 'silent',
      SHUTDOWN_DELAY_MS: '0',
      DATABASE_URL: database.url,
      RATES_URL: 'http://127.0.0.1:9',
    };
    app = await assemble({ definitions, schema, environment, admin: true, listen: true });
  });
  afterAll(() => app.stop().finally(() => database.drop()));

  const parse = ({ status, body }: { status: number; body: string }) => ({
    ...JSON.parse(body),
    code: status,
  });
  const read = async (name: string, query: Record<string, any> = {}) =>
    parse(await askAdmin(app.admin!.url, `/api/${name}?${new URLSearchParams(query)}`, bearer(alice)));
  const send = async (action: string, input: object, token = alice) =>
    parse(await act(app.admin!.url, action, input, bearer(token)));
  const trail = async (query = {}): Promise<any[]> => (await read('audit', query)).entries;
  const once = (id: string, wanted: (run: any) => unknown): Promise<any> =>
    until(() => read('run', { id }).then((run) => run.code === 200 && !run.running && wanted(run) && run));
  const start = async (flow: any, id: string = randomUUID(), db = app.db) => {
    await db.unitOfWork((tx) => app.run(() => flow.enqueue(tx, undefined, { id })));
    return once(id, (run) => run.resting || run.status === 'parked');
  };
  const deadLetter = async () =>
    once(
      await app.run(() => app.db.unitOfWork((tx) => letter.enqueue(tx, undefined as never))),
      (run) => run.status === 'parked',
    );
  const finding = async () =>
    (
      await database.sql(
        `insert into breakwater.finding (reconciliation, provider, reference, problem, status)
         values ('r', 'p', gen_random_uuid(), 'ann@example.com was charged', 'open') returning id`,
      )
    )[0];
  const mutate = async (field: string, id: string, headers: Record<string, string>) => {
    const body = JSON.stringify({ query: `mutation { ${field}(id: "${id}") }` });
    const init = { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } };
    expect(await (await fetch(app.gateway!.url, init)).json()).not.toHaveProperty('errors');
  };

  const value = '{"by":"ann@example.com"}';
  const ACTIONS: [string, () => Promise<any>, object, string][] = [
    ['signal-run', () => start(payout), { signal: 'approved', value }, 'Sent the signal approved'],
    ['cancel-run', () => start(payout), {}, 'Cancelled the run'],
    ['resume-run', () => start(stuck), {}, 'Resumed the run'],
    ['resolve-run', () => start(stuck), { verdict: 'done', value }, 'Said that "book" happened'],
    ['resolve-run', () => start(faulty), { verdict: 'not-done' }, 'Said that its work did not happen'],
    ['retry-dead-letter', deadLetter, {}, 'Retried the dead letter'],
    ['discard-dead-letter', deadLetter, {}, 'Discarded the task'],
    ['dismiss-finding', finding, { problem: 'ann@example.com was charged' }, 'Dismissed the finding'],
    ['run-schedule', async () => ({}), { name: 'digest' }, 'Started the schedule digest'],
    [
      'force-breaker',
      async () => ({}),
      { upstream: 'rates', mode: 'open' },
      'Set the breaker of rates to open',
    ],
  ];

  const everything = () =>
    database.sql(`select (select json_agg(run order by id) from breakwater.run) as runs,
      (select json_agg(entry order by run, name) from breakwater.entry) as entries,
      (select json_agg(finding order by id) from breakwater.finding) as findings,
      (select count(*) from breakwater.signal) as signals, (select count(*) from breakwater.forced_breaker) as forced`);

  test.each(ACTIONS)('%s happens only together with its entry', async (action, prepare, more, what) => {
    const { id, state, name } = await prepare();
    const input = { id, state, ...more, reason: ' Ticket 7 ' };
    await until(
      async () =>
        (await database.sql('select from breakwater.run where ready or lease is not null')).length === 0,
    );
    const [before, earlier] = [await everything(), await trail()];
    await database.sql('alter table breakwater.audit add constraint refused check (false) not valid');
    const failed = await send(action, input);
    await database.sql('alter table breakwater.audit drop constraint refused');
    expect(failed.code).toBeGreaterThanOrEqual(400);
    expect(await everything()).toEqual(before);
    expect(JSON.stringify(app.upstreams.status())).not.toContain('"open"');

    expect((await send(action, input)).code).toBe(200);
    const [entry, ...rest] = await trail();
    expect(rest).toEqual(earlier);
    expect(entry).toMatchObject({ actor: ALICE, reason: 'Ticket 7', what: expect.stringContaining(what) });
    expect(JSON.stringify(entry)).not.toContain('ann@');
    if (state) expect(entry.run).toMatchObject({ id, name, state });
    if (!id) return;
    expect((await send(action, input)).code).toBeGreaterThanOrEqual(400);
    expect(await trail()).toEqual([entry, ...earlier]);
  });

  test('a running workflow hears of a cancel only if its entry is written', async () => {
    const ids = ['kept', 'cancelled'];
    for (const id of ids) await app.run(() => app.db.unitOfWork((tx) => busy.enqueue(tx, undefined, { id })));
    await slowStep.begun.promise;
    for (const id of ids) await until(async () => (await read('run', { id })).steps.length > 0);
    await database.sql('alter table breakwater.audit add constraint refused check (false) not valid');
    await send('cancel-run', { id: 'kept' });
    await database.sql('alter table breakwater.audit drop constraint refused');
    await send('cancel-run', { id: 'cancelled' });
    slowStep.end.resolve();
    await once('cancelled', (run) => run.status === 'undone');
    await once('kept', (run) => run.resting || run.status === 'undone');
    expect(ids.map((id) => seen.failures.get(id)?.by)).toEqual([undefined, ALICE]);
  });

  test('of concurrent cancels, only the one that counts is recorded', async () => {
    const { id } = await start(payout);
    const tokens = await Promise.all(
      ['a', 'b', 'c', 'd'].map((name) => tokenOf(name, ['breakwater:operate'])),
    );
    await Promise.all(tokens.map((token) => send('cancel-run', { id }, token)));
    const { failure } = await once(id, (run) => run.status === 'undone');
    expect((await trail({ run: id })).map(({ actor }) => actor)).toEqual([failure.by]);
  });

  test('a bulk action has an entry for each run, which outlives the run', async () => {
    const ids = [(await deadLetter()).id, (await deadLetter()).id];
    const { asOf } = await read('dead-letters');
    await send('discard-dead-letters', { asOf, reason: 'Sent by hand' }, ADMIN_TOKEN);
    await database.sql(`update breakwater.run set expires_at = now() where id = any ($1)`, [ids]);
    await app.durable!.runSchedule('breakwater.clean-up');
    for (const id of ids) {
      expect((await read('run', { id })).code).toBe(404);
      expect(await trail({ run: id })).toMatchObject([{ who: 'the shared token', reason: 'Sent by hand' }]);
    }
  });

  test.each([['x'.repeat(501)], ['a\0b'], ['\ud800'], [7]])(
    'a bad reason stops the action',
    async (reason) => {
      const refusal = await send('run-schedule', { name: 'digest', reason });
      expect(refusal).toEqual({ code: 400, error: expect.stringContaining('reason') });
    },
  );

  describe('a workflow learns', () => {
    const signal = { signal: 'approved', value: '{"by":"cfo","actor":{"kind":"operator","id":"cfo"}}' };
    const member = tokenOf('member-1', []).then(bearer);

    test.each<[object, (id: string) => Promise<unknown>]>([
      [ALICE, (id) => send('signal-run', { id, ...signal })],
      [{ kind: 'shared-token' }, (id) => send('signal-run', { id, ...signal }, ADMIN_TOKEN)],
      [{ kind: 'application', id: 'member-1' }, async (id) => mutate('approve', id, await member)],
      [
        { kind: 'application', id: 'member-1' },
        async (id) => mutate('approve', id, { ...(await member), 'idempotency-key': id }),
      ],
      [{ kind: 'application' }, (id) => mutate('approve', id, {})],
    ])('that %j sent a signal, and the same in a replay', async (sender, sendTo) => {
      const { reference: id } = await start(payout, undefined, app.db.with({ tenant: 'acme' }));
      await sendTo(id);
      await once(id, (run) => run.step === 'cooling off');
      await database.sql('delete from breakwater.signal');
      await send('cancel-run', { id });
      await once(id, (run) => run.status === 'undone');
      expect(seen.senders.get(id)).toEqual([
        [undefined, sender],
        [undefined, sender],
      ]);
    });

    test("that an operator's signal from 0.2.0 has no known sender", async () => {
      const { id, reference, openSteps } = await start(payout);
      await database.sql(
        `insert into breakwater.signal (address, tenant, value, sent_at, addressee) values ($1, '', '[1]', now(), $2)`,
        [openSteps[0].signal.address, id],
      );
      await once(id, (run) => run.step === 'cooling off');
      expect(seen.senders.get(reference)).toEqual([[undefined, { kind: 'unknown' }]]);
    });

    test('in its undos which caller cancelled it', async () => {
      const { reference: id } = await start(payout);
      await mutate('cancel', id, await member);
      const by = { kind: 'application', id: 'member-1' };
      expect(seen.failures.get(id)).toEqual({ step: 'approval', reason: 'cancelled', by });
    });

    test.each(['parent', 'child'])('in the undos of parent and child who cancelled the %s', async (which) => {
      const parent = await start(batch);
      const child = await once(parent.children[0].id, (run) => run.resting);
      await send('cancel-run', { id: (which === 'parent' ? parent : child).id });
      await once(parent.id, (run) => run.status === 'undone');
      for (const { reference } of [parent, child])
        expect(seen.failures.get(reference)).toMatchObject({ reason: 'cancelled', by: ALICE });
    });
  });

  test('the command sends its token and reason, and prints them as text', async () => {
    const id = `${'long '.repeat(100)}id`;
    await start(payout, id);
    const token = await tokenOf('the shared token', ['breakwater:operate']);
    const command = (...args: string[]) =>
      runCommand(['admin', '--url', app.admin!.url, ...args], { ADMIN_TOKEN: token });
    expect((await command('cancel', id, '--reason', 'one\ntwo\u001b[2J')).code).toBe(0);
    const { output } = await command('audit', '--run', id);
    expect(output).toMatch(/operator "the shared token" +Cancelled the run .* one\\u000atwo\\u001b\[2J\n$/);
    const { entries } = JSON.parse((await command('audit', '--by', 'shared-token', '--json')).output);
    expect(new Set(entries.map(({ actor }: any) => actor.kind))).toEqual(new Set(['shared-token']));
  });

  test('pages miss nothing among entries of one time, and filters combine', async () => {
    await database.sql(`insert into breakwater.audit (at, actor_kind, actor_id, action, details)
      select '2020-01-01Z'::timestamptz + n % 3 * interval '1 day', 'operator', 'op-' || n % 2, 'test', jsonb_build_object('n', n)
      from generate_series(1, 30) as n`);
    const filter = { operator: 'op-1', since: '2020-01-02', until: '2020-01-03T01:00:00+01:00', limit: 2 };
    const found = [];
    for (
      let page = await read('audit', filter);
      ;
      page = await read('audit', { ...filter, after: page.next })
    ) {
      found.push(...page.entries.map(({ details }: any) => details.n));
      if (!page.next) break;
    }
    expect(found).toEqual([25, 19, 13, 7, 1]);
  });

  test.each([{ since: 'today' }, { until: '0000-01-01' }, { after: '1; --' }, { limit: 501 }, { run: '\0' }])(
    'the filter %j is refused',
    async (query) => expect((await read('audit', query)).code).toBe(400),
  );
});
