// How long an operator's searches take among a million runs, and what their indexes cost the orders.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { keyOfTenant } from '../src/durable/runs/tenancy.ts';
import { until } from '../test/support/until.ts';
import { Scores } from './harness/contest.ts';
import { setOrders } from './harness/order-workloads.ts';
import { describeMachine, figure, printTable } from './harness/report.ts';
import { onStage, type Stage } from './harness/stage.ts';

const RUNS = process.argv.includes('--quick') ? 100_000 : 1_000_000;
const TENANTS = 1_000;
const BACKLOG = 100_000;

/** A week of 20 workflows, of which one has most. Half have a tenant, most the same. One in ten rests, and few are undone or parked. */
async function addRuns({ sql }: Stage) {
  const tenants = Array.from({ length: TENANTS }, (_, n) => `"${keyOfTenant(`shop-${n}`)}"`);
  const indexes = await sql(
    `select indexname, indexdef from pg_indexes where tablename = 'run' and indexname <> 'run_pkey'`,
  );
  for (const { indexname } of indexes) await sql(`drop index breakwater.${indexname}`);
  await sql(
    `insert into breakwater.run (id, kind, name, version, queue, reference, tenant, lens, input, facts, status, parked, created_at, awake_at, ready)
     select (lpad(to_hex(n), 8, '0') || left(md5(n::text), 24))::uuid, 'workflow', name, 1, 'run/workflow/' || name || '/1', 'order-' || n,
       case when n % 2 = 0 then ('{${tenants.join()}}'::text[])[shop + 1] else '' end,
       case when n % 2 = 0 then '[{"settings":1},{"app.shop":2},"' || shop || '"]' end, '[1]', '{}', status, n % 50000 = 7,
       now() - (${RUNS} - n) * interval '7 days' / ${RUNS}, case when n % 10 <> 3 then now() end, false
     from generate_series(1, ${RUNS}) n, concat('flow-', case when n % 7 = 0 then n % 20 else 0 end) name,
       lateral (select case when n % 3 = 0 then n / 2 % ${TENANTS} else 5 end as shop) t,
       lateral (select case when n % 10 = 3 or n % 50000 = 7 then 'pending' when n < 100 then 'undone' else 'done' end as status) s`,
  );
  for (const { indexdef } of indexes) await sql(indexdef);
  await sql('vacuum analyze breakwater.run');
}

async function timeSearches(stage: Stage) {
  await addRuns(stage);
  const { adminUrl } = await stage.startBreakwater({ SHUTDOWN_DELAY_MS: '0' });
  const [{ after }] = await stage.sql(
    `select to_char(created_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z_"') || id as after from breakwater.run where reference = 'order-500'`,
  );
  const searches: [what: string, path: string, found?: number][] = [
    ['the newest', 'runs', 50],
    ['a page near the oldest', `runs?after=${after}`, 50],
    ['by id', 'runs?id=order-4242', 1],
    ['by name', 'runs?name=flow-7', 50],
    ['a rare status, all old', 'runs?status=undone', 50],
    ['resting', 'runs?status=resting', 50],
    ['in doubt', 'runs?status=in-doubt', 0],
    ['a kind that has none', 'runs?kind=request', 0],
    ['by the largest tenant and a status', 'runs?tenant=shop-5&status=done', 50],
    ["by a value in a tenant's settings", 'runs?tenant=512', Math.min(50, Math.round(RUNS / 6_000))],
    ["one run's page", 'run?id=order-4242'],
  ];
  const rows = [];
  for (const [what, path, found] of searches) {
    const times: number[] = [];
    for (let round = 0; round < 11; round += 1) {
      const began = performance.now();
      const answer: any = await (await fetch(`${adminUrl}/api/${path}`)).json();
      times.push(performance.now() - began);
      assert.deepEqual([what, answer.error, answer.runs?.length], [what, undefined, found]);
    }
    times.sort((a, b) => a - b);
    rows.push({ [`among ${figure(RUNS)} runs`]: what, 'median ms': times[5]!, 'slowest ms': times[10]! });
  }
  printTable(rows);
}

/** An outage's backlog: checkouts that wait at their third step, one in ten in doubt, and as many tasks. None is due. */
async function addBacklog({ sql }: Stage) {
  await sql(
    `insert into breakwater.run (id, kind, name, version, queue, tenant, input, facts, status, step, problem, takes, created_at, awake_at,
       ready, lane, due_at)
     select gen_random_uuid(), kind, name, 1, concat('run/', kind, '/', name, '/1'), '', '[1]', '{"attempt": 2}', 'pending', 'run charge',
       'payments is unavailable.', 2, now() - n * interval '10 ms', now() - n * interval '10 ms',
       false, concat('run/', kind, '/', name, '/1/payments'), now() + interval '1 day'
     from generate_series(1, ${BACKLOG}) n, (values ('workflow', 'checkout'), ('task', 'notify-buyer')) as kinds (kind, name);
     insert into breakwater.entry (run, name, status, facts, started_at, sent_at, updated_at)
     select id, 'run ' || own, case when own = 'charge' then 'started' else 'done' end,
       case when own = 'deduct points' or (own = 'charge' and id::text < '1999999a') then
         '{"kind": "call", "intent": {"upstream": "payments", "provider": "main"}}' else '{"kind": "call"}' end::jsonb, now(), now(), now()
     from breakwater.run, unnest('{reserve,deduct points,charge}'::text[]) as own where kind = 'workflow'`,
  );
  await sql('vacuum analyze');
}

async function timeBacklog(stage: Stage) {
  await addBacklog(stage);
  const { adminUrl } = await stage.startBreakwater({ SHUTDOWN_DELAY_MS: '0' });
  const rows = [];
  for (const path of [
    'status',
    'runs?status=unsettled',
    'runs?status=in-doubt',
    'runs?status=in-doubt&kind=task',
  ]) {
    const times: number[] = [];
    for (let round = 0; round < 9; round += 1) {
      const began = performance.now();
      const answer = await until(async () => {
        const read: any = await (await fetch(`${adminUrl}/api/${path}`)).json();
        assert.equal(read.error, undefined);
        // The status answers without the database's part if the first reading of that takes over two seconds.
        return (read.runs || read.workflows) && read;
      });
      assert.ok(answer.runs || answer.workflows.writesInDoubt > BACKLOG / 20);
      times.push(performance.now() - began);
      // Until the last reading is stale. The first is the slowest, as it counts the writes in doubt.
      if (path === 'status') await setTimeout(1_000);
    }
    times.sort((a, b) => a - b);
    rows.push({
      [`with ${figure(2 * BACKLOG)} unsettled`]: path,
      'median ms': times[4]!,
      'slowest ms': times[8]!,
    });
  }
  printTable(rows);
}

async function timeOrders(stages: Stage[]) {
  await stages[1]!.sql('drop index breakwater.run_listing, breakwater.run_listing_of_tenant');
  const entries = [];
  for (const [index, stage] of stages.entries()) {
    const { environment, random: workload } = await setOrders(stage);
    const server = await stage.startBreakwater({ ...environment, SHUTDOWN_DELAY_MS: '0' });
    entries.push({ name: `${index ? 'without' : 'with'} the indexes`, server, workload });
  }
  const scores = new Scores();
  await scores.contest(entries[0]!.workload.name, entries, {
    connections: 64,
    rounds: 7,
    seconds: 2,
    warmUpSeconds: 8,
  });
  printTable(scores.rates);
}

console.log(describeMachine());
if (process.argv.includes('--orders')) await onStage((one) => onStage((other) => timeOrders([one, other])));
else await onStage(process.argv.includes('--backlog') ? timeBacklog : timeSearches);
