import { describe, expect, it } from '@jest/globals';
import { workflow, type WorkflowRun } from 'breakwater';
import { systemClock } from '../../src/core/clock.ts';
import { until } from '../support/until.ts';
import { gate } from './engine.ts';
import { bankA, logged, returned, useLibrary } from './generated/library.ts';

const { suite, open, log } = useLibrary();
const lend = (body: (run: WorkflowRun, input: any) => Promise<unknown>, options = {}) =>
  workflow('lend', body, options);
const ended = (library: any, id: string) =>
  until(async () => library.get(id).then((run: any) => run.status !== 'pending' && run));

describe('a signal', () => {
  const collect = lend(async (run, count = 1) => {
    const books = [];
    for (let i = 0; i < count; i += 1)
      books.push(await run.waitFor(`book ${i}`, returned, { key: 'k', timeout: '1h' }));
    return books;
  });

  it('that comes before any run is kept, for the first that waits', async () => {
    const library = await open([collect]);
    await library.send('k', 'early');
    await library.send('other', 'not ours');
    await library.skip('20d');
    expect(await library.start()).toMatchObject({ result: ['early'] });
    const { id } = await library.start();
    await library.skip('1h');
    expect(await library.get(id)).toMatchObject({ result: [null] });
  });

  it('that carries nothing is not taken for the timeout', async () => {
    const library = await open([collect]);
    await library.unitOfWork((tx) =>
      [null, undefined, ''].forEach((book) => returned.send(tx, 'k', book as never)),
    );
    const { id } = await library.start(4);
    await library.skip('1h');
    expect(await library.get(id)).toMatchObject({ result: [true, true, '', null] });
  });

  it('reaches all runs that wait for it, and each wait of a run takes another', async () => {
    const library = await open([collect]);
    const runs = [await library.start(3), await library.start(1)];
    await library.unitOfWork((tx) => ['one', 'two'].forEach((book) => returned.send(tx, 'k', book)));
    await library.skip('1h');
    const results = await Promise.all(runs.map(async ({ id }) => (await library.get(id)).result));
    expect(results).toEqual([['one', 'two', null], ['one']]);
  });

  it('reaches a run that was waiting when it was sent, also if another has had it before the next wait', async () => {
    const rent = lend(async (run, pause) => {
      const first = await run.waitFor('first', returned, { key: 'k' });
      await run.sleep('pause', pause);
      const next = (name: string) => run.waitFor(name, returned, { key: 'k', timeout: '1h' });
      return [first, await next('second'), await next('third')];
    });
    const library = await open([rent]);
    const runs = [await library.start(0), await library.start('1h')];
    await library.unitOfWork((tx) => ['one', 'two'].forEach((book) => returned.send(tx, 'k', book)));
    await library.skip('1m');
    await library.send('k', 'while one pauses');
    await library.skip('2h');
    expect(await Promise.all(runs.map(({ id }) => library.get(id)))).toMatchObject([
      { result: ['one', 'two', 'while one pauses'] },
      { result: ['one', 'two', null] },
    ]);
  });

  it('is not sent by a unit of work that fails', async () => {
    const library = await open([collect]);
    await expect(
      library.unitOfWork((tx) => (returned.send(tx, 'k', 'no'), tx.query('nonsense'))),
    ).rejects.toThrow();
    expect(await library.start()).toMatchObject({ status: 'pending' });
  });

  it('counts if it came before the timeout, however late the run looks, and not if it came after', async () => {
    const rent = lend((run, [key, timeout]) => run.waitFor('book', returned, { key, timeout }));
    const [library, sender] = [await open([rent]), await open([])];
    const runs = [await library.start(['a', '2h']), await library.start(['b', '1h'])];
    await sender.skip('90m');
    for (const key of ['a', 'b']) await sender.send(key, 'book');
    await sender.skip('1d');
    await library.skip('2d');
    expect(await Promise.all(runs.map(({ id }) => library.get(id)))).toMatchObject([
      { result: 'book' },
      { result: null },
    ]);
  });

  it('wakes its run at this replica without any timer', async () => {
    const clock = { now: () => systemClock.now(), after: () => () => {} };
    const library = await open([collect], { workers: true, runtime: { clock } });
    const { id } = await library.start();
    await library.send('k', 'book');
    expect(await ended(library, id)).toMatchObject({ result: ['book'] });
  });

  it('wakes runs at another replica, also those that are just beginning to wait', async () => {
    const rent = lend((run) => run.waitFor('book', returned, { key: run.id }));
    const [library, sender] = [await open([rent], { workers: true }), await open([], { workers: true })];
    const ids = Array.from({ length: 60 }, (_, i) => `run ${i}`);
    await Promise.all(ids.flatMap((id) => [library.start(0, { id }), sender.send(id, id)]));
    for (const id of ids) expect(await ended(library, id)).toMatchObject({ result: id });
  });

  it.each(['this', 'another'])('from %s replica wins a race against a call that is running', async (from) => {
    const [slow, heard] = [gate(), Promise.withResolvers()];
    const payment = bankA.payment('fee');
    const rent = lend(async (run) => {
      const paying = run.call('pay', { ...payment, run: () => payment.run().finally(slow.pass) });
      heard.resolve(await Promise.race([paying, run.waitFor('book', returned, { key: 'k' })]));
      await paying;
    });
    const library = await open([rent]);
    const started = library.start();
    await slow.reached;
    await (from === 'this' ? library : await open([])).send('k', 'book');
    expect(await heard.promise).toBe('book');
    slow.open();
    expect(await started).toMatchObject({ status: 'done' });
  });
});

describe.each(['cancelled', 'deadline'])('a run is undone as %s', (reason) => {
  const idle = workflow('idle', async (run) => [
    await run.transaction('own', logged('own')),
    await run.sleep('long', '9d'),
  ]);
  async function interrupt(wait: (run: WorkflowRun) => Promise<unknown>) {
    const rent = lend(async (run) => {
      await run.transaction('reserve', logged('reserve'));
      await wait(run).catch(() => {});
      await run.transaction('after', logged('after'));
    });
    const library = await open([rent, idle]);
    const { id } = await library.start(0, { deadline: reason === 'deadline' ? '1h' : undefined });
    const strike = async () => {
      await library.skip('1h');
      if (reason === 'cancelled') await library.cancel(id);
      await library.skip();
      return library.get(id);
    };
    return { ...library, id, strike };
  }

  it.each<[string, (run: WorkflowRun) => Promise<unknown>]>([
    ['a sleep', (run) => run.sleep('wait', '9d')],
    ['a wait for a signal', (run) => run.waitFor('wait', returned, { key: 'k' })],
    ['a write to a dead upstream', (run) => run.call('wait', bankA.payment('fee'))],
    ['a read of a dead upstream', (run) => run.step('wait', () => bankA.api.find('fee'))],
    ['a child', (run) => run.child('wait', idle)],
  ])('in %s', async (kind, wait) => {
    bankA.down = true;
    const library = await interrupt(wait);
    expect(await library.strike()).toMatchObject({ status: 'undone', failure: { step: 'wait', reason } });
    expect(await log()).toEqual([
      'reserve',
      ...(kind === 'a child' ? ['own', 'undo own'] : []),
      'undo reserve',
    ]);
    expect(await library.cancel(library.id)).toMatchObject({ failure: { reason } });
  });

  it.each([
    ['loses the answer', false, 1],
    ['loses the answer', true, 1],
    ['loses the request', true, 0],
  ] as const)(
    'only once it is settled what a bank did that %s (plain: %s)',
    async (conduct, plain, bookings) => {
      const library = await interrupt((run) => run.call('wait', bankA.payment('fee', conduct, { plain })));
      bankA.down = true;
      expect([await library.strike(), await log()]).toMatchObject([{ status: 'pending' }, ['reserve']]);
      bankA.down = false;
      await library.skip('1m');
      expect([await library.get(library.id), await log()]).toMatchObject([
        { failure: { reason } },
        ['reserve', 'undo reserve'],
      ]);
      expect([bankA.bookings.length, bankA.standing()]).toEqual([bookings, []]);
    },
  );

  it.each(['step', 'call'] as const)('in a %s that hangs before it has sent anything', async (kind) => {
    const hanging = gate();
    let [aborted, sending]: any[] = [];
    const hang = ({ signal }: any) => (
      (aborted = signal),
      (sending = hanging.pass().then(bankA.payment('fee').run))
    );
    const rent = lend(async (run) => [
      await run.transaction('reserve', logged('reserve')),
      await (run as any)[kind]('wait', hang),
    ]);
    const [library, other] = [await open([rent]), await open([rent])];
    const started = library.start(0, { id: 'one', deadline: reason === 'deadline' ? '1h' : undefined });
    await hanging.reached;
    if (reason === 'cancelled') expect(await other.cancel('one')).toMatchObject({ status: 'undone' });
    else await library.skip('1h');
    expect(await started).toMatchObject({ failure: { step: 'wait', reason } });
    hanging.open();
    await expect(sending).rejects.toThrow();
    expect([aborted.aborted, bankA.requests, await log()]).toEqual([true, 0, ['reserve', 'undo reserve']]);
  });
});

describe('a cancel', () => {
  const rent = lend(async (run, ms) => [
    await run.transaction('a', logged('a')),
    await run.sleep('loan', ms),
  ]);

  it('is too late for a run that is done, and undoes once however often it comes', async () => {
    const [library, other] = [await open([rent]), await open([rent])];
    const [done, waiting] = [await library.start(0), await library.start('1d')];
    expect(await library.cancel(done.id)).toEqual(done);
    const answers = await Promise.all(
      [library, other, library, other].map((each) => each.cancel(waiting.id)),
    );
    expect(answers.map(({ status }) => status)).toEqual(Array(4).fill('undone'));
    expect(await log()).toEqual(['a', 'a', 'undo a']);
  });

  it('keeps an enqueued run from doing anything', async () => {
    const library = await open([rent]);
    const id = await library.unitOfWork((tx) => rent.enqueue(tx, 0));
    expect(await library.cancel(id)).toMatchObject({ status: 'undone' });
    await library.skip();
    expect(await log()).toEqual([]);
  });

  it('is not lost when it comes just as the run parks', async () => {
    const last = gate();
    const broken = lend(async (run) => [
      await run.transaction('a', logged('a')),
      await run.step('b', last.pass),
      (null as any).oops,
    ]);
    const [library, other] = [
      await open([broken]),
      await open([lend(async () => {}, { version: 2, wait: 0 })]),
    ];
    const started = library.start(0, { id: 'one' });
    await last.reached;
    await other.cancel('one');
    last.open();
    await started;
    await library.skip();
    expect(await library.get('one')).toMatchObject({ failure: { reason: 'cancelled' } });
  });
});

describe('a body that awaits something else while a wait is open', () => {
  const awaiting = (other: (replay: number) => Promise<unknown>, replays = 0) =>
    lend(async (run) => {
      void run.waitFor('never', returned, { key: 'k' });
      await other((replays += 1));
      return run.transaction('after', logged('after'));
    });

  it('goes on if that is brief', async () => {
    const first = gate();
    const library = await open([
      awaiting((replay) => (replay === 1 ? first.pass() : new Promise(setImmediate))),
    ]);
    const { id } = await library.start();
    first.open();
    expect(await ended(library, id)).toMatchObject({ result: 'after' });
  });

  it('is parked if that is not', async () => {
    const rent = awaiting(
      () => new Promise((resolve) => library.runtime.events.on('workflow.waiting', resolve)),
    );
    const library = await open([rent]);
    await library.start();
    expect(await until(() => library.parked[0]?.problem)).toMatch(/isn't one of its steps/);
  });
});

describe('skipping time', () => {
  it('also works beside the workers', async () => {
    const rent = lend(async (run) => {
      for (let day = 0; day < 10; day += 1)
        await run.transaction(`day ${day}`, logged('day')).then(() => run.sleep(`night ${day}`, '1d'));
    });
    const library = await open([rent], { workers: true });
    const id = await library.unitOfWork((tx) => rent.enqueue(tx, 0));
    await library.skip('10d');
    expect(await library.get(id)).toMatchObject({ status: 'done' });
  });

  it('tries a step again soon, however much has been skipped before', async () => {
    const rent = lend(async (run) => [
      await run.sleep('loan', '3d'),
      await run.call('pay', bankA.payment('fee', 'loses the answer')),
    ]);
    const library = await open([rent]);
    const { id } = await library.start(0, { deadline: '73h' });
    await library.skip('9d');
    expect(await library.get(id)).toMatchObject({ status: 'done' });
  });
});

it('holds no lease and no timer for a run that waits', async () => {
  const timers = new Set();
  const clock = {
    now: () => systemClock.now(),
    after(ms: number, callback: () => void) {
      const cancel = systemClock.after(ms, () => (timers.delete(cancel), callback()));
      timers.add(cancel);
      return () => (timers.delete(cancel), cancel());
    },
  };
  const rent = lend(
    (run) => Promise.all([run.sleep('loan', '1d'), run.waitFor('book', returned, { key: 'k' })]),
    { deadline: '2d' },
  );
  const library = await open([rent], { runtime: { clock } });
  await library.start();
  expect([timers.size, await suite.sql('select lease from breakwater.run')]).toEqual([0, [{ lease: null }]]);
});

it('finishes its running steps when the replica stops, and another goes on at once', async () => {
  const slow = gate();
  const rent = lend(async (run) => {
    await run.transaction('reserve', logged('reserve'));
    const chain = async (name: string) => {
      const payment = bankA.payment(name, 'pays', { plain: true });
      await run.call(`pay ${name}`, { ...payment, run: () => slow.pass().then(payment.run) });
      await run.transaction(name, logged(name));
    };
    await Promise.all([chain('a'), chain('b')]);
  });
  const library = await open([rent]);
  const started = library.start();
  await slow.reached;
  const stopped = library.stop();
  slow.open();
  await stopped;
  const { id, status } = await started;
  expect([status, bankA.standing().sort(), await log()]).toEqual(['pending', ['a', 'b'], ['reserve']]);
  const next = await open([rent]);
  await next.skip();
  expect([(await next.get(id)).status, bankA.requests, (await log()).length]).toEqual(['done', 2, 3]);
});
