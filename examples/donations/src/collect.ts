import { UpstreamRefusal, workflow } from 'breakwater';
import { kyselyOn, settle } from './database.ts';
import { payments } from './payments.ts';

export const collect = workflow('collect', async (run, { id, cents }: { id: string; cents: number }) => {
  let paid = true;
  try {
    await run.call('charge', {
      run: () => payments.charge({ body: { reference: id, cents } }),
      confirm: () => payments.find({ reference: id }),
    });
  } catch (error) {
    if (!(error instanceof UpstreamRefusal)) throw error;
    paid = false;
  }
  await run.transaction('record', (tx) => settle(kyselyOn(tx.client), id, paid));
});
