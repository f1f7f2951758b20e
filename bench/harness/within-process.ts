// Breakwater's side of bench/within.ts, with its default settings.
import { createBreakwater, workflow } from 'breakwater';
import { host, onStart, RECORD, type Sale, totalOf } from './within-host.ts';

const book = workflow('book', async (run, sale: Sale) => {
  const total = await run.step('total', () => {
    onStart();
    return totalOf(sale);
  });
  await run.transaction('record', async (tx) => (await tx.client.query(RECORD, [sale.id, total])).rowCount);
});

await host(async ({ workers }) => {
  const environment = { DATABASE_URL: process.env.DATABASE_URL, LOG_LEVEL: 'error' };
  const breakwater = await createBreakwater({ definitions: [book], environment, workers });
  return {
    enqueue: (client, sale) => breakwater.within(client, (tx) => book.enqueue(tx, sale, { id: sale.id })),
    workflows: `select status = 'done' as done from breakwater.run where name = 'book'`,
    pollMs: 400,
  };
});
