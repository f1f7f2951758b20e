import { once } from 'node:events';
import { createGatewayRuntime } from '@graphql-hive/gateway-runtime';
import { listen } from './router.ts';

process.on('disconnect', () => process.exit());
const [supergraph] = await once(process, 'message');
const runtime = createGatewayRuntime({
  supergraph,
  logging: false,
  propagateHeaders: {
    fromClientToSubgraphs: ({ request }) => ({
      authorization: request.headers.get('authorization'),
      'idempotency-key': request.headers.get('idempotency-key'),
    }),
  },
});
process.send!((await listen(runtime as any)).url);
