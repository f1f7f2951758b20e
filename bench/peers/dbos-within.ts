// DBOS's side of bench/within.ts. It has two ways to enqueue in a caller's transaction: a method and a SQL function.
import { DBOS, DBOSClient } from '@dbos-inc/dbos-sdk';
import pg from 'pg';
import { host, onStart, RECORD, type Sale, totalOf } from '../harness/within-host.ts';

const { DATABASE_URL = '', ENQUEUE, POLL_MS = '1000' } = process.env;
const ENQUEUE_SQL = `select dbos.enqueue_workflow('book', 'sales', array[$2::json], workflow_id => $1)`;

// The steps have their own connections, as Breakwater's do, so that they never wait for the callers'.
const pool = new pg.Pool({ connectionString: DATABASE_URL });

// A plain step with a statement that is safe to repeat is faster than a transaction step, which costs two commits.
DBOS.registerWorkflow(
  async (sale: Sale) => {
    const total = await DBOS.runStep(
      async () => {
        onStart();
        return totalOf(sale);
      },
      { name: 'total' },
    );
    const record = { name: 'record', text: RECORD, values: [sale.id, total] };
    await DBOS.runStep(async () => (await pool.query(record)).rowCount, { name: 'record' });
  },
  { name: 'book' },
);

await host(async ({ workers }) => {
  // Without a Conductor key, and with these two off, it talks to the database alone.
  DBOS.setConfig({
    name: 'sales',
    systemDatabaseUrl: DATABASE_URL,
    enableOTLP: false,
    runAdminServer: false,
    logLevel: 'error',
  });
  await DBOS.launch();
  const pollMs = Number(POLL_MS);
  if (workers) await DBOS.registerQueue('sales', { minPollingIntervalMs: pollMs });
  const dbos = await DBOSClient.create({ systemDatabaseUrl: DATABASE_URL });
  return {
    enqueue: (client, sale) =>
      ENQUEUE === 'sql'
        ? client.query({ name: 'enqueue', text: ENQUEUE_SQL, values: [sale.id, JSON.stringify(sale)] })
        : dbos.enqueueInTransaction(
            client,
            { queueName: 'sales', workflowName: 'book', workflowID: sale.id },
            sale,
          ),
    workflows: `select status = 'SUCCESS' as done from dbos.workflow_status`,
    pollMs,
  };
});
