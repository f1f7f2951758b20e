// What remembered ids cost, and how fast runs expire and are erased. On PostgreSQL with its default durability.
import { signal, workflow } from 'breakwater';
import pg from 'pg';
import { assemble } from '../src/app/assemble.ts';
import { startPostgresCluster } from '../test/support/postgres-cluster.ts';

const EXPIRED = process.argv.includes('--quick') ? 100_000 : 1_000_000;
const OF_TENANT = EXPIRED / 20;
const STARTS = 500;

const paid = signal('paid');
const invoice = workflow('invoice', (run, email: string) => run.transaction('book', () => email));

const cluster = await startPostgresCluster({});
const environment = { DATABASE_URL: cluster.url, LOG_LEVEL: 'silent' };
const { db, durable, stop } = await assemble({ definitions: [invoice, paid], environment, workers: false });

// The bulk statements take longer than the engine's own connections allow.
const client = new pg.Client(cluster.url);
await client.connect();

async function time(label: string, count: number, work: () => Promise<unknown>) {
  const began = performance.now();
  await work();
  console.log(`${label}: ${((performance.now() - began) / count).toFixed(3)} ms each, for ${count}`);
}

function startMany(prefix: string) {
  return time(`starting with a chosen id, ${prefix}`, STARTS, async () => {
    for (let n = 0; n < STARTS; n += 1) await invoice.start(db, 'ada@example.com', { id: `${prefix} ${n}` });
  });
}

/** Copies an ended run with its entry. */
async function copy(id: string, count: number, expiresIn: string) {
  await client.query(
    `with copies as materialized (select gen_random_uuid() as id, n from generate_series(1, $2::int) n),
       entries as (insert into breakwater.entry select (jsonb_populate_record(entry, jsonb_build_object('run', copies.id))).*
         from copies, breakwater.entry where run = (select id from breakwater.run where reference = $1))
     insert into breakwater.run select copy.* from copies, breakwater.run, jsonb_populate_record(run, jsonb_build_object('id', copies.id,
       'reference', $1 || ' copy ' || n, 'expires_at', now() + $3::interval, 'created_at', now() - n * interval '1 ms')) as copy
     where run.reference = $1`,
    [id, count, expiresIn],
  );
  await client.query('analyze');
}

try {
  await startMany('warming up');
  await startMany('before');
  await copy('before 0', EXPIRED, '0');
  await time('expiring', EXPIRED, () => durable!.runSchedule('breakwater.clean-up'));
  await client.query('vacuum full analyze breakwater.run');
  const [size] = await db.query<{ bytes: number }>(
    `select pg_total_relation_size('breakwater.run')::float8 as bytes`,
  );
  console.log(`a remembered id, with its indexes: ${Math.round(size!.bytes / EXPIRED)} bytes`);
  await startMany('after');
  await time('erasing one run', 200, async () => {
    for (let n = 0; n < 200; n += 1) await invoice.erase(db, `after ${n}`);
  });
  const acme = db.with({ tenant: 'acme' });
  await invoice.start(acme, 'ada@example.com', { id: 'acme' });
  await copy('acme', OF_TENANT, '1 day');
  await time("erasing a tenant's runs", OF_TENANT, () => durable!.eraser.eraseTenant(acme));
} finally {
  await client.end();
  await stop();
  await cluster.destroy();
}
