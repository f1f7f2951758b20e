// The checkout on DBOS 4, which is faster than version 5. It uses plain steps, as a transaction step costs two commits.
import { DBOS } from '@dbos-inc/dbos-sdk';
import { type Cart, checkout, serveOrders } from './checkout.ts';

const step = <T>(name: string, work: () => Promise<T>) => DBOS.runStep(work, { name, retriesAllowed: true });
const workflow = DBOS.registerWorkflow((cart: Cart) => checkout(step, cart), { name: 'checkout' });

// Without a Conductor key, and with these two off, it talks to the database alone.
DBOS.setConfig({
  name: 'shop',
  systemDatabaseUrl: process.env.DATABASE_URL,
  enableOTLP: false,
  runAdminServer: false,
  logLevel: 'error',
});
await DBOS.launch();
await serveOrders((cart) => DBOS.withNextWorkflowID(cart.id, () => workflow(cart)));
