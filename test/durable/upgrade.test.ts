import { expect, it } from '@jest/globals';
import { audit } from '../../bench/drill/audit.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { loadBoth } from './format-1/application.ts';
import * as oldShop from './format-1/checkout.ts';
import { expectedEndings } from './format-1/endings.ts';
import {
  databaseWith,
  dataFolderWith,
  DAY,
  limitedRole,
  LOCK_WAITERS,
  MINUTE,
  oldConnection,
  open,
  type Upgraded,
} from './format-1/opening.ts';
import { partnerStandIn } from './format-1/partner.ts';
import { dumpOfAge, ids, outside, requests } from './format-1/restore.ts';

const onPostgres = (ageMs = MINUTE) => databaseWith(dumpOfAge(ageMs));
const upgraded = async (environment: Record<string, string>, shop?: typeof oldShop) =>
  open(await loadBoth(shop), outside, environment);

/** The library's task uses one write operation twice. These had done so, and can't go on. */
const HALF_DONE =
  `task:retrying task:after-refusal task:unknown task:lost active:keyed active:end dead:bug dead:refused`.split(
    ' ',
  );

async function repeatRequests(app: Upgraded) {
  const repeat = async ([name, request]: [string, (typeof requests)[string]]) => {
    const { data, errors, code } = await app.send(request);
    if (request.answer) expect({ name, data, errors }).toEqual({ name, ...request.answer });
    // Each of the library's requests begins with a commit.
    else if (name.startsWith('key:')) expect([name, code]).toEqual([name, 'OUTCOME_UNKNOWN']);
    else expect({ name, errors }).toEqual({ name });
    return data;
  };
  const all = Object.entries(requests);
  const answers = await Promise.all(all.map(repeat));
  expect(await Promise.all(all.map(repeat))).toEqual(answers);
}

async function doAsAnOperator({ durable: { operator } }: Upgraded) {
  const resume = ['undo-refused', 'bug', 'bug-in-when', 'bug-in-undo'].map((name) =>
    operator.resumeWorkflow(ids[`parked:${name}`]!),
  );
  const resolve = (verdict: 'done' | 'not-done', ...names: string[]) =>
    names.map((name) => operator.resolveWorkflow(ids[`parked:${name}`]!, verdict));
  const found = await Promise.all([
    ...resume,
    ...resolve('done', 'no-confirm', 'no-undo', 'undo-in-doubt'),
    ...resolve('not-done', 'undo-lost', 'unconfirmed', 'given-up'),
    ...[...HALF_DONE, 'dead:unknown'].map((name) => operator.retryDeadLetter(ids[name]!)),
    operator.retryDeadLetter(ids['dead:lost']!, { resend: true }),
  ]);
  expect(found).not.toContain(false);
}

async function expectAllToFinish(app: Upgraded) {
  const { durable, sandbox, query } = app;
  const books = { query, sandbox, startingStock: new Map([['1', 100]]) };
  expect(await audit(books)).not.toEqual([]);
  await repeatRequests(app);

  await durable.testDriver.skipTime(MINUTE);
  const waiting = await durable.status();
  expect(waiting.sagas.map(({ id }) => id).sort()).toEqual(
    Object.keys(ids)
      .flatMap((name) => (name.startsWith('parked:') ? ids[name]! : []))
      .sort(),
  );
  expect(await app.endings()).not.toHaveProperty(['task:delayed']);

  await doAsAnOperator(app);
  await durable.testDriver.skipTime(60 * MINUTE);
  expect(await app.endings()).toEqual(expectedEndings);
  expect(await audit(books)).toEqual([]);
  expect(await query(`select name from members where name not in ('m', 'm+')`)).toEqual([]);
  const orders = await query(`select buyer_id, status, payment_provider from orders`);
  expect(orders.map(({ buyer_id }): string => buyer_id).sort()).toEqual(
    Object.keys(requests)
      .filter((name) => !name.startsWith('key:'))
      .sort(),
  );
  for (const { buyer_id: buyer, status, payment_provider: provider } of orders) {
    const isUnpaid = /^(declined|poor|unconfirmed|deduct-.*-before)/.test(buyer);
    const paid = ['PAID', buyer === 'failed-over' ? 'p2' : 'p1'];
    expect([buyer, status, provider]).toEqual([buyer, ...(isUnpaid ? ['CANCELLED', null] : paid)]);
  }
  const { sagas, deadLetters } = await durable.status();
  expect(sagas).toEqual([]);
  expect(deadLetters.map(({ id }) => id).sort()).toEqual(
    Object.keys(ids)
      .flatMap((name) => (/^(task|active|dead):/.test(name) ? ids[name]! : []))
      .sort(),
  );
}

it('finishes what release 0.1.0 left in an embedded database', async () => {
  await expectAllToFinish(await upgraded(await dataFolderWith(dumpOfAge(MINUTE))));
});

describeOnPostgres('what release 0.1.0 stored', () => {
  it("finishes under that release's checkout, after several replicas have started at once", async () => {
    const { environment } = await onPostgres();
    const [app] = await Promise.all([1, 2, 3].map(() => upgraded(environment, oldShop)));
    await expectAllToFinish(app!);
  });

  it('finishes after an upgrade that was cut short', async () => {
    const database = await onPostgres();
    await database.sql(
      `insert into breakwater.idempotency_key values ('odd', '', null, null, now(), '{"odd": {}}', null, now() + '1h')`,
    );
    await expect(upgraded(database.environment)).rejects.toThrow('The row odd of breakwater.format_1_key');
    expect(await database.sql(`select from breakwater.run where kind = 'workflow'`)).not.toEqual([]);
    await database.sql(`delete from breakwater.format_1_key where id = 'odd'`);
    await expectAllToFinish(await upgraded(database.environment));
  });

  it('finishes as a role that was given rights to the old tables only', async () => {
    const database = await onPostgres();
    const limited = await limitedRole(database);
    await expect(upgraded(limited)).rejects.toThrow(/breakwater migration up/);
    await (await upgraded(database.environment)).stop();
    await expectAllToFinish(await upgraded(limited));
  });

  it('looks to an operator as it did', async () => {
    const database = await onPostgres(10 * MINUTE);
    const letters = await database.sql('select * from breakwater.dead_letter order by created_at desc');
    const { durable, endings } = await upgraded(database.environment);
    const { sagas, deadLetters, schedules, findings, marks, queues } = await durable.status();

    const parked = sagas.find(({ id }) => id === ids['parked:no-confirm'])!;
    expect(parked).toMatchObject({ status: 'parked', step: 'insure', inDoubt: { provider: 'p1' } });
    const storyOf = async (id: string) =>
      (await durable.inspector.read(id, { from: 0, limit: 100 }))!.earlier;
    expect((await storyOf(parked.id)).map(({ step, event }) => `${step} ${event}`).join()).toBe(
      'open done,check done,hold sending,hold done,stamp done,insure sending,insure waiting,insure parked',
    );
    for (const { id } of sagas.filter(({ status }) => status === 'parked'))
      expect((await storyOf(id)).filter(({ event }) => event === 'parked')).toHaveLength(1);
    for (const { id, problem, created_at } of letters)
      expect(deadLetters.find((letter) => letter.id === id)).toMatchObject({
        problem: expect.stringContaining(problem),
        at: created_at.toISOString(),
        inDoubt: id === ids['dead:unknown'] || id === ids['dead:lost'],
      });
    expect(
      deadLetters.flatMap(({ id, problem }) => (problem.includes('half done') ? id : [])).sort(),
    ).toEqual(HALF_DONE.map((name) => ids[name]).sort());
    expect(deadLetters.find(({ id }) => id === ids['task:unknown'])!.problem).toContain(
      'It had sent partner.plain, sent partner.plain, perhaps sent partner.keyed.',
    );
    expect(queues.find(({ task }) => task === 'remind')).toMatchObject({ backlog: 3, deadLetters: 10 });
    expect(findings).toMatchObject([{ reference: 'stray', status: 'open' }]);
    expect(marks).toHaveLength(1);
    const { lastRun, nextRunAt } = schedules.find(({ name }) => name === 'rested')!;
    expect(Date.parse(nextRunAt!) - Date.parse(lastRun!.at) - lastRun!.durationMs).toBe(60 * MINUTE);

    durable.start();
    await until(async () => (await endings()).busy);
    expect(await endings()).toMatchObject({ busy: 'tick | ', rested: 'tick | ' });
  });

  it("keeps a key for the tenant who repeats it, also past a restart, and leaves another's alone", async () => {
    const database = await onPostgres();
    const [answered, halfDone] = [requests['key:tenant-answered']!, requests['key:tenant-open']!];
    for (const app of [await upgraded(database.environment), await upgraded(database.environment)]) {
      expect((await app.send(answered)).data).toEqual(answered.answer!.data);
      expect((await app.send(halfDone)).code).toBe('OUTCOME_UNKNOWN');
      for (const request of [answered, halfDone])
        expect((await app.send({ ...request, tenant: 'b' })).data.borrow).toContain('m++');
    }
  });

  it('sends no write again whose key its provider may have forgotten', async () => {
    const { durable, sandbox, endings } = await upgraded((await onPostgres(2 * DAY)).environment);
    sandbox.state(partnerStandIn).keys.length = 0;
    await durable.testDriver.skipTime(MINUTE);
    expect(await endings()).toMatchObject({
      'charge:unknown': 'open stamp | hold charge',
      'charge:down': expectedEndings['charge:down'],
    });
    // The notification service knows an id for ever.
    expect((await durable.status()).deadLetters.map(({ task }) => task)).not.toContain('notify-buyer');
  });

  it("waits for an old replica's commit without a deadlock, and then lets it store nothing", async () => {
    const database = await onPostgres();
    const old = await oldConnection(database);
    const enqueue = `insert into breakwater_jobs.job (name, data) values ('task/remind', '{"attempt": 1, "payload": "-1"}')`;
    await old.query(
      `set deadlock_timeout = '1min'; begin; update breakwater.saga set revision = revision + 1`,
    );
    const starting = upgraded(database.environment);
    await until(async () => (await database.sql(LOCK_WAITERS)).length > 0);
    await old.query(`${enqueue}; commit`);
    const { query } = await starting;

    expect(await query(`select from breakwater.run where input = '-1'`)).toHaveLength(1);
    for (const table of ['saga', 'idempotency_key', 'task_write', 'dead_letter'])
      await expect(old.query(`delete from breakwater.${table}`)).rejects.toThrow('does not exist');
    await expect(old.query(enqueue)).rejects.toThrow('does not exist');
  });
});
