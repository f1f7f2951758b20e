import { describe, expect, it } from '@jest/globals';
import { BreakwaterError, UpstreamRefusal, workflow, type WorkflowRun } from 'breakwater';
import { guardStrayCalls } from '../../src/upstream/stray-call-guard.ts';
import { gate } from './engine.ts';
import { bankA, bankB, logged, refuse, returned, useLibrary } from './generated/library.ts';

const lend = (body: (run: WorkflowRun, input: any) => Promise<unknown>, options = {}) =>
  workflow('lend', body, options);
function guarded(call: () => Promise<unknown>) {
  const unguard = guardStrayCalls();
  return call().finally(unguard);
}
const problem = (pattern: RegExp) => [{ problem: expect.stringMatching(pattern) }];

describe.each([
  ['PostgreSQL', false],
  ['the embedded database', true],
])('on %s', (_, embedded) => {
  const { suite, open, log } = useLibrary({ embedded });

  describe('a body', () => {
    it('loops, works in parallel, sleeps, and gives its result', async () => {
      const rent = lend(async (run, titles: string[]) => {
        await run.transaction('reserve', logged('reserve'));
        await Promise.all(titles.map((title) => run.call(`pay ${title}`, bankA.payment(title))));
        const at = await run.step('clock', () => new Date(5));
        await run.sleep('loan', '3d');
        return { at, provider: run.providerOf('pay a'), count: 2n };
      });
      const library = await open([rent]);
      const { id, ...started } = await library.start(['a', 'b']);
      expect(started).toEqual({ status: 'pending' });
      await library.skip('71h');
      expect(await library.get(id)).toEqual({ id, status: 'pending' });
      await library.skip('1h');
      const result = { at: new Date(5), provider: expect.any(String), count: 2n };
      expect(await library.get(id)).toEqual({ id, status: 'done', result });
      expect([await log(), bankA.standing()]).toEqual([['reserve'], ['a', 'b']]);
      expect(await library.get('nobody')).toBeNull();
    });

    it('tries something else after a refusal that it catches', async () => {
      const rent = lend(async (run) => {
        const error = await run.call('a', bankA.payment('fee', 'declines')).catch((thrown) => thrown);
        await run.sleep('think', '1s');
        await run.call('b', bankB.payment('fee'));
        return error instanceof UpstreamRefusal && error.reason;
      });
      const library = await open([rent]);
      const { id } = await library.start();
      await library.skip('1s');
      expect(await library.get(id)).toMatchObject({ result: 'declined' });
      expect([bankA.requests, bankB.standing()]).toEqual([1, ['fee']]);
    });

    it('is undone when all of Promise.any are refused', async () => {
      const rent = lend(async (run) => {
        await run.transaction('reserve', logged('reserve'));
        await Promise.any(
          [bankA, bankB].map((bank, i) => run.call(`pay ${i}`, bank.payment('fee', 'declines'))),
        );
      });
      expect(await (await open([rent])).start()).toMatchObject({
        failure: { step: 'pay 1', reason: 'declined' },
      });
      expect(await log()).toEqual(['reserve', 'undo reserve']);
    });

    it('is undone only once the steps in flight have settled', async () => {
      const [slow, refused] = [gate(), Promise.withResolvers<void>()];
      const payment = bankA.payment('slow');
      const rent = lend(async (run) => {
        await run.transaction('reserve', logged('reserve'));
        await Promise.all([
          run.call('slow', { ...payment, run: () => payment.run().finally(slow.pass) }),
          run.step('check', () => slow.reached.then(refuse)).finally(refused.resolve),
        ]);
      });
      const started = (await open([rent])).start();
      await refused.promise;
      expect(await log()).toEqual(['reserve']);
      slow.open();
      expect(await started).toMatchObject({ failure: { step: 'check', reason: 'NO_COPIES' } });
      expect([await log(), bankA.standing(), bankA.bookings.length]).toEqual([
        ['reserve', 'undo reserve'],
        [],
        1,
      ]);
    });

    it('drops the waits that it did not await', async () => {
      const rent = lend(async (run) => {
        void run.sleep('long', '1d');
        void run.waitFor('never', returned, { key: 'k' });
        await run.transaction('note', logged('note'));
      });
      const library = await open([rent]);
      expect([await library.start(), await log()]).toMatchObject([{ status: 'done' }, ['note']]);
    });

    it('leaves nothing if it fails before or in its first transaction', async () => {
      const rent = lend(async (run, early) => {
        if (early) throw new TypeError('A bug.');
        await run.transaction('reserve', refuse);
      });
      const library = await open([rent]);
      await expect(library.start(true)).rejects.toThrow('A bug.');
      await expect(library.start(false)).rejects.toMatchObject({ code: 'NO_COPIES' });
      await expect(library.start(() => {})).rejects.toThrow(/plain data/);
      expect(await suite.sql('select from breakwater.run')).toEqual([]);
    });
  });

  describe('misuse', () => {
    const other = workflow('other', async () => {});
    it.each<[RegExp, (run: any, db: any) => unknown]>([
      [/db.query\(\) was called in a workflow's body.*run.step/, (_, db) => db.query('select 1')],
      [/db.unitOfWork\(\) was called in a workflow's body/, (_, db) => db.unitOfWork(logged('stray').run)],
      [/bankA.find was called in a workflow's body/, () => bankA.api.find('x')],
      [/bankA.pay was called in a workflow's body/, () => bankA.api.pay({ reference: 'x' })],
      [/other.start\(\) was called in a workflow's body/, (_, db) => other.start(db)],
      [/fetch\(\) was called in a workflow's body/, () => guarded(() => fetch('data:,'))],
      [
        /'busy' tried to change the database.*run.transaction/,
        (run) => run.step('busy', ({ db }: any) => db.unitOfWork(logged('own').run)),
      ],
      [
        /'busy' tried to change the database/,
        (run) => run.call('busy', ({ db }: any) => db.query(`insert into log (line) values ('own')`)),
      ],
      [
        /'busy' did not start 'other'.*run.child/,
        (run) => run.step('busy', ({ db }: any) => other.start(db)),
      ],
      [/has a deadline, so it needs an undo/, (run) => run.call('x', { run() {}, deadline: '1s' })],
      [/only a call may write/, (run) => run.step('read', () => bankA.api.pay({ reference: 'x' }))],
      [
        /inside a database transaction/,
        (run) => run.transaction('x', () => bankA.api.pay({ reference: 'x' })),
      ],
      [/inside another step/, (run) => run.step('outer', () => run.step('inner', () => 1))],
      [/Two steps of one run are named 'reserve'/, (run) => run.sleep('reserve', 1).catch(() => {})],
      [/name must be text/, (run) => run.sleep(undefined, 1)],
      [/must be milliseconds/, (run) => run.sleep('x', 'soon')],
      [/at most 1000 years/, (run) => run.sleep('x', 1e20)],
      [/key of the signal 'returned'/, (run) => run.waitFor('x', returned)],
      [/needs what signal\(\) gives/, (run) => run.waitFor('x', 'returned', { key: 'k' })],
      [/needs what workflow\(\) gives/, (run) => run.child('x', 'other')],
      [
        /workflow 'stray'/,
        (run) =>
          run.child(
            'x',
            workflow('stray', async () => {}),
          ),
      ],
      [/but not "compensate"/, (run) => run.transaction('x', { run() {}, compensate() {} })],
      [/run of the call 'x' must be a function/, (run) => run.call('x')],
      [/must return the outcome/, (run) => run.call('x', () => 5)],
      [
        /Unreadable/,
        () => ({
          get total() {
            throw new RangeError('Unreadable.');
          },
        }),
      ],
      [/must be plain data/, (run) => run.transaction('x', () => () => {})],
      ...(embedded ? [] : [[/isn't one of its steps/, () => new Promise(() => {})] as any]),
    ])('parks the run with %s, and a cancel then undoes it', async (message, misuse) => {
      const rent = lend(async (run) => {
        await run.transaction('reserve', logged('reserve'));
        return misuse(run, library.db);
      });
      const library = await open([rent, other]);
      const { id } = await library.start();
      expect(library.parked).toMatchObject(problem(message));
      expect(await library.cancel(id)).toMatchObject({ status: 'undone' });
      expect([await log(), bankA.requests]).toEqual([['reserve', 'undo reserve'], 0]);
    });
  });

  describe('starting', () => {
    const rent = lend(async (run, line: string) => [await run.transaction('note', logged(line)), run.id]);

    it('happens if and only if the unit of work that enqueues commits', async () => {
      const library = await open([rent]);
      await expect(library.unitOfWork((tx) => (rent.enqueue(tx, 'lost'), refuse()))).rejects.toThrow();
      const id = await library.unitOfWork((tx) => rent.enqueue(tx, 'kept'));
      expect(await library.get(id)).toEqual({ id, status: 'pending' });
      await library.skip();
      expect([await library.get(id), await log()]).toMatchObject([{ result: ['kept', id] }, ['kept']]);
    });

    it.each(['transaction', 'call', 'sleep'])('happens once for one id, when a %s is first', async (kind) => {
      const twin = lend(async (run) => {
        if (kind === 'call') await run.call('pay', bankA.payment('fee', 'pays', { plain: true }));
        if (kind === 'sleep') await run.sleep('nap', 0);
        return run.transaction('note', logged('note'));
      });
      const replicas = [await open([twin]), await open([twin])];
      const id = "any text: ' \\ 😀";
      const answers = await Promise.all(
        Array.from({ length: 16 }, (_, i) =>
          i % 4 === 3
            ? replicas[0]!.unitOfWork((tx) => ({ id: [0, 1].map(() => twin.enqueue(tx, 0, { id }))[1] }))
            : replicas[i % 2]!.start(i, { id }),
        ),
      );
      await replicas[0]!.skip();
      expect(new Set(answers.map((answer) => answer.id))).toEqual(new Set([id]));
      expect(await replicas[1]!.start(0, { id })).toEqual({ id, status: 'done', result: 'note' });
      expect([await log(), bankA.bookings.length]).toEqual([['note'], Number(kind === 'call')]);
    });

    it.each(['', 'a\0b', 'x'.repeat(1001), 5])('refuses the id %#', async (id) => {
      const library = await open([rent]);
      await expect(library.start('x', { id })).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
      expect([await library.get(id as string), await library.cancel(id as string)]).toEqual([null, null]);
    });
  });

  describe('changed code', () => {
    const note = (run: WorkflowRun, name: string) => run.transaction(name, logged(name));
    const wait = (run: WorkflowRun, key = 'k') => run.waitFor('wait', returned, { key, timeout: '1h' });
    const before = lend(async (run) => [await note(run, 'a'), await wait(run), await note(run, 'b')]);

    it.each<[string, (run: WorkflowRun) => Promise<unknown>]>([
      ['a step is renamed', async (run) => [await note(run, 'z'), await wait(run)]],
      ['a step is gone', async (run) => [await note(run, 'a')]],
      ['a step is of another kind', async (run) => [await run.step('a', () => 1), await wait(run)]],
      ['a wait has another key', async (run) => [await note(run, 'a'), await wait(run, 'other')]],
    ])('declines a run when %s, until the old code is back', async (_, body) => {
      const [old, changed] = [await open([before]), await open([lend(body)])];
      const { id } = await old.start();
      const declined = changed.record('run.declined');
      await changed.send('k', 'book');
      expect([declined.length, changed.parked, await log()]).toEqual([1, [], ['a']]);
      await old.skip();
      expect(await old.get(id)).toMatchObject({ result: ['a', 'book', 'b'] });
    });

    it('leaves the runs of another version to a replica that has it, which also hears their cancel', async () => {
      const after = lend(async (run) => note(run, 'new'), { version: 2 });
      const [old, current] = [await open([before]), await open([after])];
      await old.start(0, { id: 'one' });
      expect(await current.start(0, { id: 'one' })).toMatchObject({ status: 'pending' });
      expect(await current.cancel('one')).toMatchObject({ status: 'pending' });
      await current.skip();
      expect(await log()).toEqual(['a']);
      await (await open([after, before])).skip();
      expect([await current.get('one'), await log()]).toMatchObject([{ status: 'undone' }, ['a', 'undo a']]);
    });
  });

  it('a cancel that is stored before the point of no return commits undoes the run', async () => {
    const shipping = gate();
    const ship = logged('ship', { pointOfNoReturn: true });
    const rent = lend(async (run) => {
      await run.transaction('reserve', logged('reserve'));
      await run.transaction('ship', {
        ...ship,
        run: async (tx, scope) => (await shipping.pass(), ship.run(tx, scope)),
      });
    });
    const [holder, other] = [await open([rent]), await open([lend(async () => {}, { version: 2, wait: 1 })])];
    const started = holder.start(0, { id: 'one' });
    await shipping.reached;
    expect(await other.cancel('one')).toMatchObject({ status: 'pending' });
    shipping.open();
    await started;
    await holder.skip('5s');
    expect(await holder.get('one')).toMatchObject({ status: 'undone', failure: { reason: 'cancelled' } });
    expect(await log()).toEqual(['reserve', 'undo reserve']);
  });

  describe('past the point of no return', () => {
    it.each(['transaction', 'call', 'step'])(
      'of a %s, a cancel and the deadline are ignored',
      async (kind) => {
        const last = { pointOfNoReturn: true };
        const rent = lend(async (run) => {
          if (kind === 'transaction') await run.transaction('ship', logged('ship', last));
          if (kind === 'call') await run.call('ship', { ...bankA.payment('fee'), ...last });
          if (kind === 'step') await run.step('ship', () => 1, last);
          await run.sleep('travel', '2h');
        });
        const library = await open([rent]);
        const { id } = await library.start(0, { deadline: '1h' });
        expect(await library.cancel(id)).toMatchObject({ status: 'pending' });
        await library.skip('2h');
        expect(await library.get(id)).toMatchObject({ status: 'done' });
      },
    );

    it.each([undefined, 'done'] as const)('a refusal parks, until an operator says %s', async (verdict) => {
      let conduct: any = 'declines';
      const rent = lend(async (run) => {
        await run.transaction('ship', logged('ship', { pointOfNoReturn: true }));
        await run.call('pay', bankA.payment('fee', conduct));
      });
      const library = await open([rent]);
      const { id } = await library.start();
      await library.say('not-done');
      expect(library.parked).toMatchObject([
        ...problem(/no return: declined/),
        ...problem(/an operator said/),
      ]);
      conduct = 'pays';
      await library.say(verdict, verdict && { reference: 'paid in cash' });
      expect([await library.get(id), await log()]).toMatchObject([{ status: 'done' }, ['ship']]);
      expect(bankA.standing()).toEqual(verdict ? [] : ['fee']);
    });
  });

  describe('a bug', () => {
    it("in the body parks the run, and the verdict 'not-done' undoes it", async () => {
      const rent = lend(async (run) => [await run.transaction('a', logged('a')), (undefined as any).oops]);
      const library = await open([rent]);
      const { id } = await library.start();
      expect(library.parked).toMatchObject(problem(/TypeError/));
      await library.say('not-done');
      expect([await library.get(id), await log()]).toMatchObject([{ status: 'undone' }, ['a', 'undo a']]);
    });

    it('that kills its replica again and again parks the run, until an operator resumes it', async () => {
      const rent = lend(async (run) => (await run.sleep('nap', '1s'), run.transaction('a', logged('a'))));
      const library = await open([rent]);
      const { id } = await library.start();
      await suite.sql('update breakwater.run set interruptions = 20');
      await library.skip('1s');
      expect([library.parked, await log()]).toMatchObject([problem(/interrupted 20 times/), []]);
      await library.say();
      expect(await library.get(id)).toMatchObject({ status: 'done' });
    });

    it('in a step does not keep a run from being undone for another', async () => {
      const rent = lend(async (run) => {
        await run.transaction('a', logged('a'));
        await Promise.all([run.call('broken', (() => 5) as any), run.transaction('b', refuse)]);
      });
      expect(await (await open([rent])).start()).toMatchObject({ failure: { step: 'b' } });
    });

    it('in an undo parks the run there, and the earlier undos wait for the verdict', async () => {
      const rent = lend(async (run) => {
        await run.transaction('a', logged('a'));
        await run.transaction('b', logged('b', { undo: refuse }));
        throw new BreakwaterError('LATE', 'Too late.');
      });
      const library = await open([rent]);
      const { id } = await library.start();
      await library.skip('1m');
      expect([library.parked, await log()]).toMatchObject([[{ step: 'b' }], ['a', 'b']]);
      await library.say('done');
      expect([await library.get(id), await log()]).toMatchObject([
        { failure: { reason: 'LATE' } },
        ['a', 'b', 'undo a'],
      ]);
    });
  });

  describe('a child', () => {
    const fetchCopy = workflow('fetch', async (run, { title, fails, last }: any) => {
      await run.transaction('take', logged(title, { pointOfNoReturn: last }));
      const by = await run.waitFor('carry', returned, { key: title });
      return fails ? refuse() : `${title} by ${by}`;
    });
    const rent = lend(async (run, copies: any[]) => {
      await run.transaction('reserve', logged('reserve'));
      const fetched = await Promise.all(copies.map((copy) => run.child(copy.title, fetchCopy, copy)));
      await run.sleep('loan', '30d');
      return fetched;
    });
    async function startWith(...copies: object[]) {
      const library = await open([rent, fetchCopy]);
      const { id } = await library.start(copies);
      await library.skip();
      await suite.sql('delete from log');
      return {
        ...library,
        answer: () => library.get(id),
        cancel: () => library.cancel(id).then(() => library.skip()),
      };
    }

    it('gives its result', async () => {
      const library = await startWith({ title: 'a' }, { title: 'b' });
      await library.send('b', 'van');
      await library.send('a', 'bike');
      await library.skip('30d');
      expect(await library.answer()).toMatchObject({ result: ['a by bike', 'b by van'] });
    });

    it('that is undone undoes its parent, and first its running and finished siblings', async () => {
      const library = await startWith(
        { title: 'done' },
        { title: 'running' },
        { title: 'fails', fails: true },
      );
      await library.send('done', 'van');
      await library.send('fails', 'van');
      expect(await library.answer()).toMatchObject({ failure: { step: 'fails', reason: 'NO_COPIES' } });
      expect(await log()).toEqual(['undo fails', 'undo running', 'undo done', 'undo reserve']);
    });

    it("is undone by its parent's cancel, however long ago it has finished", async () => {
      const library = await startWith({ title: 'a' });
      await library.send('a', 'van');
      await library.skip('20d');
      await library.durable.runSchedule('breakwater.clean-up');
      await library.cancel();
      expect([await library.answer(), await log()]).toMatchObject([
        { status: 'undone' },
        ['undo a', 'undo reserve'],
      ]);
    });

    it('past its point of no return finishes, and parks a parent that is being undone', async () => {
      const library = await startWith({ title: 'a', last: true });
      await library.cancel();
      await library.send('a', 'van');
      expect([library.parked, await log()]).toMatchObject([problem(/reversed by hand/), []]);
      await library.say('done');
      expect([await library.answer(), await log()]).toMatchObject([{ status: 'undone' }, ['undo reserve']]);
    });
  });

  if (!embedded)
    it.each([
      ['steps', 10_000, 0],
      ['bytes', 5, 15_000_000],
    ])('a run with too many %s parks, and repeats none of its work', async (_, most, size) => {
      let works = 0;
      const rent = lend(async (run) => {
        for (let i = 0; ; i += 1) await run.step(`page ${i}`, () => (++works, 'x'.repeat(size)));
      });
      const library = await open([rent]);
      const { id } = await library.start();
      await library.say();
      expect(library.parked).toMatchObject([0, 1].flatMap(() => problem(/10000 steps and 64 MB at most/)));
      expect([works, (await library.cancel(id)).status]).toEqual([most, 'undone']);
    });
});
