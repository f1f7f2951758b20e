import { expect, test } from '@jest/globals';
import { Migration, workflow } from '../../src/index.ts';
import { simulate, type SimulationOptions } from '../../src/testing.ts';
import { propertyOptions } from '../support/property.ts';
import { club } from './club.ts';
import { mistakes } from './mistakes.ts';

const { seed, numRuns } = propertyOptions({ seed: 1, numRuns: 8 });

test(
  'a right program with tenants, ordering keys, children, a saga, webhooks and a schedule passes',
  async () => {
    const { faults } = await simulate({ ...club(), seed, histories: numRuns });
    expect(faults.crash).toBeGreaterThan(0);
  },
  numRuns * 15_000,
);

test('a loop of 1,440 rounds is followed to its end, at its time and without running each round', async () => {
  let looks = 0;
  const poll = workflow('poll', async (run) => {
    const began = await run.step('began', () => Date.now());
    for (let round = 0; round < 1_440; round += 1) {
      await run.step(`look ${round}`, () => void (looks += 1));
      await run.sleep(`pause ${round}`, '1m');
    }
    return run.step('took', () => Date.now() - began);
  });
  await simulate({
    definitions: [poll],
    histories: 1,
    actions: { poll: ({ db }) => poll.start(db, undefined, { id: 'poll' }) },
    check: async ({ db }) => expect((await poll.get(db, 'poll'))!.result).toBeGreaterThanOrEqual(86_400_000),
  });
  expect(looks).toBeLessThan(30);
});

class Plans extends Migration {
  override up() {
    this.addSql(`
      create table plans (id int generated always as identity primary key, name text, length int generated always as (length(name)) stored);
      create table uses (id serial, plan int references plans);
      insert into plans (name) values ('free'), ('paid')`);
  }
}

test('each history starts from what the migrations have left, and setup may create tables of its own', async () => {
  const receipts = new Set<string>();
  const migrations = [{ name: 'plans', load: async () => Plans }];
  await simulate({
    ...({ migrations } as Partial<SimulationOptions>),
    definitions: [workflow('unused', async () => {})],
    histories: 2,
    async setup({ db }) {
      expect(await db.query('select * from plans')).toEqual([
        { id: 1, name: 'free', length: 4 },
        { id: 2, name: 'paid', length: 4 },
      ]);
      expect(await db.query(`insert into plans (name) values ('new') returning id`)).toEqual([{ id: 3 }]);
      expect(await db.query('insert into uses (plan) values (3) returning id')).toEqual([{ id: 1 }]);
      await db.query(`
        create schema own; create type own.mood as enum ('good'); create index on uses (plan);
        create table own.notes (id serial primary key, mood own.mood, receipt uuid default gen_random_uuid());
        create function own.note() returns trigger language plpgsql as 'begin insert into own.notes default values; return new; end';
        create trigger noting after update on plans for each row execute function own.note();
        update plans set name = 'changed' where id = 1`);
      for (const { receipt } of await db.query<{ receipt: string }>('select receipt from own.notes'))
        receipts.add(receipt);
    },
    actions: { drop: ({ db }) => db.query('delete from plans where id = 2') },
  });
  expect(receipts.size).toBe(2);
});

test('an undo that finds nothing to undo may be counted each time', async () => {
  const first = { of: 1, occurrence: 1, symptom: 'reset' } as const;
  const history = [
    { action: 'buy', n: 1 },
    { fault: 'lost request', at: 'bank.pay', ...first },
    { fault: 'lost answer', at: 'bank.cancel', ...first },
  ] as const;
  const twin = mistakes['a confirm that looks in the wrong place']!.program(false);
  const { faults } = await simulate({ ...twin, replay: { seed: 1, history, blames: 'bank.cancel' } });
  expect(faults['lost answer']).toBe(1);
});

test('a write that lands between its undo and a delayed look for it is undone too', async () => {
  const history = [
    { action: 'buy', n: 1 },
    { fault: 'late write', symptom: 'reset', ms: 20_000, at: 'bank.pay', of: 1, occurrence: 1 },
    { fault: 'outage', ms: 15_000, at: 'bank.find', of: 1, occurrence: 5 },
  ] as const;
  const { check, ...twin } = mistakes['a confirm that looks in the wrong place']!.program(false);
  await simulate({
    ...twin,
    replay: { seed: 1, history },
    async check(app) {
      const keys = app.sandbox
        .requests('bank')
        .flatMap(({ url, headers }) => (url.endsWith('/cancel') ? [headers['idempotency-key']] : []));
      expect(keys).toEqual([keys[0], keys[0]]);
      await check!(app);
    },
  });
});
