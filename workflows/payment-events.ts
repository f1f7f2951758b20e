import { signal, webhook } from 'breakwater';
import { z } from 'zod';

/** By the order's id. */
export const chargeSettled = signal('charge-settled', {
  schema: z.object({ applied: z.boolean().describe('Whether the buyer has paid') }),
});

export const paymentEvents = webhook('payments', {
  verify: 'standard-webhooks',
  events: (body: { type?: string; status?: string } | null) =>
    body?.type === 'charge.settled' && body.status !== 'PENDING' ? [body] : [],
  event: z.object({ reference: z.string(), status: z.enum(['APPLIED', 'FAILED', 'CANCELLED']) }),
  // The providers know nothing of each other, so their own ids may clash.
  id: ({ reference, status }) => `${reference} ${status}`,
  run: ({ reference, status }, { db }) =>
    db.unitOfWork((tx) => chargeSettled.send(tx, reference, { applied: status === 'APPLIED' })),
});
