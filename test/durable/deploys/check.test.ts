import { describe, expect, it } from '@jest/globals';
import { saga, signal, task, webhook, workflow } from 'breakwater';
import { z } from 'zod';
import { bankA, logged, refuse, returned, useLibrary } from '../generated/library.ts';
import { breakingChanges, dunning, dunningWith, INVOICE, note, patched, wait } from './dunning.ts';

const { suite, open, log } = useLibrary();
const check = async (...definitions: unknown[]) => (await open(definitions)).durable.checkRuns();
const problemsOf = async (...definitions: unknown[]) => (await check(...definitions)).problems;
const everything = () =>
  Promise.all(
    ['run', 'entry', 'signal'].map((table) => suite.sql(`select * from breakwater.${table} order by 1, 2`)),
  );

async function startRuns(definition: unknown, count = 1) {
  const app = await open([definition]);
  await Promise.all(
    Array.from({ length: count }, (_, n) => app.start({ invoice: `i${n}` }, { id: `i${n}` })),
  );
  return app;
}

describe('a check of waiting runs', () => {
  it('reports each breaking change, passes the others, and does nothing', async () => {
    await startRuns(dunning(), 3);
    const before = [await everything(), await log(), bankA.requests];
    for (const [change, code, cause, step] of [
      ...breakingChanges,
      ['a higher version alone', dunning({ version: 2 }), 'missing', null] as const,
    ]) {
      const problem = { kind: 'workflow', name: 'dunning', version: 1, count: 3, cause, step };
      const example = expect.stringMatching(/^i\d$/);
      expect([change, await check(code)]).toMatchObject([
        change,
        { ok: false, problems: [{ ...problem, example }] },
      ]);
    }
    for (const code of [dunning(), dunning({ after: (run) => note(run, 'thanks') }), patched])
      expect(await check(code)).toMatchObject({
        ok: true,
        format: '0.3',
        checked: { workflows: 3 },
        warnings: [],
      });
    expect(await check(dunning({ charge: { confirm: undefined } }))).toMatchObject({
      ok: true,
      warnings: [{ cause: 'confirm', step: 'charge', count: 3 }],
    });
    expect([await everything(), await log(), bankA.requests]).toEqual(before);
  });

  it('says when an old branch and an old version can be deleted', async () => {
    const old = await startRuns(dunning());
    await (await open([patched])).start(INVOICE);
    const code = [patched, dunning({ version: 2 }), dunning({ version: 3 })];
    expect(await check(...code)).toMatchObject({
      patches: [{ patch: 'add-fee', oldBranch: 1, newBranch: 1, canBeDeleted: false }],
      oldVersions: [
        { version: 1, runs: 2, canBeDeleted: false },
        { version: 2, runs: 0, canBeDeleted: true },
      ],
    });
    await old.send('i0', 'paid');
    expect((await check(...code)).patches).toMatchObject([
      { oldBranch: 0, newBranch: 1, canBeDeleted: true },
    ]);
  });

  it('goes through many pages, past bodies that hang or throw, and bounds its groups', async () => {
    const app = await open([dunningWith((run, n) => run.sleep(`rest ${n}`, '1d'))]);
    await Promise.all(Array.from({ length: 600 }, (_, n) => app.start(n)));
    const { checked, problems } = await check(
      dunningWith(async (run, n) => {
        if (n % 3 === 0) await new Promise(() => {});
        if (n % 3 === 1) throw null;
        await new Promise((resolve) => setTimeout(resolve, 1));
        await run.sleep(`rest ${n}`, '1d');
      }),
    );
    const total = (cause: string) =>
      problems.reduce((sum, each) => sum + (each.cause === cause ? each.count : 0), 0);
    expect([checked.workflows, total('steps'), total('throws')]).toEqual([600, 200, 200]);
    expect(problems.length).toBeLessThanOrEqual(22);
  });

  it('covers a saga, whose new step needs a `when`', async () => {
    const sagaWith = (fee?: object) => {
      const opened = saga('dunning').transaction('open', logged('open'));
      return (fee ? opened.transaction('fee', logged('fee', fee)) : opened).call(
        'charge',
        bankA.payment('i'),
      );
    };
    bankA.down = true;
    await startRuns(sagaWith());
    expect(await problemsOf(sagaWith({}))).toMatchObject([{ cause: 'steps', step: 'charge' }]);
    expect(await problemsOf(sagaWith({ when: () => true }))).toEqual([]);
  });

  it('covers a finished child for as long as its parent could undo it', async () => {
    const childWith = (step = {}, version = 1) =>
      workflow('child', (run) => run.transaction('part', logged('part', step)), { version });
    const family = (child = childWith()) => [
      dunningWith(async (run) => {
        await run.child('child', child);
        await wait(run);
        await run.step('final', () => {}, { pointOfNoReturn: true });
        await run.sleep('rest', '1d');
      }),
      child,
    ];
    const app = await open(family());
    const { id } = await app.start();
    await app.skip();
    expect(await check(...family())).toMatchObject({ ok: true, checked: { workflows: 2 } });
    expect(await problemsOf(...family(childWith({ undo: undefined })))).toMatchObject([
      { name: 'child', cause: 'undo' },
    ]);
    expect(await problemsOf(...family(childWith({}, 2)))).toMatchObject([
      { name: 'child', cause: 'missing' },
    ]);
    await app.send(id, 'paid');
    expect(await problemsOf(...family(childWith({}, 2)))).toEqual([]);
  });

  it('covers a run that is being undone', async () => {
    const app = await startRuns(dunning());
    bankA.down = true;
    expect(await app.cancel('i0')).toMatchObject({ status: 'pending' });
    expect(await problemsOf(dunning())).toEqual([]);
    expect(await problemsOf(dunning({ charge: { undo: undefined } }))).toMatchObject([
      { cause: 'undo', step: 'charge' },
    ]);
  });

  it('covers a write in doubt, and the watch for it after its run has ended', async () => {
    const late = (change = {}) =>
      dunningWith((run) =>
        run.call('charge', { ...bankA.payment('i', 'is late', { plain: true }), ...change }),
      );
    const app = await startRuns(late());
    expect(await problemsOf(late({ confirm: undefined }))).toMatchObject([{ cause: 'confirm' }]);
    await app.skip('1m');
    expect(await app.get('i0')).toMatchObject({ status: 'undone' });
    expect(await check(late())).toMatchObject({ ok: true, checked: { workflows: 1 } });
    expect(await problemsOf(late({ confirm: undefined }))).toMatchObject([{ cause: 'confirm' }]);
    expect(await problemsOf(late({ undo: undefined }))).toMatchObject([{ cause: 'undo' }]);
    expect(await problemsOf()).toMatchObject([{ cause: 'missing' }]);
  });

  it('covers a parked run, without blaming the code for the fault that parked it', async () => {
    const buggy = dunning({ before: (_, input) => input.no.such });
    await startRuns(buggy);
    expect(await suite.statusOf('i0')).toBe('parked');
    expect(await check(buggy)).toMatchObject({ ok: true, checked: { workflows: 1 } });
    expect(await problemsOf(dunning({ call: 'bill' }))).toMatchObject([{ cause: 'steps', step: 'charge' }]);
  });

  it('reports a queued run that would be parked, but not one that would be undone', async () => {
    const code = dunning();
    await (await open([code])).unitOfWork((tx) => code.enqueue(tx, INVOICE));
    expect(await problemsOf(dunningWith(async (_, input) => input.no.such))).toMatchObject([
      { cause: 'parks' },
    ]);
    expect(await problemsOf(dunningWith(async () => refuse()))).toEqual([]);
  });

  it('covers tasks, webhooks and signals', async () => {
    const schemaOf = (field: string) => ({ schema: z.object({ [field]: z.string() }) });
    const mailWith = (field: string) =>
      task('mail', { ...schemaOf(field), retry: { attempts: 1 }, run() {} });
    const paidWith = (field: string) => signal('paid', schemaOf(field));
    const events = webhook('events', { verify: 'unverified', id: () => 'id', run() {} });
    const [mail, paid] = [mailWith('to'), paidWith('to')];
    const flowWith = (of: typeof paid) =>
      dunningWith((run) => run.waitFor('first', of, { key: 'first' }).then(() => run.sleep('rest', '1d')));
    const app = await open([flowWith(paid), mail, paid, events]);
    await app.unitOfWork((tx) => {
      mail.enqueue(tx, { to: 'a' }, { delay: '1d' });
      events.task.enqueue(tx, { event: {}, headers: {} });
      for (const key of ['first', 'early']) paid.send(tx, key, { to: 'a' });
      returned.send(tx, 'early', 'not among the definitions');
    });
    await app.start();
    expect(await check(flowWith(paid), mail, paid, events)).toMatchObject({
      ok: true,
      checked: { workflows: 1, tasks: 2, signals: 1 },
      notes: [expect.stringContaining('not checked: 1')],
    });
    const summary = async (...definitions: unknown[]) =>
      (await problemsOf(...definitions)).map(({ kind, name, cause }) => `${kind} ${name} ${cause}`).sort();
    const renamed = paidWith('address');
    expect(await summary(flowWith(renamed), mailWith('address'), renamed, events)).toEqual([
      'signal paid schema',
      'task mail schema',
      'workflow dunning schema',
    ]);
    expect(await summary(flowWith(signal('settled')))).toEqual([
      'signal paid missing',
      'task mail missing',
      'task webhook.events missing',
    ]);
  });
});
