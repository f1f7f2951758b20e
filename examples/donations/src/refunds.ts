import { webhook } from 'breakwater';
import { z } from 'zod';
import { kyselyOn } from './database.ts';

export const refunds = webhook('refunds', {
  verify: { header: 'x-signature' },
  event: z.object({ reference: z.uuid() }),
  run: ({ reference }, { db }) =>
    db.unitOfWork(async (tx) => {
      const donation = kyselyOn(tx.client).updateTable('donations').where('id', '=', reference);
      await donation.set({ status: 'refunded' }).execute();
    }),
});
