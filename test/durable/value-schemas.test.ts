import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, it, jest } from '@jest/globals';
import { type Db, saga, signal, task, typed, workflow } from 'breakwater';
import * as v from 'valibot';
import { z } from 'zod';
import { sendSignal } from '../../src/admin/runs/run-actions.ts';
import { ValueSchema } from '../../src/durable/value-schema.ts';
import { bank, useBilling, world } from './billing.ts';

const SECRET = 'ada@example.com';
const Bill = z.object({
  meter: z.int(),
  lines: z.array(z.object({ cents: z.int() })).default([]),
  token: z.string().default(randomUUID),
});
const day = z.iso.date().transform((text) => new Date(text));
let seen: unknown[] = [];

const approved = signal('approved', { schema: z.object({ on: day }) });
const unlisted = signal('unlisted', { schema: z.string() });
const bill = workflow(
  'bill',
  async (run, { meter, token }) => {
    seen.push(token);
    await run.call('debit', () => bank.debit(meter));
    const { on } = await run.waitFor('approval', approved, { key: run.id });
    return on.getUTCFullYear();
  },
  { schema: Bill, key: ({ token }) => token },
);
const remind = task('remind', {
  schema: z.object({ euros: z.number().transform((euros) => euros * 100), on: day }),
  retry: { attempts: 1 },
  run: ({ euros, on }) => void seen.push([euros, on.getUTCFullYear()]),
});
const quick = saga('quick', { schema: v.object({ meter: v.optional(v.number(), 3) }) }).transaction(
  'double',
  {
    run: (_, { meter }) => ({ twice: meter * 2 }),
  },
);
const slow = task('slow', { schema: z.string().refine(async () => true), retry: { attempts: 1 }, run() {} });
const faulty = workflow('faulty', async (run, way: string) => {
  await run.call('debit', { run: () => bank.debit(1), undo: () => bank.debit(-1) });
  if (way === 'child') await run.child('bill', bill, { meter: SECRET } as never);
  if (way === 'step') await run.transaction('remind', (tx) => remind.enqueue(tx, { euros: 1, on: SECRET }));
  if (way === 'wait') await run.waitFor('text', unlisted, { key: 'k' });
});

const suite = useBilling({
  workflows: [approved, bill, remind, quick, slow, faulty],
  sdl: 'type Mutation { bill(meter: Float!): String }',
  resolvers: {
    Mutation: { bill: async (_: any, args: any, { db }: any) => (await bill.start(db, args)).id },
  },
});
const as = <T>(work: (db: Db) => Promise<T>) => suite.first.run(() => work(suite.first.db));
const commit = (work: (tx: any) => unknown) => as((db) => db.unitOfWork(work));
const stored = () =>
  suite.sql(
    `select input from breakwater.run where kind <> 'schedule' union all select value from breakwater.signal`,
  );

beforeEach(() => void (seen = []));

describe('a value that does not fit its schema', () => {
  it.each([
    ['lines.0.cents', () => as((db) => bill.start(db, { meter: 1, lines: [{ cents: SECRET as never }] }))],
    ['meter', () => commit((tx) => bill.enqueue(tx, { meter: 0.5 }))],
    ['meter', () => as((db) => quick.start(db, { meter: SECRET as never }))],
    ['on', () => commit((tx) => remind.enqueue(tx, { euros: 1, on: SECRET }))],
    ['on', () => commit((tx) => approved.send(tx, 'k', { on: SECRET }))],
  ])('is refused at %s, without its text, and nothing is stored', async (field, act) => {
    const error: any = await (act as () => Promise<unknown>)().catch((thrown) => thrown);
    expect(error.extensions).toEqual({ code: 'BAD_USER_INPUT', field });
    expect(error.message).toContain(`doesn't fit its schema at ${field}.`);
    expect(error.message).not.toContain(SECRET);
    expect(await stored()).toEqual([]);
  });

  it.each([
    ['child', "UsageError: The input of 'bill' doesn't fit its schema at meter."],
    ['step', "UsageError: The payload of task 'remind' doesn't fit its schema at on."],
    ['wait', "The signal 'unlisted' is not part of this application"],
  ])("is the program's fault in a %s, so the run is parked and not undone", async (way, problem) => {
    await as((db) => faulty.start(db, way));
    expect(await suite.sql('select parked, problem from breakwater.run')).toEqual([
      { parked: true, problem: expect.stringContaining(problem) },
    ]);
    expect(world.debits).toHaveLength(1);
  });

  it('is refused to an operator, whose next signal goes through the transform', async () => {
    const { id } = await as((db) => bill.start(db, { meter: 1 }));
    const send = (value?: string) =>
      suite.first.run(() => sendSignal(suite.first as never, { id, signal: 'approved', value }));
    await expect(send('{"on": 1}')).rejects.toThrow("signal 'approved' doesn't fit its schema at on.");
    await expect(send()).rejects.toThrow('at the top level');
    expect(await suite.sql('select from breakwater.signal')).toEqual([]);
    await suite.start(true);
    await send('{"on": "2031-01-01"}');
    await suite.app.skipTime(0);
    expect(await as((db) => bill.get(db, id))).toMatchObject({ status: 'done', result: 2031 });
  });
});

describe("a schema's output", () => {
  it('is stored without stripped fields, and is the same in each replay', async () => {
    const { id } = await as((db) => bill.start(db, { meter: 1, email: SECRET } as never));
    expect(JSON.stringify(await stored())).not.toContain(SECRET);
    await suite.app.signal(approved, id, { on: '2030-05-01' });
    expect(seen).toEqual([expect.any(String), seen[0]]);
    expect(await as((db) => bill.get(db, id))).toMatchObject({ result: 2030 });
  });

  it('is transformed once, and can be checked again', async () => {
    await commit((tx) => remind.enqueue(tx, { euros: 2, on: '2030-05-01' }));
    expect(remind.schema.problemWithStored((await stored())[0].input)).toBeUndefined();
    await suite.app.runTasks();
    expect(seen).toEqual([[200, 2030]]);
    expect(await as((db) => quick.start(db, {}))).toMatchObject({ state: { meter: 3, twice: 6 } });
  });

  it('has no part in upstream keys, so a run that the database forgot debits once', async () => {
    await as((db) => bill.start(db, { meter: 1 }, { id: 'may' }));
    await suite.sql('delete from breakwater.run; delete from breakwater.entry');
    await as((db) => bill.start(db, { meter: 1 }, { id: 'may' }));
    expect(new Set(seen).size).toBe(2);
    expect(world.debits).toHaveLength(1);
  });

  it('must come at once', async () => {
    await expect(commit((tx) => slow.enqueue(tx, 'a'))).rejects.toThrow('schema is asynchronous');
  });
});

describe('a stored value under a later schema', () => {
  const { text } = new ValueSchema(z.object({ on: day, n: z.int() }), 'It').check(
    { on: '2030-05-01', n: 1 },
    true,
  );

  it.each([
    [z.object({ on: day, note: z.string().optional() }), undefined],
    [z.object({ day }), "It doesn't fit its schema at day."],
    [z.object({ currency: z.string().default('EUR') }), expect.stringContaining('now has at currency.')],
    [z.object({ on: z.string() }), expect.stringContaining('now has at on.')],
    [undefined, undefined],
  ])('is judged by what the code would get (%#)', (schema, problem) => {
    expect(new ValueSchema(schema, 'It').problemWithStored(text)).toEqual(problem);
  });
});

it('asks a schema again as of the time when it stored a value, and puts the clock back', () => {
  const before = Date;
  let kept = Date;
  const storedAt = Date.now();
  const schema = new ValueSchema(
    z.instanceof(Date).refine((until) => until instanceof Date && new (kept = Date)() <= until),
    'It',
  );
  const clock = jest.spyOn(Date, 'now').mockReturnValue(0);
  const { text } = new ValueSchema(z.date(), 'It').check(new Date(1), true);
  clock.mockRestore();
  expect([schema.problemWithStored(text), Date === before]).toEqual([undefined, true]);
  expect(kept.now()).toBeGreaterThanOrEqual(storedAt);
});

it('describes what a signal takes as JSON Schema, where its library can', () => {
  expect(suite.first.durable!.signals.get('approved')!.schema.jsonSchema()).toMatchObject({
    properties: { on: { type: 'string', format: 'date' } },
    required: ['on'],
  });
  for (const schema of [undefined, typed(), z.date()])
    expect(new ValueSchema(schema, 'It').jsonSchema()).toBeUndefined();
  expect(() => signal('odd', { schema: {} as never })).toThrow('no Standard Schema');
});
