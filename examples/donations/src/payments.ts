import { idempotentWrite, read, upstream } from 'breakwater';
import { z } from 'zod';

const Charge = z.object({ reference: z.string(), cents: z.number() });

export const payments = upstream('payments', {
  operations: {
    charge: idempotentWrite('POST /charges', { body: Charge, returns: Charge, refusals: { declined: 402 } }),
    find: read('GET /charges/{reference}', { returns: Charge, nullOn: [404] }),
  },
});
