import { idempotentWrite, read, upstream } from 'breakwater';
import { Entry, EntryPage, EntryQuery, Movement } from './ledger.ts';

export const payments = upstream('payments', {
  nothingDone: [503],
  operations: {
    charge: idempotentWrite('POST /charges', {
      // Card networks are slow, and giving up early only makes the outcome unknown.
      timeout: { read: '30s' },
      idempotencyHeader: 'Idempotency-Key',
      body: Movement,
      returns: Entry,
      refusals: { declined: 402 },
      inProgress: [409],
    }),
    find: read('GET /charges/{reference}', { returns: Entry, nullOn: [404] }),
    cancel: idempotentWrite('POST /charges/{reference}/cancel', {
      timeout: { read: '30s' },
      returns: Entry,
      refusals: { notFound: 404 },
    }),
    list: read('GET /charges', { query: EntryQuery, returns: EntryPage }),
  },
});
