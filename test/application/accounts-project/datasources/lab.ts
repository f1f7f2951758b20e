import { idempotentWrite, read, upstream } from 'breakwater';

export const lab = upstream('lab', {
  perTenant: true,
  auth: ({ tenant }) => ({ authorization: tenant }),
  retry: { retries: 0 },
  operations: { account: read('GET /account') },
});

export const results = upstream('results', {
  perTenant: true,
  endpoint: ({ tenant }) => `https://${tenant}.invalid/results`,
  operations: { send: idempotentWrite('POST') },
});
