import { describe, expect, it } from '@jest/globals';
import { BreakwaterError, saga, unwrap, upstream, write } from 'breakwater';
import { payments } from '../../datasources/payments.ts';
import { points } from '../../datasources/points.ts';
import { noTracer, type Tracer } from '../../src/core/tracer.ts';
import { until } from '../support/until.ts';
import { type Engine, gate, useEngines } from './engine.ts';

const suite = useEngines();

const body = (reference: string, memberId = 'rich') => ({ body: { reference, memberId, amount: 10 } });
const deduct = {
  run: (_: object, { id }: { id: string }) => points.deduct(body(id)),
  confirm: (_: object, { id }: { id: string }) => points.find({ reference: id }),
  undo: (_: object, { id }: { id: string }) => points.cancel({ reference: id }),
};
const charge = {
  run: (_: object, { id }: { id: string }) => payments.charge(body(id)),
  confirm: (_: object, { id }: { id: string }) => payments.find({ reference: id }),
  undo: (_: object, { id }: { id: string }) => payments.cancel({ reference: id }),
};
const refuse = {
  run() {
    throw new BreakwaterError('NO_SEATS', 'There are no seats.');
  },
};

const start = (engine: Engine, definition: any, input = {}) =>
  engine.run(() => definition.start(engine.db, input));
const { statusOf } = suite;
const sent = (upstream: string, route: string) => suite.sandbox.requests(upstream, { route });

describe('steps', () => {
  it("goes on after a write that gave an instance of an SDK's class", async () => {
    class Receipt {
      cents = 5n;
      refund = () => {};
    }
    const answer: any = { receipt: new Receipt() };
    answer.self = answer;
    const sdk = upstream('sdk', { operations: { pay: write(async () => answer) } });
    const purchase = saga('purchase')
      .call('pay', { run: () => sdk.pay(undefined) })
      .transaction('book', { run: () => ({ booked: true }) });
    const result = await start(await suite.start([purchase], { upstreams: [sdk] }), purchase);
    expect(result).toMatchObject({ status: 'done', state: { booked: true } });
  });

  it('merges results into the state, skips by `when`, and undoes in reverse order', async () => {
    const undone: string[] = [];
    const trip = saga<{ at: Date }>('trip')
      .transaction('first', {
        run: () => ({ seat: 7n }),
        undo: (_, { seat }) => void undone.push(`first ${seat}`),
      })
      .transaction('skipped', { when: () => false, run: () => {}, undo: () => void undone.push('skipped') })
      .call('deduct', {
        ...deduct,
        undo: (state, context) => (undone.push('deduct'), deduct.undo(state, context)),
      })
      .transaction('last', { ...refuse, undo: () => void undone.push('last') });
    const result = await start(await suite.start([trip]), trip, { at: new Date(5) });

    expect(result).toMatchObject({ status: 'undone', failure: { step: 'last', reason: 'NO_SEATS' } });
    expect(result.state).toEqual({ at: new Date(5), seat: 7n });
    expect(undone).toEqual(['deduct', 'first 7']);
    expect(suite.deductions().entries).toMatchObject([{ status: 'CANCELLED' }]);
  });

  it('stores nothing when the first step throws, and refuses to start inside a transaction', async () => {
    const trip = saga('trip').transaction('first', refuse);
    const engine = await suite.start([trip]);
    await expect(start(engine, trip)).rejects.toMatchObject({ code: 'NO_SEATS' });
    await expect(engine.unitOfWork(() => trip.start(engine.db, {}))).rejects.toThrow(
      /inside a database transaction/,
    );
    expect(await suite.sql('select from breakwater.run')).toEqual([]);
  });

  it('answers pending when the wait is over, and goes on', async () => {
    const trip = saga('trip', { wait: 20 }).call('charge', charge);
    suite.sandbox.inject('payments', { kind: 'hang', when: 'after' });
    const { id, status } = await start(await suite.start([trip]), trip);
    expect(status).toBe('pending');
    await suite.sandbox.heal();
    await until(async () => (await statusOf(id)) === 'done');
  });

  it('tries a step again that outlasts its own timeout', async () => {
    let tries = 0;
    const trip = saga('trip').call('ask', {
      timeout: 20,
      run: async () => (++tries === 1 ? new Promise<never>(() => {}) : { kind: 'done' as const, value: 1 }),
    });
    const engine = await suite.start([trip]);
    const { id, status } = await start(engine, trip);
    await engine.durable.recoverSagas();
    expect([status, await statusOf(id), tries]).toEqual(['pending', 'done', 2]);
  });

  it('continues the trace of its request in each step', async () => {
    const spans: unknown[] = [];
    const tracer: Tracer = {
      carrier: () => ({ traceparent: 'request' }),
      span: (name, options, work) => (spans.push([name, options.parent]), noTracer.span(name, options, work)),
    };
    const trip = saga('trip').call('charge', charge);
    await start(await suite.start([trip], { runtime: { tracer } }), trip);
    expect(spans).toContainEqual(['saga trip: charge', { traceparent: 'request' }]);
  });
});

describe('an unknown outcome', () => {
  it('is confirmed by a look-up, without a second plain write', async () => {
    const trip = saga('trip').call('deduct', deduct);
    const engine = await suite.start([trip]);
    suite.sandbox.inject('points', { kind: 'drop', when: 'after', times: 1 });
    const { id, status } = await start(engine, trip);
    await engine.durable.recoverSagas();
    expect([status, await statusOf(id)]).toEqual(['pending', 'done']);
    expect(sent('points', 'POST /deductions')).toHaveLength(1);
  });

  it('takes "not found" as no proof, and accepts a plain write that lands after it', async () => {
    const trip = saga('trip').call('deduct', { ...deduct, giveUpAfter: '1h' });
    // Only the write has the short timeout, which a look-up could miss on a busy machine.
    const hasty = await suite.start([trip], { environment: { POINTS_READ_TIMEOUT_MS: '500' } });
    const engine = await suite.start([trip]);
    suite.sandbox.inject('points', { kind: 'late', times: 1 });
    const { id } = await start(hasty, trip);
    await engine.durable.recoverSagas();
    expect(await statusOf(id)).toBe('pending');

    await suite.sandbox.heal();
    await until(() => suite.deductions().entries.length);
    await engine.durable.recoverSagas();
    expect(await statusOf(id)).toBe('done');
    expect(sent('points', 'POST /deductions')).toHaveLength(1);
  });

  it('undoes a plain write that stays unfound', async () => {
    const trip = saga('trip').call('deduct', { ...deduct, giveUpAfter: 0 });
    const engine = await suite.start([trip]);
    suite.sandbox.inject('points', { kind: 'drop', times: 1 });
    const { id } = await start(engine, trip);
    await engine.durable.recoverSagas();
    expect(await statusOf(id)).toBe('undone');
    expect(sent('points', 'POST /deductions/{reference}/cancel')).toMatchObject([{ status: 404 }]);
  });

  it('keeps an idempotent write at its provider and key, through 409, an outage and a reordered list', async () => {
    const trip = saga('trip').call('charge', charge);
    suite.sandbox.inject('payments', { kind: 'status', status: 409, provider: 0, route: 'POST /charges' });
    const { id } = await start(await suite.start([trip]), trip);
    const PAYMENTS_URL = suite.sandbox.urls.payments!.toReversed().join();
    const other = await suite.start([trip], { environment: { PAYMENTS_URL } });
    await other.durable.recoverSagas();
    suite.sandbox.inject('payments', { kind: 'dead', provider: 0 });
    await other.durable.recoverSagas();
    expect(await statusOf(id)).toBe('pending');

    await suite.sandbox.heal();
    await other.durable.recoverSagas();
    expect(await statusOf(id)).toBe('done');
    expect(suite.sandbox.traffic('payments', 1).total).toBe(0);
    expect(
      new Set(sent('payments', 'POST /charges').map(({ headers }) => headers['idempotency-key'])).size,
    ).toBe(1);
    expect(suite.charges().entries).toHaveLength(1);
  });

  it('counts as unknown when the step unwraps it', async () => {
    const trip = saga('trip').call('deduct', {
      ...deduct,
      run: async (_, { id }) => ({ kind: 'done' as const, value: unwrap(await points.deduct(body(id))) }),
    });
    suite.sandbox.inject('points', { kind: 'drop', times: 1 });
    const engine = await suite.start([trip]);
    await start(engine, trip);
    expect((await engine.durable.status()).sagas).toMatchObject([{ inDoubt: { upstream: 'points' } }]);
  });
});

describe('a write that was never sent', () => {
  it('is tried again for as long as the outage lasts, and then by the workers unaided', async () => {
    const trip = saga('trip').call('deduct', deduct);
    const engine = await suite.start([trip]);
    engine.upstreams.forceBreaker('points', undefined, 'open');
    const { id } = await start(engine, trip);
    for (let round = 0; round < 20; round += 1) await engine.durable.recoverSagas();
    expect(await engine.durable.inspector.overview(id)).toMatchObject({
      id,
      status: 'pending',
      inDoubt: null,
      openSteps: [{ outcome: 'waiting', waits: 21 }],
    });

    await suite.expireLeases();
    await suite.start([trip], { workers: true });
    await until(async () => (await statusOf(id)) === 'done');
    expect(suite.deductions().entries).toHaveLength(1);
  });

  it('is undone at the provider that took it after failing over', async () => {
    const trip = saga('trip').call('charge', charge).transaction('last', refuse);
    suite.sandbox.inject('payments', { kind: 'status', status: 503, provider: 0, route: 'POST /charges' });
    expect(await start(await suite.start([trip]), trip)).toMatchObject({ status: 'undone' });
    expect(suite.charges(1).entries).toMatchObject([{ status: 'CANCELLED' }]);
  });
});

describe('a replica that lost its lease', () => {
  it.each(['call', 'transaction'])('can neither send nor commit a %s', async (kind) => {
    const frozen = gate();
    let runs = 0;
    const freezeOnce = () => (++runs === 1 ? frozen.pass() : undefined);
    const trip = saga('trip', { wait: 20 })
      .call('deduct', {
        run: async (_, c) => (kind === 'call' && (await freezeOnce()), deduct.run({}, c)),
        confirm: deduct.confirm,
      })
      .transaction('add', {
        async run(tx) {
          if (kind === 'transaction') await freezeOnce();
          await tx.query(`insert into products (name, price, stock) values ('Once', 1, 1)`);
        },
      });
    const [first, second] = [await suite.start([trip]), await suite.start([trip])];
    const started = start(first, trip);
    await frozen.reached;
    expect(await second.durable.recoverSagas()).toBe(0);

    await until(async () => (await suite.expireLeases(), second.durable.recoverSagas()));
    frozen.open();
    expect(await started).toMatchObject({ status: 'pending' });
    expect(suite.deductions().entries).toHaveLength(1);
    expect(await suite.sql('select name from products')).toHaveLength(1);
  });

  it('does not arise from a slow step, whose lease is renewed', async () => {
    const slow = gate();
    const trip = saga('trip')
      .call('charge', charge)
      .call('deduct', { run: async (_, c) => (await slow.pass(), deduct.run({}, c)) });
    const started = start(await suite.start([trip]), trip);
    await slow.reached;
    // A run is stored with its first write, and has no lease before that.
    expect(await suite.sql('select from breakwater.run where lease is not null')).toHaveLength(1);
    await suite.expireLeases();
    await until(
      async () => (await suite.sql('select from breakwater.run where leased_until > now()')).length,
    );
    slow.open();
    await started;
  });
});

describe('parking', () => {
  it.each([
    ['done', 'done'],
    ['not-done', 'undone'],
  ] as const)('leaves a write that cannot be looked up to an operator, who says %s', async (verdict, end) => {
    const trip = saga('trip').call('deduct', { run: deduct.run });
    const engine = await suite.start([trip]);
    const parked = engine.record('workflow.parked');
    suite.sandbox.inject('points', { kind: 'drop', times: 1 });
    const { id } = await start(engine, trip);
    await engine.durable.recoverSagas();
    expect(parked).toMatchObject([{ id, problem: expect.stringMatching(/no confirm/) }]);
    expect((await engine.durable.status()).sagaTotals).toMatchObject([{ parked: 1, pending: 0 }]);

    expect(await engine.durable.operator.resolveWorkflow(id, verdict)).toBe(true);
    expect(await engine.durable.operator.resolveWorkflow(id, verdict)).toBe(false);
    await engine.durable.recoverSagas();
    expect(await statusOf(id)).toBe(end);
    expect(sent('points', 'POST /deductions')).toHaveLength(1);
  });

  it('follows a bug after a few tries, and an operator resumes once it is mended', async () => {
    let broken = true;
    const trip = saga('trip')
      .call('deduct', deduct)
      .transaction('last', { run: () => (broken ? (undefined as any).oops : undefined) });
    const engine = await suite.start([trip]);
    const { id } = await start(engine, trip);
    while (await engine.durable.recoverSagas());
    expect(await statusOf(id)).toBe('parked');

    broken = false;
    await engine.durable.operator.resumeWorkflow(id);
    await engine.durable.recoverSagas();
    expect(await statusOf(id)).toBe('done');
    expect(await engine.durable.operator.resumeWorkflow('no such id')).toBe(false);
  });

  it.each([
    ['a call without an undo must be reversed', { run: deduct.run }, /has no undo/],
    [
      'an undo is refused',
      { ...deduct, undo: () => points.cancel({ reference: 'other' }) },
      /refused the undo/,
    ],
    [
      'a step makes two writes',
      { run: async (s: any, c: any) => (await deduct.run(s, c), deduct.run(s, c)) },
      /one write/,
    ],
  ])('happens when %s', async (_, step, problem) => {
    const trip = saga('trip').call('deduct', step).transaction('last', refuse);
    const engine = await suite.start([trip]);
    const parked = engine.record('workflow.parked');
    await start(engine, trip);
    while (await engine.durable.recoverSagas());
    expect(parked).toMatchObject([{ problem: expect.stringMatching(problem) }]);
    expect(suite.deductions().entries).toHaveLength(1);
  });

  it('happens rather than repeat an undo that is a plain write', async () => {
    const trip = saga('trip')
      .call('charge', { ...charge, undo: deduct.run })
      .transaction('last', refuse);
    const engine = await suite.start([trip]);
    suite.sandbox.inject('points', { kind: 'drop', when: 'after', times: 1 });
    const { id } = await start(engine, trip);
    await engine.durable.recoverSagas();
    expect(await statusOf(id)).toBe('parked');
    expect(suite.deductions().entries).toHaveLength(1);
  });
});

it('leaves alone a version that it does not know, and drains one that is still registered', async () => {
  const [old, current] = [1, 2].map((version) => saga('trip', { version }).call('deduct', deduct));
  const first = await suite.start([old!]);
  first.upstreams.forceBreaker('points', undefined, 'open');
  const { id } = await start(first, old);

  const newer = await suite.start([current!]);
  expect(await newer.durable.recoverSagas()).toBe(0);
  expect((await newer.durable.status()).sagaTotals).toContainEqual(
    expect.objectContaining({ version: 1, known: false, pending: 1 }),
  );
  await (await suite.start([old!, current!])).durable.recoverSagas();
  expect(await statusOf(id)).toBe('done');
});

it('finishes the running step when it stops, and hands the rest over at once', async () => {
  const slow = gate();
  const trip = saga('trip')
    .call('deduct', { run: async (_, c) => (await slow.pass(), deduct.run({}, c)) })
    .call('charge', charge);
  const engine = await suite.start([trip]);
  const started = start(engine, trip);
  await slow.reached;
  const stopped = engine.stop();
  slow.open();
  await stopped;
  expect(
    await suite.sql('select step, lease from breakwater.run where least(due_at, timer_at) <= now()'),
  ).toEqual([{ step: 'run charge', lease: null }]);
  await started;
});
