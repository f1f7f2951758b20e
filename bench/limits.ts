// How fast each hostile request is refused, and what a flood of distinct queries leaves in memory.
import { Pool } from 'undici';
import { hostileRequests } from '../test/gateway/support/hostile-requests.ts';
import { startGatewayProcess } from './harness/gateway-process.ts';

const TARGET_MS = 100;
const RUNS = 5;
const FLOOD = Number(process.argv[2] ?? 30_000);

const gateway = await startGatewayProcess();
const pool = new Pool(`http://127.0.0.1:${gateway.port}`);

async function post(body: string | Buffer): Promise<any> {
  const headers = { 'content-type': 'application/json' };
  return (await pool.request({ path: '/graphql', method: 'POST', headers, body })).body.json();
}

const rows = [];
for (const [request, limit, makeBody] of hostileRequests) {
  const times = [];
  for (let run = 0; run < RUNS; run++) {
    // A comment of its own makes each run a document that the server hasn't seen.
    const body = Buffer.from(makeBody().replace('"query":"', `"query":"#${run}\\n`));
    const startedAt = performance.now();
    const { errors } = await post(body);
    times.push(Math.round(performance.now() - startedAt));
    if (errors?.[0].extensions.limit !== limit) throw new Error(`${request} was not refused by ${limit}.`);
  }
  times.sort((a, b) => a - b);
  rows.push({ request, limit, 'median ms': times[RUNS >> 1]!, 'worst ms': times.at(-1) });
}
console.table(rows);
if (rows.some((row) => row['median ms'] > TARGET_MS)) process.exitCode = 1;

const flood = [];
for (let round = 1; round <= 3; round++) {
  const before = await gateway.usage();
  for (let i = 0; i < FLOOD / 3; i++) {
    // Three of each, which is enough to be offered to the compiler.
    const body = JSON.stringify({ query: `{ a${round}_${i}: node { id next { id all { id } } } }` });
    await Promise.all([post(body), post(body), post(body)]);
  }
  const { cpuMs, rssMb } = await gateway.usage();
  flood.push({
    'distinct queries': (round * FLOOD) / 3,
    'CPU µs a request': Math.round(((cpuMs - before.cpuMs) * 1000) / FLOOD),
    'RSS MB': rssMb,
  });
}
console.table(flood);

await pool.destroy();
gateway.stop();
