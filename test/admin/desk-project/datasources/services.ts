import { read, upstream, write } from 'breakwater';

/** Its writes are plain: sent twice, they happen twice. */
export const carrier = upstream('carrier', {
  retry: { retries: 0 },
  breaker: { lastCalls: 1000, minimumCalls: 1000 },
  bulkhead: { limit: 200 },
  operations: {
    charge: write('POST /charge/{id}', { refusals: { declined: 402 } }),
    ship: write('POST /ship/{id}'),
    refund: write('POST /refund/{id}', { refusals: { notFound: 404 } }),
    list: read('GET /list/{id}'),
  },
});

export const bank = upstream('bank', {
  retry: { retries: 0 },
  breaker: { minimumCalls: 4, openFor: 200, probes: 10 },
  operations: { rate: read('GET /rate/now', { coalesce: false }) },
});
