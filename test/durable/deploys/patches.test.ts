import { describe, expect, it } from '@jest/globals';
import { workflow, type WorkflowRun } from 'breakwater';
import { bankA, logged, refuse, useLibrary } from '../generated/library.ts';
import { dunning, dunningWith, INVOICE, note, patched, wait, withFee } from './dunning.ts';

const { suite, open, log } = useLibrary();

type Ask = (name?: string) => Promise<boolean>;

/** Starts a run under code without the patch, and gives its result after it has gone on under code with it. */
async function acrossDeploy(body: (run: WorkflowRun, ask: Ask) => Promise<unknown>, before = '0s') {
  const old = await open([dunningWith((run) => body(run, async () => false))]);
  const { id } = await old.start();
  await old.skip(before);
  bankA.down = false;
  const changed = await open([dunningWith((run) => body(run, (name = 'p') => run.patched(name)))]);
  await changed.send(id, 'paid');
  await changed.skip('10d');
  return (await changed.get(id)).result;
}

describe('run.patched', () => {
  it('is false for a run that had passed it, and true for one that had not', async () => {
    const result = await acrossDeploy(async (run, ask) => {
      const answers = [await ask('first')];
      await note(run, 'a');
      answers.push(await ask('passed'));
      await wait(run);
      answers.push(await ask('ahead'));
      await run.sleep('rest', '1d');
      return answers;
    });
    expect(result).toEqual([false, false, true]);
  });

  it.each<[string, (run: WorkflowRun) => Promise<unknown>]>([
    ['a signal', (run) => wait(run)],
    ['a retry', (run) => ((bankA.down ||= bankA.requests === 0), run.call('charge', bankA.payment('i')))],
  ])('is exact in each branch of Promise.all, while one waits for %s', async (_, waiting) => {
    const result = await acrossDeploy((run, ask) =>
      Promise.all([waiting(run).then(() => ask('ahead')), note(run, 'a').then(() => ask('passed'))]),
    );
    expect(result).toEqual([true, false]);
  });

  it('gives a loop one answer for each name', async () => {
    const result = await acrossDeploy(async (run, ask) => {
      const answers = [];
      for (const round of [1, 2, 3]) {
        answers.push([await ask('all'), await ask(`round ${round}`)]);
        await run.sleep(`rest ${round}`, '1d');
      }
      return answers;
    }, '25h');
    expect(result).toEqual([
      [false, false],
      [false, false],
      [false, true],
    ]);
  });

  it('undoes the branch that each run took', async () => {
    const oldRun = await (await open([dunning()])).start({ invoice: 'old' });
    const app = await open([patched]);
    const newRun = await app.start({ invoice: 'new' });
    await suite.sql('delete from log');
    await app.cancel(oldRun.id);
    await app.cancel(newRun.id);
    expect([await log(), bankA.standing()]).toEqual([['undo open', 'undo fee', 'undo open'], []]);
  });

  it('is false at the end of a child that had finished, and of a run that is being undone', async () => {
    const family = (ask: (run: WorkflowRun) => Promise<boolean>) => {
      const child = workflow('child', (run) => note(run, 'part').then(() => ask(run)));
      const parent = dunningWith(async (run) => {
        await run.child('child', child);
        await run.call('charge', bankA.payment('i'));
        await wait(run);
        await ask(run);
        refuse();
      });
      return [parent, child];
    };
    const old = await open(family(async () => false));
    const { id } = await old.start();
    await old.skip();
    bankA.down = true;
    await old.send(id, 'paid');
    const { patches } = await (await open(family((run) => run.patched('p')))).durable.checkRuns();
    expect(patches).toMatchObject([
      { workflow: 'dunning', oldBranch: 1, newBranch: 0 },
      { workflow: 'child', oldBranch: 1, newBranch: 0 },
    ]);
  });

  it('stays true for a new run, wherever it crashes', async () => {
    const app = await open([
      dunningWith(async (run) => {
        await note(run, 'open');
        const branch = async (name: string) => {
          await note(run, name);
          return (await run.patched(name)) && note(run, `after ${name}`);
        };
        const answers = await Promise.all([branch('a'), branch('b'), run.sleep('rest', '1s')]);
        return [...answers, await run.patched('last')].join();
      }),
    ]);
    const endings = await app.durable.testDriver.crashAtEveryPoint(async () => {
      const { id } = await app.start();
      await app.skip('1m');
      return (await app.get(id)).result;
    });
    expect(endings.length).toBeGreaterThan(8);
    expect(new Set(endings.map(({ ending }) => ending))).toEqual(new Set(['after a,after b,,true']));
  });

  it('is declined by older code, and can be removed while its runs wait', async () => {
    const { id } = await (await open([patched])).start(INVOICE);
    await (await open([dunning()])).send(id, 'paid');
    expect(await suite.statusOf(id)).toBe('pending');
    await (await open([withFee])).skip();
    expect([await suite.statusOf(id), await log()]).toEqual(['done', ['open', 'fee']]);
  });

  it('keeps a run from older code that its steps would fit, while the replica that patched it is live', async () => {
    let live = ['aaaaaaaa', 'bbbbbbbb'].map((start) => `${start}-0000-4000-8000-000000000000`);
    const replica = (id: string) => ({
      replicas: { id, liveIds: () => live, workersByQueue: () => new Map() },
    });
    const body = async (run: WorkflowRun, isPatched: boolean) => (await wait(run), isPatched);
    const old = await open([dunningWith((run) => body(run, false))], replica(live[0]!));
    const changed = await open(
      [dunningWith(async (run) => body(run, await run.patched('p')))],
      replica(live[1]!),
    );
    const [first, second] = [await changed.start(), await changed.start()];
    await old.send(first.id, 'paid');
    await changed.skip();
    await old.send(second.id, 'paid');
    expect([await old.get(first.id), await old.get(second.id)]).toMatchObject([
      { result: true },
      { status: 'pending' },
    ]);
    live = live.slice(0, 1);
    await old.skip();
    expect(await old.get(second.id)).toMatchObject({ status: 'done' });
  });

  it('records nothing in a run that the code then declines', async () => {
    const code = (change?: object) =>
      dunningWith(async (run) => {
        await run.transaction('open', logged('open', change));
        if (change) await run.patched('p');
        throw new TypeError('A bug.');
      });
    await (await open([code()])).start();
    await (await open([code({ undo: undefined })])).say();
    expect(
      await suite.sql(`select name, mismatch->>'cause' as cause from breakwater.run, lateral (
      select name as entry from breakwater.entry) as all_entries`),
    ).toEqual([{ name: 'dunning', cause: 'undo' }]);
  });

  it.each<[RegExp, (run: any) => unknown]>([
    [/patch's name must be text/, (run) => run.patched('')],
    [/patch 'p' was asked for inside/, (run) => run.step('read', () => run.patched('p'))],
  ])('refuses misuse: %s', async (message, misuse) => {
    const app = await open([dunningWith((run) => note(run, 'open').then(() => misuse(run)))]);
    await app.start();
    expect(app.parked).toMatchObject([{ problem: expect.stringMatching(message) }]);
  });
});
