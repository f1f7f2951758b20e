// Commits one task, leaves another uncommitted, and dies without a chance to tell anybody.
import pg from 'pg';
import { createBreakwater, task } from '../../src/index.ts';

const note = task<string>('note', { retry: { attempts: 1 }, run() {} });
const breakwater = await createBreakwater({ definitions: [note], environment: process.env, workers: false });
const client = new pg.Client(process.env.DATABASE_URL);
await client.connect();
for (const text of ['committed', 'open']) {
  await client.query('begin');
  await breakwater.within(client, (tx) => note.enqueue(tx, text));
  if (text === 'committed') await client.query('commit');
}
process.kill(process.pid, 'SIGKILL');
