import { workflow } from 'breakwater';
import { notifications } from '../datasources/notifications.ts';
import { points } from '../datasources/points.ts';

export const reminder = workflow('reminder', (run) => run.sleep('a month', '30d'));

export const dunning = workflow('dunning', async (run, { invoice }: { invoice: string }) => {
  const amount = await run.step('amount', () => 900);
  await run.transaction('open', { run: () => ({ invoice, amount }), undo: () => {} });
  await run.call('remind', () =>
    notifications.send({ body: { id: run.id, reference: run.id, memberId: 'rich-0', text: 'Please pay.' } }),
  );
  await run.sleep('grace', '7d');
});

/** One workflow and one step for both banks, which two of the shop's upstreams play. */
export const payout = workflow('payout', async (run, bank: string) => {
  const movement = { reference: run.id, memberId: 'rich-0' };
  await run.call('pay', {
    run: () =>
      bank === 'A'
        ? points.deduct({ body: { ...movement, amount: 1 } })
        : notifications.send({ body: { ...movement, id: run.id, text: 'Paid.' } }),
  });
});
