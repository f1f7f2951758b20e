import { describe, expect, it } from '@jest/globals';
import { BreakwaterError, type Db, task, unwrap } from 'breakwater';
import { payments } from '../../datasources/payments.ts';
import { points } from '../../datasources/points.ts';
import { noTracer, type Tracer } from '../../src/core/tracer.ts';
import { until } from '../support/until.ts';
import { gate, useEngines } from './engine.ts';

const suite = useEngines();
const retry = { attempts: 3, delay: '1h', maxDelay: '1d' } as const;
const passing = () => new BreakwaterError('BUSY', 'Try later.', { retryAfterMs: 0 });
const body = (reference = 'order-1') => ({ body: { reference, memberId: 'rich', amount: 10 } });

describe('enqueuing', () => {
  it('commits or rolls back with the unit of work, once however often that was retried', async () => {
    const seen: unknown[] = [];
    const note = task('note', { retry, run: (payload: unknown) => seen.push(payload) });
    const engine = await suite.start([note]);
    const rolledBack = engine.unitOfWork((tx) => {
      note.enqueue(tx, 'rolled back');
      throw new Error('No.');
    });
    await expect(rolledBack).rejects.toThrow('No.');
    let attempts = 0;
    await engine.unitOfWork((tx) => {
      note.enqueue(tx, `attempt ${++attempts}`);
      if (attempts < 3) tx.beforeCommit(() => tx.query(`do $$ begin raise sqlstate '40001'; end $$`));
    });
    await engine.durable.runTasks();
    await engine.durable.runTasks();
    expect(seen).toEqual(['attempt 3']);
  });

  it('keeps the types of a payload, and names what cannot be stored', async () => {
    let seen: any;
    const note = task('note', { retry, run: (payload: unknown) => (seen = payload) });
    const engine = await suite.start([note]);
    const payload = {
      at: new Date(5),
      big: 2n ** 70n,
      text: '한\0\ud800',
      bytes: Buffer.from('ab'),
      gap: undefined,
      files: new Map([['a', Buffer.from('cd')]]),
    };
    await engine.unitOfWork((tx) => note.enqueue(tx, payload));
    await engine.durable.runTasks(note);
    expect([seen.files.get('a').toString(), { ...seen, files: payload.files }]).toEqual(['cd', payload]);
    await expect(engine.unitOfWork((tx) => note.enqueue(tx, { call() {} }))).rejects.toThrow(
      /plain data.*value\.call/,
    );
  });

  it('passes the trace on', async () => {
    const parents: unknown[] = [];
    const tracer: Tracer = {
      carrier: () => ({ traceparent: 'request' }),
      span: (name, options, work) => (parents.push(options.parent), noTracer.span(name, options, work)),
    };
    const note = task('note', { retry, run: () => {} });
    const engine = await suite.start([note], { runtime: { tracer } });
    await engine.unitOfWork((tx) => note.enqueue(tx));
    await engine.durable.runTasks();
    expect(parents).toEqual([{ traceparent: 'request' }]);
  });
});

describe('workers', () => {
  it('keep to their concurrency, and a full queue holds up no other', async () => {
    const held = gate();
    let [running, most, quickRan] = [0, 0, false];
    const slow = task('slow', {
      retry,
      concurrency: 3,
      backlogAlarm: 5,
      async run() {
        most = Math.max(most, ++running);
        await held.pass();
        running -= 1;
      },
    });
    const quick = task('quick', { retry, run: () => (quickRan = true) });
    const engine = await suite.start([slow, quick]);
    const [finished, alarms] = [engine.record('task.finished'), engine.record('task.backlog')];
    await engine.unitOfWork((tx) => {
      for (let count = 0; count < 20; count += 1) slow.enqueue(tx);
      quick.enqueue(tx);
      quick.enqueue(tx, undefined, { delay: '1h' });
    });
    engine.durable.start();
    await until(() => quickRan && running === 3 && alarms.length);
    expect(alarms).toEqual([{ task: 'slow', alarm: true, threshold: 5 }]);
    expect((await engine.durable.status()).queues[1]).toMatchObject({
      task: 'slow',
      backlog: 17,
      running: 3,
      alarm: true,
    });
    held.open();
    await until(() => finished.length === 21);
    expect(most).toBe(3);
  });

  it('leave alone a task that they do not know, and finish a running one before they stop', async () => {
    const held = gate();
    const known = task('known', { retry, run: held.pass });
    const unknown = task('unknown', { retry, run: () => {} });
    await (await suite.start([known, unknown])).unitOfWork((tx) => [known.enqueue(tx), unknown.enqueue(tx)]);
    const engine = await suite.start([known], { workers: true });
    await held.reached;
    const stopped = engine.stop();
    held.open();
    await stopped;
    expect((await engine.durable.status()).queues).toMatchObject([
      { task: 'known', backlog: 0, running: 0 },
      { task: 'unknown', backlog: 1, known: false },
    ]);
  });

  it("take over a dead replica's task, with the same id, and don't repeat its plain write", async () => {
    const dead = gate();
    const ids: string[] = [];
    const spend = task('spend', {
      retry,
      async run(_, { id }) {
        unwrap(await points.deduct(body()));
        if (ids.push(id) === 1) await dead.pass();
      },
    });
    const first = await suite.start([spend]);
    const id = await first.unitOfWork((tx) => spend.enqueue(tx));
    const stuck = first.durable.runTasks();
    await dead.reached;
    await suite.start([spend], { workers: true });
    await until(async () => {
      await suite.sql(`update breakwater.run set leased_until = now() where takes = 1`);
      return ids.length === 2;
    });
    dead.open();
    await stuck;
    expect(ids).toEqual([id, id]);
    expect(suite.deductions().entries).toHaveLength(1);
  });
});

describe('failures', () => {
  it('backs off after a transient one, then makes a dead letter that an operator can retry', async () => {
    const [attempts, exhausted]: unknown[][] = [[], []];
    let broken = true;
    const flaky = task('flaky', {
      retry,
      run(_: string, { attempt }) {
        attempts!.push(attempt);
        if (broken) throw passing();
      },
      onExhausted: (payload, { error }) => exhausted!.push([payload, (error as Error).message]),
    });
    const engine = await suite.start([flaky], { runtime: { random: () => 0 } });
    const letters = engine.record('task.deadLettered');
    const id = await engine.unitOfWork((tx) => flaky.enqueue(tx, 'payload'));
    const hours: number[] = [];
    while (await engine.durable.runTasks()) {
      const waits = await suite.sql(
        `select extract(epoch from due_at - updated_at)::int as s from breakwater.run where not parked`,
      );
      hours.push(...waits.map(({ s }) => s / 3_600));
    }
    expect([attempts, hours, exhausted]).toEqual([[1, 2, 3], [1, 2], [['payload', 'Try later.']]]);
    expect(letters).toMatchObject([{ id, attempts: 3 }]);
    expect((await engine.durable.status()).deadLetters).toMatchObject([
      { id, problem: 'BUSY: Try later.', payload: "'payload'" },
    ]);

    broken = false;
    expect(await engine.durable.operator.retryDeadLetter(id)).toBe(true);
    expect(await engine.durable.operator.retryDeadLetter(id)).toBe(false);
    expect(await engine.durable.runTasks()).toBe(1);
    expect((await engine.durable.status()).deadLetters).toEqual([]);
  });

  it('makes a dead letter at once of any other, even if onExhausted fails too', async () => {
    const fail = () => Promise.reject(new TypeError('A bug\0.'));
    const buggy = task('buggy', { retry, run: fail, onExhausted: fail });
    const engine = await suite.start([buggy]);
    const id = await engine.unitOfWork((tx) => buggy.enqueue(tx));
    await engine.durable.runTasks();
    expect((await engine.durable.status()).deadLetters).toMatchObject([{ id, attempts: 1 }]);
    expect(await engine.durable.operator.discardDeadLetter(id)).toBe(true);
  });

  it.each([
    [20, 20],
    [3_600, 60],
  ])('answers a Retry-After of %i s with a wait of %i s, within its longest delay', async (asked, waited) => {
    const refused = task('refused', {
      retry: { attempts: 2, maxDelay: '1m' },
      run: () => Promise.reject(new BreakwaterError('BUSY', 'Try later.', { retryAfterMs: asked * 1_000 })),
    });
    const engine = await suite.start([refused]);
    await engine.unitOfWork((tx) => refused.enqueue(tx));
    await engine.durable.runTasks();
    expect(
      await suite.sql(
        `select extract(epoch from due_at - updated_at)::int as s from breakwater.run where not parked`,
      ),
    ).toEqual([{ s: waited }]);
  });

  it.each<[string, (db: Db) => unknown]>([
    ['a driver', (db) => db.query('select $1::text::int', ['private'])],
    ['a trigger', (db) => db.query(`do $$ begin raise 'private'; end $$`)],
    ['the runtime', () => JSON.parse('private')],
  ])("keeps users' values in an error of %s from the operator", async (_, fail) => {
    const leaky = task('leaky', { retry, run: (_, { db }) => fail(db) });
    const engine = await suite.start([leaky]);
    await engine.unitOfWork((tx) => leaky.enqueue(tx));
    await engine.durable.runTasks();
    const [letter] = (await engine.durable.status()).deadLetters;
    expect(letter!.problem).toMatch(/SQLSTATE|SyntaxError/);
    expect(letter!.problem).not.toContain('private');
  });

  it('aborts and retries a run that outlasts its timeout', async () => {
    let signal: AbortSignal | undefined;
    const hung = task('hung', {
      retry,
      timeout: 10,
      run: (_, context) => new Promise(() => (signal = new Proxy(context, {}).signal)),
    });
    const engine = await suite.start([hung]);
    const finished = engine.record('task.finished');
    await engine.unitOfWork((tx) => hung.enqueue(tx));
    await engine.durable.runTasks();
    expect([finished[0]?.outcome, signal?.aborted]).toEqual(['retrying', true]);
  });

  it('uses up no attempt while a breaker is open', async () => {
    const spend = task('spend', {
      retry: { attempts: 1 },
      run: async () => unwrap(await points.deduct(body())),
    });
    const engine = await suite.start([spend]);
    const finished = engine.record('task.finished');
    await engine.unitOfWork((tx) => spend.enqueue(tx));
    engine.upstreams.forceBreaker('points', undefined, 'open');
    await engine.durable.runTasks();
    await engine.durable.runTasks();
    engine.upstreams.forceBreaker('points', undefined, 'automatic');
    await engine.durable.runTasks();
    expect(finished.map(({ outcome, attempt }) => `${outcome} ${attempt}`)).toEqual([
      'postponed 1',
      'postponed 1',
      'done 1',
    ]);
  });
});

describe('upstream writes', () => {
  it('never sends a plain write again that may have worked, unless an operator says so', async () => {
    const spend = task('spend', { retry, run: async () => unwrap(await points.deduct(body())) });
    const engine = await suite.start([spend]);
    const id = await engine.unitOfWork((tx) => spend.enqueue(tx));
    suite.sandbox.inject('points', { kind: 'drop', times: 1 });
    await engine.durable.runTasks();
    await engine.durable.operator.retryDeadLetter(id);
    await engine.durable.runTasks();
    expect(suite.sandbox.traffic('points').total).toBe(1);
    expect((await engine.durable.status()).deadLetters).toMatchObject([{ id, inDoubt: true }]);

    await engine.durable.operator.retryDeadLetter(id, { resend: true });
    await engine.durable.runTasks();
    expect(suite.deductions().entries).toHaveLength(1);
  });

  it('sends an idempotent one again, with the same key and only to the same provider', async () => {
    const pay = task('pay', { retry, run: async () => unwrap(await payments.charge(body())) });
    const engine = await suite.start([pay]);
    await engine.unitOfWork((tx) => pay.enqueue(tx));
    suite.sandbox.inject('payments', { kind: 'drop', when: 'after', provider: 0 });
    await engine.durable.runTasks();
    suite.sandbox.inject('payments', { kind: 'dead', provider: 0 });
    await engine.durable.runTasks();
    await suite.sandbox.heal();
    engine.upstreams.forceBreaker('payments', undefined, 'open');
    await engine.durable.runTasks();
    engine.upstreams.forceBreaker('payments', undefined, 'automatic');
    await engine.durable.runTasks();
    expect([suite.charges(0).entries.length, suite.charges(1).entries.length]).toEqual([1, 0]);
    expect((await engine.durable.status()).queues).toMatchObject([{ backlog: 0, deadLetters: 0 }]);
  });

  it("doesn't pass one write's outcome off as that of another", async () => {
    const spend = task('spend', {
      retry,
      async run(_, { attempt }) {
        unwrap(await points.deduct(body(`order-${attempt}`)));
        if (attempt === 1) throw passing();
      },
    });
    const engine = await suite.start([spend]);
    await engine.unitOfWork((tx) => spend.enqueue(tx));
    while (await engine.durable.runTasks());
    expect(suite.deductions().entries).toHaveLength(1);
    expect((await engine.durable.status()).deadLetters).toHaveLength(1);
  });
});
