import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { signal, task, type WorkflowRun } from 'breakwater';
import { z } from 'zod';
import { CLEAN_UP } from '../../../src/durable/clean-up.ts';
import { STATE_TOKEN } from '../../../src/durable/runs/state-token.ts';
import { until } from '../../support/until.ts';
import { bankA, returned, useLibrary } from '../generated/library.ts';
import { breakingChanges, dunning, dunningWith, INVOICE, note, wait, withFee } from './dunning.ts';

const { suite, open, log } = useLibrary();
const stored = async () => [
  await suite.sql(`select status, parked, step, problem, facts, interruptions, revision, in_turn, updated_at
    from breakwater.run where kind <> 'schedule' order by id`),
  await suite.sql('select * from breakwater.entry order by run, name'),
];
const strandedAt = async ({ durable }: Awaited<ReturnType<typeof open>>) => (await durable.status()).stranded;

describe("a replica that can't replay a run", () => {
  it.each(breakingChanges)('leaves it and its signal to one that can, after %s', async (_, code) => {
    const old = await open([dunning()]);
    const { id } = await old.start(INVOICE);
    const before = await stored();
    const changed = await open([code]);
    const declined = changed.record('run.declined');
    await changed.send(id, 'paid');
    await changed.skip('1h');
    expect([await stored(), declined.length]).toEqual([before, 1]);
    expect(await strandedAt(changed)).toMatchObject([
      { name: 'dunning', count: 1, problem: declined[0]!.problem },
    ]);
    await old.skip();
    expect([await old.get(id), await log()]).toMatchObject([{ status: 'done', result: 'paid' }, ['open']]);
  });

  it.each(['0s', '25h'])(
    "doesn't take a timeout that it has dropped for the signal, after %s",
    async (age) => {
      const code = (timeout?: '1d') =>
        dunningWith(async (run) => {
          const answer = await run.waitFor('approval', returned, { key: run.id, timeout: timeout! });
          await run.sleep('rest', '1d');
          if (answer !== null || !timeout) await note(run, 'pay');
        });
      const old = await open([code('1d')]);
      const { id } = await old.start();
      await old.skip(age);
      const changed = await open([code()]);
      const { problems } = await changed.durable.checkRuns();
      await changed.skip('3d');
      await old.skip('3d');
      expect([problems, await log(), await suite.statusOf(id)]).toMatchObject([
        [{ cause: 'steps', step: 'approval' }],
        [],
        'done',
      ]);
    },
  );

  it('keeps its cancel, its count of interruptions and its key', async () => {
    const keyed = (name: string) =>
      dunningWith((run) => note(run, name).then(() => wait(run)), { key: () => 'customer' });
    const old = await open([keyed('open')]);
    const [first, second] = [await old.start(), await old.start()];
    await suite.sql('update breakwater.run set interruptions = 3 where in_turn');
    const changed = await open([keyed('begin')]);
    expect(await changed.cancel(first.id)).toMatchObject({ status: 'pending' });
    await changed.skip('1h');
    expect(await suite.sql('select reference, interruptions from breakwater.run where in_turn')).toEqual([
      { reference: first.id, interruptions: 3 },
    ]);
    await old.skip();
    expect([await old.get(first.id), await old.get(second.id), await log()]).toMatchObject([
      { failure: { reason: 'cancelled' } },
      { status: 'pending' },
      ['open', 'undo open', 'open'],
    ]);
  });

  it('keeps its signal for longer than one that nobody waits for', async () => {
    const old = await open([dunning()]);
    const { id } = await old.start(INVOICE);
    const changed = await open([withFee]);
    await changed.send(id, 'paid');
    await changed.send('nobody', 'paid');
    await suite.sql(`update breakwater.signal set sent_at = sent_at - interval '31 days'`);
    await changed.durable.runSchedule(CLEAN_UP);
    await old.skip();
    expect([await old.get(id), await suite.sql('select taken from breakwater.signal')]).toMatchObject([
      { result: 'paid' },
      [{ taken: true }],
    ]);
  });

  it.each([1, 2])(
    "keeps it for the retention of the workflow's version %d once it is discarded",
    async (version) => {
      await (await open([dunning()])).start(INVOICE);
      const changed = await open([dunningWith(async () => {}, { version, retention: '2d' })]);
      const [{ id, state }] = await suite.sql(`select id, ${STATE_TOKEN} as state from breakwater.run`);
      await changed.durable.operator.discardStranded(id, state);
      expect(
        await suite.sql(`select round(extract(epoch from expires_at - now()) / 86400)::int as days,
        facts->'retentionMs' as ms from breakwater.run`),
      ).toEqual([{ days: 2, ms: 2 * 86_400_000 }]);
    },
  );

  it('takes it once, as does each of its kind, and a rollback then finishes it', async () => {
    const old = await open([dunning()]);
    const { id } = await old.start(INVOICE);
    const changed = await Promise.all([1, 2, 3].map(() => open([withFee], { workers: true })));
    await changed[0]!.send(id, 'paid');
    const row = async () => (await suite.sql(`select * from breakwater.run where kind = 'workflow'`))[0];
    await until(async () =>
      ((run) => run.declined_by?.length === 3 && run.lane.split('-').length === 4)(await row()),
    );
    const { takes } = await row();
    for (const each of changed) await each.skip();
    expect([takes <= 4, (await row()).takes]).toEqual([true, takes]);
    await open([dunning()], { workers: true });
    await until(async () => (await suite.statusOf(id)) === 'done');
    expect(await row()).toMatchObject({ mismatch: null, declined_by: null });
  });

  it('finds it in the background while it waits, and reports a missing task too', async () => {
    const mail = task('mail', { retry: { attempts: 1 }, run() {} });
    const old = await open([dunning(), mail]);
    await Promise.all([1, 2].map((n) => old.start({ invoice: `i${n}` })));
    await old.unitOfWork((tx) => mail.enqueue(tx, undefined, { delay: '1d' }));
    const before = await stored();
    const changed = await open([withFee]);
    const [scans, reports] = [changed.record('runs.scanned'), changed.record('runs.stranded')];
    changed.durable.start();
    await until(() => reports.at(-1)?.count === 3);
    expect([scans, reports.at(-1)!.stranded, await stored()]).toMatchObject([
      [{ runs: 2, mismatches: 2 }],
      [
        { kind: 'workflow', count: 2, problem: expect.stringContaining("asks for 'fee'") },
        { kind: 'task', name: 'mail', count: 1, problem: null },
      ],
      before,
    ]);
  });

  it('still parks a run for a fault at a point that the run had not passed', async () => {
    const { id } = await (await open([dunning()])).start(INVOICE);
    const changed = await open([dunning({ after: (run: any) => run.no.such })]);
    await changed.send(id, 'paid');
    await changed.say();
    expect([await suite.statusOf(id), changed.parked.length]).toEqual(['parked', 2]);
  });

  it('starts no child that new code has added to a run which has ended', async () => {
    const child = dunningWith(async () => {}, { version: 2 });
    const late = (run: WorkflowRun) =>
      run.call('charge', bankA.payment('i', 'is late', { plain: true })).catch(() => {});
    const old = await open([dunningWith(late)]);
    await old.start();
    await old.skip('1m');
    await (
      await open([dunningWith((run) => late(run).then(() => run.child('more', child))), child])
    ).skip('1h');
    expect(await suite.sql('select status from breakwater.run')).toEqual([{ status: 'done' }]);
  });

  it('takes it again if its body was only slow to ask for a step', async () => {
    const slow = dunningWith(async (run) => {
      const later = new Promise((resolve) => setTimeout(resolve, 100)).then(() => note(run, 'late'));
      await Promise.all([wait(run), later]);
    });
    const app = await open([slow], { workers: true });
    const { id } = await app.start();
    await until(
      async () =>
        (await log()).length > 0 &&
        (await suite.sql('select from breakwater.run where lease is not null')).length === 0,
    );
    expect(await app.durable.checkRuns()).toMatchObject({ ok: true, checked: { workflows: 1 } });
    await app.send(id, 'paid');
    await until(async () => (await suite.statusOf(id)) === 'done');
  });
});

it('gives true for an empty signal that a wait received before it had a timeout', async () => {
  const paid = signal('paid');
  const code = (timeout?: '1d') =>
    dunningWith(async (run) => {
      const isPaid = await run.waitFor('payment', paid, { key: 'k', timeout: timeout! });
      await run.sleep('rest', '1d');
      return isPaid;
    });
  const old = await open([code()]);
  await old.unitOfWork((tx) => paid.send(tx, 'k', undefined));
  const { id } = await old.start();
  const changed = await open([code('1d')]);
  await changed.skip('2d');
  expect(await changed.get(id)).toMatchObject({ result: true });
});

describe('a point of no return that has moved', () => {
  const final = dunning({ charge: { undo: undefined, pointOfNoReturn: true } });

  it("doesn't let a run that is being undone skip the undo that it replaces", async () => {
    const old = await open([dunning()]);
    const { id } = await old.start(INVOICE);
    bankA.down = true;
    await old.cancel(id);
    bankA.down = false;
    const changed = await open([final]);
    expect((await changed.durable.checkRuns()).problems).toMatchObject([{ cause: 'undo', step: 'charge' }]);
    await changed.skip('1h');
    await old.skip('1h');
    expect([await suite.statusOf(id), bankA.standing()]).toEqual(['undone', []]);
  });

  it('still holds for a run that has passed it, after a rollback', async () => {
    const { id } = await (await open([final])).start(INVOICE);
    const old = await open([dunning({ charge: { undo: undefined } })]);
    await old.cancel(id);
    await old.send(id, 'paid');
    expect([await suite.statusOf(id), await log()]).toEqual(['done', ['open']]);
  });
});

describe("a value that doesn't fit the replica's schema", () => {
  const schemaOf = (field: string) => ({ schema: z.object({ [field]: z.string() }) });

  it('leaves a task to other code, without using its attempt', async () => {
    const seen: unknown[] = [];
    const mailWith = (field: string) =>
      task('mail', {
        ...schemaOf(field),
        retry: { attempts: 1 },
        run: (to, { attempt }) => seen.push([to, attempt]),
      });
    const mail = mailWith('to');
    const [old, changed] = [await open([mail]), await open([mailWith('address')])];
    await old.unitOfWork((tx) => mail.enqueue(tx, { to: 'a' }));
    await changed.skip('1h');
    expect([seen, await strandedAt(changed)]).toMatchObject([[], [{ kind: 'task', count: 1 }]]);
    await old.skip();
    expect(seen).toEqual([[{ to: 'a' }, 1]]);
  });

  it('leaves a signal for other code to receive', async () => {
    const codeWith = (field: string) => {
      const paid = signal('paid', schemaOf(field));
      return [dunningWith((run) => run.waitFor('payment', paid, { key: 'k' })), paid] as const;
    };
    const [flow, paid] = codeWith('sum');
    const [old, changed] = [await open([flow, paid]), await open([...codeWith('amount')])];
    await old.unitOfWork((tx) => paid.send(tx, 'k', { sum: '5' }));
    const { id, status } = await changed.start();
    await old.skip();
    expect([status, await old.get(id)]).toMatchObject(['pending', { result: { sum: '5' } }]);
  });

  it("doesn't keep a run that has not begun from being cancelled", async () => {
    const code = dunning();
    const id = await (await open([code])).unitOfWork((tx) => code.enqueue(tx, INVOICE));
    const changed = await open([dunning({ field: 'bill' })]);
    await changed.skip();
    expect([await changed.cancel(id), await log()]).toMatchObject([{ status: 'undone' }, []]);
  });
});

describe('a date that had to be in the future, and has passed', () => {
  const future = z.date().refine((date) => date.getTime() > Date.now());
  const codeWith = (schema: z.ZodType<Date>, seen: unknown[] = []) => {
    const promised = signal('promised', { schema });
    const mail = task('mail', { schema, retry: { attempts: 1 }, run: (date) => seen.push(date) });
    const body = async (run: WorkflowRun, date: Date) => {
      const first = await run.waitFor('first', promised, { key: 'k' });
      await run.sleep('rest', '1h');
      return [date, first, await run.waitFor('second', promised, { key: 'k' })];
    };
    return [dunningWith(body, { schema }), promised, mail] as const;
  };
  afterEach(() => void jest.restoreAllMocks());

  it('still fits as an input, a payload and a signal, unless the schema has changed', async () => {
    const [flow, promised, mail] = codeWith(future);
    const old = await open([flow, promised, mail]);
    const date = new Date(Date.now() + 60_000);
    const { id } = await old.start(date);
    await old.unitOfWork((tx) => {
      mail.enqueue(tx, date, { delay: '1h' });
      for (const each of [date, date]) promised.send(tx, 'k', each);
    });
    await old.skip();
    jest.spyOn(Date, 'now').mockReturnValue(date.getTime() + 1);
    await expect(old.start(date)).rejects.toThrow("doesn't fit its schema");

    const stricter = await open([...codeWith(z.date().refine((at) => +at > Date.now() + 120_000))]);
    expect((await stricter.durable.checkRuns()).problems).toHaveLength(3);
    const seen: unknown[] = [];
    const restarted = await open([...codeWith(future, seen)]);
    expect(await restarted.durable.checkRuns()).toMatchObject({ ok: true });
    await restarted.skip('2h');
    expect([seen, (await restarted.get(id)).result]).toEqual([[date], [date, date, date]]);
  });
});
