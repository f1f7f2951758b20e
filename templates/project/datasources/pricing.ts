import { read, upstream } from 'breakwater';
import { z } from 'zod';

// Its address is PRICING_URL. While that is unset, sandbox/pricing.ts answers.
export const pricing = upstream('pricing', {
  timeout: { read: '2s' },
  operations: {
    quote: read('GET /prices/{showId}', { returns: z.object({ cents: z.int() }) }),
  },
});
