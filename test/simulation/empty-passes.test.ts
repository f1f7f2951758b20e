// A simulation that tests nothing must not pass.
import { makeExecutableSchema } from '@graphql-tools/schema';
import { expect, test } from '@jest/globals';
import { standIn, upstream, write } from '../../src/index.ts';
import { simulate, type SimulationOptions, type TestApp } from '../../src/testing.ts';

const bank = upstream('bank', { operations: { pay: write('POST /pay') } });
const bankThat = (handler: () => { status: number }) => [
  bank,
  standIn('bank', { routes: { 'POST /pay': handler } }),
];
const pay = (app: TestApp) => app.run(() => bank.pay());
const right = { definitions: bankThat(() => ({ status: 204 })), histories: 16, actions: { pay } };
const typo = () => (undefined as unknown as { status: number }).status;
const refused = () => Promise.reject(new Error('Refused.'));
const schema = makeExecutableSchema({
  typeDefs: 'type Query { ok: Boolean }',
  resolvers: { Query: { ok: () => true } },
});

test.each<[string, object, RegExp]>([
  ['a misspelt check', { checks: refused }, /Unrecognized key: "checks"/],
  ['a check that returns false', { check: async () => false }, /check failed: It returned false/],
  [
    'a misspelt fault',
    { replay: { seed: 1, history: [{ fault: 'lost', at: 'bank.pay', of: 1, occurrence: 1 }] } },
    /replay\.history\[0\]/,
  ],
  ['an action with a typo', { actions: { pay, typo } }, /'typo' never succeeds.*TypeError/],
  [
    'a request that does not fit the schema',
    { schema, actions: { pay, ask: (app: TestApp) => app.request('{ okay }') } },
    /'ask' never succeeds.*"okay"/,
  ],
  ['nothing but refused actions', { actions: { refused } }, /'refused' never succeeds.*Refused/],
  [
    'a stand-in with a typo',
    { definitions: bankThat(() => ({ status: typo() })) },
    /The stand-in of bank has a bug\. For bank\.pay, it throws TypeError/,
  ],
])('%s is reported', async (_, options, problem) => {
  await expect(simulate({ ...right, ...options } as SimulationOptions)).rejects.toThrow(problem);
});

test('an action may always be refused or sometimes throw, and a stand-in may throw on purpose', async () => {
  const { actions } = await simulate({
    histories: 50,
    definitions: bankThat(() => {
      throw new Error('The bank is broken.');
    }),
    actions: { pay, refused, early: (_, n) => n % 4 === 0 || typo() },
  });
  expect(actions.refused!.started).toBeGreaterThan(10);
  expect(actions.early!.started - actions.early!.succeeded).toBeGreaterThan(10);
});
