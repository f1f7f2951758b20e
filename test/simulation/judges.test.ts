// What fails a history without the user's `check`, and what only looks like it. None of this needs a database.
import { makeExecutableSchema } from '@graphql-tools/schema';
import { describe, expect, test } from '@jest/globals';
import { idempotentWrite, standIn, type StandInRequest, upstream } from '../../src/index.ts';
import { simulate, type TestApp } from '../../src/testing.ts';

const bank = upstream('bank', { operations: { pay: idempotentWrite('POST /payments/{reference}') } });
const createState = () => ({
  calls: 0,
  log: [] as unknown[],
  paid: [] as unknown[],
  payments: new Map<unknown, object>(),
  byName: {} as Record<string, number>,
  deep: { in: { the: { books: { of: { the: { bank: 5e12 } } } } } },
});
type Request = StandInRequest<ReturnType<typeof createState>, 'reference'>;
const pay = (app: TestApp, n: number) => app.run(() => bank.pay({ reference: `${n}` }));
const bankThat = (handler: (request: Request) => unknown) => [
  bank,
  standIn('bank', {
    state: createState,
    routes: { 'POST /payments/{reference}': (request) => ({ body: { result: handler(request) } }) },
  }),
];

describe('a request that a stand-in gets twice', () => {
  const history = [
    { action: 'pay', n: 1 },
    { fault: 'lost answer', symptom: 'timeout', at: 'bank.pay', of: 1, occurrence: 1 },
  ] as const;
  const repeatAt = (handler: (request: Request) => unknown) =>
    simulate({
      definitions: bankThat(handler),
      actions: { pay },
      replay: { seed: 1, history, blames: 'bank.pay' },
    });

  test.each<[string, (request: Request) => unknown]>([
    ['adds to a list', ({ state }) => void state.paid.push('paid')],
    ['stores a payment under a random id', ({ state }) => void state.payments.set(crypto.randomUUID(), {})],
    [
      'adds to a large amount, deep in its state',
      ({ state }) => void (state.deep.in.the.books.of.the.bank += 1),
    ],
    [
      'adds to an amount that it has just created',
      ({ state }) => void (state.byName.ann = (state.byName.ann ?? 0) + 1),
    ],
    [
      'notes the key, and numbers a new payment all the same',
      ({ state, params }) => state.payments.set(params.reference, {}) && { number: state.paid.push('paid') },
    ],
    [
      'opens an account once, and debits it each time',
      ({ state }) => {
        state.payments.set('ann', {});
        state.byName.ann = (state.byName.ann ?? 100) - 25;
      },
    ],
    [
      'looks for the key in a header that is not sent',
      ({ state, headers: { 'x-key': key } }) => {
        if (!key || !state.payments.has(key)) state.paid.push('paid');
        state.payments.set(key, {});
      },
    ],
    [
      'has forgotten the key',
      ({ state }) => {
        if (Date.now() > (state.byName.key ?? 0)) state.paid.push('paid');
        state.byName.key = Date.now() + 100;
      },
    ],
  ])('is work done twice if it %s', async (_, handler) => {
    await expect(repeatAt(handler)).rejects.toThrow(/bank.pay is declared idempotent, but/);
  });

  test.each<[string, (request: Request) => unknown]>([
    [
      'counts and logs its calls',
      ({ state, params }) =>
        void state.payments.set(params.reference, {
          tries: (state.calls += 1),
          at: state.paid.push(0),
          amount: 5,
        }),
    ],
    ['counts and logs them under the usual names', ({ state }) => void state.log.push((state.calls += 1))],
    ["answers with a request's number", ({ state }) => ({ request_id: (state.calls += 1) })],
    [
      'raises a version, and answers with it',
      ({ state, params }) =>
        state.payments.set(params.reference, {}) && (state.byName.v = (state.byName.v ?? 0) + 1),
    ],
    ['renews a time in seconds', ({ state }) => void (state.byName.seenAt = Date.now() / 1_000)],
    ['draws a new version', ({ state, random }) => void (state.byName.version = random() + Math.random())],
    [
      'answers with a new id',
      ({ state, params }) => state.payments.set(params.reference, {}) && { id: crypto.randomUUID() },
    ],
  ])('is no work if it only %s', async (_, handler) => {
    expect((await repeatAt(handler)).faults).toEqual({ 'lost answer': 1 });
  });

  test('is no work if it restores what has been removed since', async () => {
    let payments: Map<unknown, object> | undefined;
    const definitions = bankThat(({ state }) => void (payments = state.payments.set('ann', {})));
    const remove = () => payments!.delete('ann');
    const steps = [...history, { action: 'remove', n: 2 }];
    await simulate({ definitions, actions: { pay, remove }, replay: { seed: 1, history: steps } });
    expect([...payments!.keys()]).toEqual(['ann']);
  });

  test('is no work if it is only counted, and other requests show what the work is', async () => {
    const definitions = bankThat(({ state, params: { reference } }) => {
      state.paid.push('asked');
      if (Number(reference) % 3 === 0) state.payments.set(reference, {});
    });
    expect(
      (await simulate({ definitions, actions: { pay }, histories: 20 })).faults['lost answer'],
    ).toBeGreaterThan(1);
  });
});

describe('code that never ends', () => {
  const right = { definitions: bankThat(() => {}), actions: { pay }, histories: 5 };
  const hang = () => new Promise(() => {});

  // Each waits ten seconds for something outside the simulation, so they wait together.
  test('is named', async () => {
    const wrong = [{ setup: hang }, { check: hang }, { actions: { hang } }];
    const [setup, check, action] = await Promise.all(
      wrong.map((each) => simulate({ ...right, ...each }).catch(String)),
    );
    expect(setup).toMatch(/^UsageError: setup never ends/);
    expect(check).toMatch(/\(no action at all\)\n\ncheck never ends/);
    expect(action).toMatch(/1\. hang\(app, 1\) starts\n\nThe action 'hang' never ends/);
  }, 60_000);

  test('is not mistaken for code that waits for something outside the simulation', async () => {
    const waiting: (() => void)[] = [];
    const outside = setInterval(() => waiting.shift()?.(), 20);
    const wait = () => new Promise<void>((resolve) => waiting.push(resolve));
    const { actions } = await simulate({ ...right, setup: wait, actions: { wait }, check: wait }).finally(
      () => clearInterval(outside),
    );
    expect(actions.wait!.succeeded).toBe(actions.wait!.started);
  });
});

test("a story quotes the error of a user's resolver in full", async () => {
  const schema = makeExecutableSchema({
    typeDefs: 'type Query { total: Int }',
    resolvers: { Query: { total: (order) => order.lines.total } },
  });
  let hasAsked = false;
  const simulating = simulate({
    definitions: [],
    schema,
    setup: () => (hasAsked = false),
    actions: { ask: (app) => app.request('{ total }', { as: 'ann' }).then(() => (hasAsked = true)) },
    check: () => !hasAsked,
  });
  await expect(simulating).rejects.toThrow(/a resolver throws TypeError: .*\(reading '\w+'\)/);
});
