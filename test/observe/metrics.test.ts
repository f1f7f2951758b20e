import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Registry } from 'prom-client';
import type { Application } from '../../src/app/application.ts';
import { Events } from '../../src/core/events/events.ts';
import { Instruments } from '../../src/observe/metrics/instruments.ts';
import { Metrics } from '../../src/observe/metrics/metrics.ts';
import { askAdmin } from '../admin/admin-http.ts';
import { startQuickApp } from '../admin/quick-app.ts';
import { signUp } from '../support/graphql-client.ts';
import { describeWithProgram } from '../support/programs.ts';
import { ROOT } from '../support/replica.ts';

let app: Application;
let scraped: string;

beforeAll(async () => {
  app = await startQuickApp({ NOTIFICATIONS_READ_TIMEOUT_MS: '50' });
  app.sandbox!.inject('identity', { kind: 'status', status: 503, times: 1 });
  const client = await signUp(app.gateway.url, 'member-1', 'admin');
  await client('mutation { createProduct(name: "Lamp", price: 900, stock: 9) { id } }');
  await client('mutation { placeOrder(productId: 1) { status } }');
  app.sandbox!.inject('notifications', { kind: 'hang' });
  await app.durable!.runTasks();

  await app.fleet.forceBreaker({ upstream: 'points', mode: 'open' });
  await client('mutation { placeOrder(productId: 1, points: 1) { status } }');
  await client('query ClientsName { clientsAlias: me { id } }');
  await client('{ clientsField }');
  scraped = (await askAdmin(app.admin.url, '/metrics')).body;
});
afterAll(() => app.stop());

test.each([
  'requests_total{operation="mutation",field="placeOrder",code="OK"} 2',
  'requests_total{operation="none",field="none",code="GRAPHQL_VALIDATION_FAILED"} 1',
  'request_duration_seconds_bucket{le="+Inf",field="me"} 1',
  'upstream_attempts_total{upstream="payments",provider="sandbox-1",operation="charge",outcome="done"} 1',
  'upstream_retries_total{upstream="identity",provider="sandbox-1"} 1',
  'upstream_unknown_outcomes_total{upstream="notifications"} 1',
  'upstream_unknown_outcomes_total{upstream="payments"} 0',
  'upstream_breaker_state{upstream="points",provider="sandbox-1",state="open"} 1',
  'upstream_bulkhead_in_use{upstream="points",provider="sandbox-1"} 0',
  'sagas_unsettled{saga="checkout",version="1",status="pending"} 1',
  'task_lag_seconds_count{task="notify-buyer"} 1',
  'fleet_replicas 1',
])('has %s', (line) => expect(scraped.split('\n')).toContain(`breakwater_${line}`));

test('counts timeouts by kind, however many attempts the call had time for', () => {
  expect(scraped).toMatch(
    /^breakwater_upstream_timeouts_total\{upstream="notifications",kind="read"\} [123]$/m,
  );
});

test('no label is text that a client chose', () => {
  expect(scraped).not.toMatch(/clients[A-Z]|ClientsName|member-1/);
});

test('the alert rules use only metrics that exist, and the manual lists them all', () => {
  const names = [...scraped.matchAll(/^# TYPE breakwater_(\w+)/gm)].map(([, name]) => name);
  const used = [...readFileSync(join(ROOT, 'deploy/alerts.yml'), 'utf8').matchAll(/breakwater_(\w+)/g)];
  expect(used.map(([, name]) => name).filter((name) => !names.includes(name))).toEqual([]);
  const manual = readFileSync(join(ROOT, 'docs/reference/metrics.md'), 'utf8');
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test('a gauge whose value is not known has no sample', async () => {
  const text = await new Metrics(new Events(), []).scrape([
    { name: 'unknown', help: 'Not known.', values: [] },
    { name: 'known', help: 'Known.', values: [{ labels: {}, value: 0 }] },
  ]);
  expect(text.match(/^breakwater_(un)?known .*/gm)).toEqual(['breakwater_known 0']);
});

test('generated label values end in one series, and no count is lost', async () => {
  const registry = new Registry();
  const count = new Instruments(registry).counter('errors_total', 'Errors.', ['code']);
  for (let code = 0; code < 6000; code += 1) count([String(code)]);
  const { values } = (await registry.getMetricsAsJSON())[0]!;
  expect(values).toHaveLength(5001);
  expect(values.at(-1)).toEqual({ labels: { code: 'other' }, value: 1000 });
});

describeWithProgram('promtool', 'prometheus', 'promtool', (promtool) => {
  const run = (args: string[], input?: string) =>
    execFileSync(promtool, args, { cwd: ROOT, input, encoding: 'utf8' });

  test('finds nothing wrong with a scrape', () => expect(run(['check', 'metrics'], scraped)).toBe(''));

  test('accepts the rules, and sees them fire', () => {
    expect(run(['check', 'rules', 'deploy/alerts.yml'])).toContain('SUCCESS');
    expect(run(['check', 'config', '--syntax-only', 'deploy/prometheus.yml'])).toContain('SUCCESS');
    expect(run(['test', 'rules', 'test/observe/alerts.test.yml'])).toContain('SUCCESS');
  });
});
