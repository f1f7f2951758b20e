// How long a page of the audit trail takes among a million entries.
import assert from 'node:assert/strict';
import { describeMachine, printTable } from './harness/report.ts';
import { onStage } from './harness/stage.ts';

const ENTRIES = process.argv.includes('--quick') ? 100_000 : 1_000_000;
const TRIES = 9;
const BUSY_RUN = '00000000-0000-4000-8000-000000000000';

const SEARCHES: [what: string, query: string, found: number][] = [
  ['the newest', '', 50],
  ['a page near the oldest', 'after=500', 50],
  ['a run by its chosen id', 'run=order-4243', 1],
  ['a run with a third of all entries', `run=${BUSY_RUN}&after=5000`, 50],
  ['an operator with most entries', 'operator=busy', 50],
  ['an operator with only the oldest', 'operator=retired', 9],
  ['an operator with none', 'operator=nobody', 0],
  ['the shared token, which is seldom used', 'by=shared-token', 2],
  ['an early day', 'since=2026-01-02&until=2026-01-03', 50],
  ['a busy run and an operator with none on it', `run=${BUSY_RUN}&operator=other`, 0],
];

await onStage(async (stage) => {
  const { adminUrl } = await stage.startBreakwater({ SHUTDOWN_DELAY_MS: '0' });
  await stage.sql(
    `insert into breakwater.audit (at, actor_kind, actor_id, action, details, run, run_kind, run_name, reference, status, state)
     select '2026-01-01Z'::timestamptz + n * interval '30 s', case when shared then 'shared-token' else 'operator' end,
       case when shared then null when n < 10 then 'retired' when n % 30 = 1 then 'other' else 'busy' end, 'cancel', '{}',
       case when n % 3 = 0 then '${BUSY_RUN}' else md5(n::text) end::uuid, 'workflow', 'checkout',
       'order-' || case when n % 3 = 0 then 0 else n end, 'parked', 'run-charge.00000000'
     from generate_series(1, ${ENTRIES}) n, lateral (select n in (20, 40) as shared) s`,
  );
  await stage.sql('analyze breakwater.audit');
  const rows = [];
  for (const [what, query, found] of SEARCHES) {
    const times: number[] = [];
    for (let i = 0; i < TRIES; i += 1) {
      const began = performance.now();
      const page = (await (await fetch(`${adminUrl}/api/audit?${query}`)).json()) as { entries: unknown[] };
      times.push(performance.now() - began);
      assert.equal(page.entries.length, found, what);
    }
    rows.push({ search: what, 'median ms': times.sort((a, b) => a - b)[TRIES >> 1]! });
  }
  console.log(describeMachine());
  printTable(rows);
});
