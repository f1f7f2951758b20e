import { expect, it } from '@jest/globals';
import { audit } from '../../bench/drill/audit.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { until } from '../support/until.ts';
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
import { expectedEndings } from './format-2/endings.ts';
import { arrived, chore, choreWith, loadHotel, postEvent, SECRET } from './format-2/hotel.ts';
import { dumpOfAge, ids, outside, requests } from './format-2/restore.ts';

const onPostgres = (ageMs = MINUTE) => databaseWith(dumpOfAge(ageMs));
const upgraded = async (environment: Record<string, string>, chores = chore) =>
  open(await loadHotel(chores), outside, environment);

const isLeftHalfDone = (name: string) => /-committed|two-starts/.test(name);

async function repeatRequests(app: Upgraded) {
  const repeat = async ([name, request]: [string, (typeof requests)[string]]) => {
    const { data, errors, code } = await app.send(request);
    if (isLeftHalfDone(name)) expect([name, code]).toEqual([name, 'OUTCOME_UNKNOWN']);
    else if (request.answer && name !== 'key:unknown-write')
      expect({ name, data, errors }).toEqual({ name, ...request.answer });
    else expect({ name, errors }).toEqual({ name });
    return data;
  };
  const all = Object.entries(requests);
  const answers = await Promise.all(all.map(repeat));
  expect(await Promise.all(all.map(repeat))).toEqual(answers);
  return Object.fromEntries(all.map(([name], index) => [name, answers[index]]));
}

/** Each as its kind, its name, and what the upgrade says that it had done. */
async function shownToAnOperator({ durable: { inspector } }: Upgraded) {
  const pages = await Promise.all(
    (['dead', 'parked'] as const).map((status) => inspector.find({ status }, { limit: 100 })),
  );
  const runs = new Map(pages.flatMap((page) => page.runs).map((run) => [run.id, run]));
  return [...runs.values()]
    .map(
      ({ kind, name, problem }) =>
        `${kind} ${name}: ${/[Ii]t had (.*?)\. /.exec(problem!)?.[1] ?? 'as before'}`,
    )
    .sort();
}

async function runTicks({ durable }: Upgraded) {
  durable.start();
  const isOver = async () =>
    (await durable.status()).schedules.every(({ name, lastRun }) => lastRun || !(name in expectedEndings));
  await until(isOver);
}

async function expectAllToFinish(app: Upgraded) {
  const { durable, sandbox, query, db } = app;
  const { operator, testDriver } = durable;
  expect(await query(`select from pg_namespace where nspname = 'breakwater_jobs'`)).toEqual([]);
  const stored = await query(
    'select run::text from breakwater.run union all select entry::text from breakwater.entry',
  );
  expect(JSON.stringify(stored)).not.toContain(SECRET);
  expect(await durable.status()).toMatchObject({ hold: null, lastLoss: null });
  expect(await shownToAnOperator(app)).toEqual([
    ...Array(3).fill('request act: made a commit'),
    'request act: started stay, started stay',
    'task chore: as before',
    'task chore: as before',
    'task chore: made a commit',
    'task chore: sent partner.keyed, perhaps sent partner.keyed',
    'task chore: sent partner.plain, made a commit, made a commit',
    'task chore: started stay',
    'task committed.tick: made a commit',
    'task webhook.bookings: made a commit',
    'workflow stay: as before',
    'workflow stay: made a commit',
    'workflow stay: made a commit',
  ]);

  const books = { query, sandbox, startingStock: new Map([['1', 100]]) };
  const [unpaid] = await query(`select id from orders where status = 'PENDING'`);
  const answers = await repeatRequests(app);
  expect(answers['order:cut-short'].placeOrder.id).toBe(unpaid.id);
  expect(
    await postEvent(app.gateway.url, { reference: 'event:remembered', id: 'seen', script: 'commit:again' }),
  ).toBe(200);
  await app.run(() => db.unitOfWork((tx) => arrived.send(tx, 'run:awaited', 'late')));
  await testDriver.skipTime(MINUTE);
  const early = await app.endings();
  expect(early).not.toHaveProperty(['task:delayed']);
  for (const name of ['sleeping', 'parent', 'parent/room', 'stood-up'])
    expect(early[`run:${name}`]).toBe('open | ');

  const { sagas, deadLetters } = await durable.status();
  for (const { id } of sagas) expect(await operator.resolveWorkflow(id, 'done')).toBe(true);
  for (const { id, task } of deadLetters)
    expect(await operator.retryDeadLetter(id)).toBe(task !== 'committed.tick');
  await testDriver.skipTime(40 * MINUTE);
  await runTicks(app);
  expect(await app.endings()).toEqual(expectedEndings);
  expect(await audit(books)).toEqual([]);
  const left = await durable.status();
  expect(left.sagas).toEqual([]);
  expect(left.deadLetters.map(({ id }) => id).sort()).toEqual(
    deadLetters.flatMap(({ id }) => (id === ids['dead:alarmed'] ? [] : id)).sort(),
  );
}

it('finishes what release 0.2.0 left in an embedded database', async () => {
  const dump = dumpOfAge(MINUTE);
  expect(dump).toContain(SECRET);
  await expectAllToFinish(await upgraded(await dataFolderWith(dump)));
});

describeOnPostgres('what release 0.2.0 stored', () => {
  it('finishes after several replicas have started at once', async () => {
    const { environment } = await onPostgres();
    const [app] = await Promise.all([1, 2, 3].map(() => upgraded(environment)));
    await expectAllToFinish(app!);
  });

  it('finishes after an upgrade that was cut short', async () => {
    const database = await onPostgres();
    // The journals of runs that are gone fill the first commit, and a trigger fails the second.
    await database.sql(`
      insert into breakwater.entry (run, name, status, facts, started_at, updated_at)
        select ('00000000-0000-0000-0000-' || lpad(n::text, 12, '0'))::uuid, '', 'done', '{"ordinal": 0}', now(), now()
        from generate_series(1, 185) as n;
      create function cut() returns trigger language plpgsql as $$ begin
        if not exists (select from breakwater.entry where facts ? 'ordinal') then raise 'Cut short.'; end if;
        return null;
      end $$;
      create trigger cut after delete on breakwater.entry execute function cut()`);
    await expect(upgraded(database.environment)).rejects.toThrow();
    const formats = `select distinct facts ? 'ordinal' from breakwater.entry where facts ? 'section'`;
    expect(await database.sql(formats)).toHaveLength(2);
    await database.sql('drop function cut cascade');
    await expectAllToFinish(await upgraded(database.environment));
  });

  it('finishes as a role that may not migrate', async () => {
    const database = await onPostgres();
    const limited = await limitedRole(database);
    await expect(upgraded(limited)).rejects.toThrow(/breakwater migration up/);
    await (await upgraded(database.environment)).stop();
    await expectAllToFinish(await upgraded(limited));
  });

  it("keeps each run's lane and times, a dead letter's error, and the order of the shop's orders", async () => {
    const database = await onPostgres();
    const jobs = await database.sql(`select id, job.name as lane, start_after as at
      from breakwater_jobs.job join breakwater.run using (id) where lease is null and not parked order by 1, 2`);
    const letters = await database.sql(
      `select id, problem, updated_at from breakwater.run where kind = 'task' and parked`,
    );
    const app = await upgraded(database.environment);

    const parked = (await database.sql('select id from breakwater.run where parked')).map(({ id }) => id);
    expect(
      await database.sql(`select id, lane, due_at as at from breakwater.run where due_at is not null
        union all select id, queue, timer_at from breakwater.run where timer_at is not null order by 1, 2`),
    ).toEqual(jobs.filter(({ id }) => !parked.includes(id)));
    expect(await database.sql('select reference from breakwater.run where timer_at is not null')).toEqual([
      { reference: 'run:deadline' },
    ]);
    const { deadLetters } = await app.durable.status();
    for (const { id, problem, updated_at: at } of letters)
      expect(deadLetters.find((letter) => letter.id === id)).toMatchObject({
        problem: expect.stringContaining(problem),
        at: at.toISOString(),
      });
    expect(deadLetters.flatMap(({ id, inDoubt }) => (inDoubt ? id : [])).sort()).toEqual(
      [ids['task:twice'], ids['dead:in-doubt']].sort(),
    );

    const placed = [];
    for (const request of [
      ...['1', '2', '3', 'cut-short'].map((name) => requests[`order:${name}`]!),
      { ...requests['order:1']!, headers: { 'idempotency-key': 'new' } },
    ])
      placed.push((await app.send(request)).data.placeOrder.id);
    const { data } = await app.send({
      query: '{ me { orders { edges { node { id } } } } }',
      caller: 'regular',
      headers: {},
    });
    expect(data.me.orders.edges.map(({ node }) => node.id)).toEqual(placed.toReversed());
  });

  it('undoes a run whose deadline has passed in the meantime', async () => {
    const { durable, endings } = await upgraded((await onPostgres(40 * MINUTE)).environment);
    await durable.testDriver.skipTime(MINUTE);
    expect(await endings()).toMatchObject({ 'run:deadline': 'open close(deadline) | ' });
  });

  it('keeps what waits for an operator for good, and still refuses its repeats', async () => {
    const database = await onPostgres(2 * DAY);
    const first = await upgraded(database.environment);
    const [shown, endings] = [await shownToAnOperator(first), await first.endings()];
    await database.sql(`update breakwater.run set expires_at = expires_at - interval '1 year';
      update breakwater.engine_migrations set executed_at = executed_at - interval '1 year'`);
    await first.durable.runSchedule('breakwater.clean-up');
    expect(
      await database.sql(`select from breakwater.run where kind = 'request' and result is not null`),
    ).toEqual([]);

    const second = await upgraded(database.environment);
    expect(await shownToAnOperator(second)).toEqual(shown);
    for (const name of Object.keys(requests).filter(isLeftHalfDone))
      expect([name, (await second.send(requests[name]!)).code]).toEqual([name, 'OUTCOME_UNKNOWN']);
    expect(await second.endings()).toEqual(endings);
  });

  it('keeps ended runs for 30 days, and erases them with no table left behind', async () => {
    const database = await onPostgres(8 * DAY);
    const { durable } = await upgraded(database.environment);
    const ended = () =>
      database.sql(`select id, reference, expires_at - coalesce(ended_at, updated_at) between '29 days' and '31 days' as "isKept"
        from breakwater.run where kind = 'workflow' and status <> 'pending' and erased_at is null order by id`);
    const before = await ended();
    await durable.runSchedule('breakwater.clean-up');
    expect([await ended(), new Set(before.map(({ isKept }) => isKept))]).toEqual([before, new Set([true])]);
    const eraseAll = async () => {
      for (const { id } of before) await durable.eraser.eraseRun(id);
    };
    await expect(eraseAll()).rejects.toThrow("Its task 'notify-buyer'");
    await durable.runTasks('notify-buyer');
    await expect(eraseAll()).rejects.toThrow('is parked. Find out what it has done, and discard it.');
    for (const { id } of await database.sql(
      `select id from breakwater.run where kind = 'request' and parked`,
    ))
      await durable.operator.discardDeadLetter(id);
    await eraseAll();
    expect(await ended()).toEqual([]);
    expect(
      await database.sql(
        `select from pg_tables where tablename ~ '^format_' or schemaname = 'breakwater_jobs'`,
      ),
    ).toEqual([]);
  });

  it('sends its writes with the keys that they had, once a task is declared idempotent', async () => {
    const { durable, endings } = await upgraded(
      (await onPostgres()).environment,
      choreWith({ idempotent: true }),
    );
    await durable.operator.retryDeadLetter(ids['task:twice']!);
    await durable.testDriver.skipTime(MINUTE);
    expect(await endings()).toMatchObject({ 'task:twice': ' | fee tip tax', 'task:killed': 'paid | fee' });
  });

  it("waits for an old replica's commit without a deadlock, and then lets it neither store nor start", async () => {
    const database = await onPostgres();
    const old = await oldConnection(database);
    const id = ids['task:delayed']!;
    await old.query(`set deadlock_timeout = '1min'; begin; update breakwater.run set news = news + 1`);
    const starting = upgraded(database.environment);
    await until(async () => (await database.sql(LOCK_WAITERS)).length > 0);
    await old.query(`update breakwater_jobs.job set start_after = now() where id = '${id}'; commit`);
    const { durable, endings } = await starting;
    await durable.testDriver.skipTime(0);
    expect(await endings()).toMatchObject({ 'task:delayed': 'paid | letter' });

    // Each statement with which 0.2.0 takes or changes a run returns `news`.
    await expect(old.query('update breakwater.run set lease = null returning news')).rejects.toThrow(
      'does not exist',
    );
    await expect(
      old.query(`insert into breakwater.run (id, kind, name, version, tenant, input, facts, status, created_at)
        values (gen_random_uuid(), 'task', 'chore', 1, '', '', '{}', 'pending', now())`),
    ).rejects.toThrow('needs Breakwater 0.3');
    await expect(
      old.query(`select id, name, version, status, progress, created_at, updated_at, due_at, octet_length(progress)
        from breakwater.format_1_saga order by id limit 500`),
    ).rejects.toThrow('needs Breakwater 0.3');
  });
});
