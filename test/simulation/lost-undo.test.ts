import { expect, test } from '@jest/globals';
import { idempotentWrite, read, standIn, upstream, workflow, write } from '../../src/index.ts';
import { simulate } from '../../src/testing.ts';

const bankStandIn = standIn('bank', {
  state: () => ({ sent: new Set<string>() }),
  routes: {
    'POST /{id}': ({ params, state }) => ({ body: state.sent.add(params.id).size }),
    'GET /{id}': ({ params, state }) => (state.sent.has(params.id) ? { body: params } : { status: 404 }),
    'DELETE /{id}': ({ params, state }) => ({ status: state.sent.delete(params.id) ? 204 : 404 }),
  },
});
const bank = upstream('bank', {
  operations: {
    send: write('POST /{id}'),
    find: read('GET /{id}', { nullOn: [404] }),
    recall: idempotentWrite('DELETE /{id}', { keyLifetime: Infinity }),
  },
});
const payout = workflow('payout', (run) =>
  run.call('send', {
    run: () => bank.send({ id: run.id }),
    confirm: () => bank.find({ id: run.id }),
    undo: () => bank.recall({ id: run.id }),
  }),
);

const first = { of: 1, occurrence: 1, symptom: 'reset' } as const;
const lostUndo = { fault: 'lost answer', at: 'bank.recall', ...first } as const;

test.each([
  { fault: 'lost request', at: 'bank.send', ...first },
  { fault: 'late write', ms: 60_000, at: 'bank.send', ...first },
] as const)('after a $fault, a 404 to the repeat of the undo ends the run', async (fault) => {
  const { faults } = await simulate({
    definitions: [bank, bankStandIn, payout],
    actions: { pay: (app) => payout.start(app.db, undefined, { id: 'payout' }) },
    replay: { seed: 1, history: [{ action: 'pay', n: 1 }, fault, lostUndo] },
    async check(app) {
      expect(await payout.get(app.db, 'payout')).toMatchObject({ status: 'undone' });
      expect(app.sandbox.state(bankStandIn).sent.size).toBe(0);
    },
  });
  expect(faults).toEqual({ [fault.fault]: 1, 'lost answer': 1 });
});
