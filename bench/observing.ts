// What logs, metrics and the console's charts add to each request and each upstream attempt, with tracing off.
import { TrafficHistory } from '../src/admin/status/traffic-history.ts';
import { createRuntime } from '../src/core/runtime.ts';
import { logEvents } from '../src/observe/logs/log-events.ts';
import { openLogger } from '../src/observe/logs/logger.ts';
import { Metrics } from '../src/observe/metrics/metrics.ts';

const EVENTS = 1_000_000;
const NAMES = ['post', 'posts', 'viewPost', 'placeOrder'];

const runtime = createRuntime();
const { events } = runtime;
logEvents(runtime, openLogger(runtime, { level: 'info', format: 'json' }));
const metrics = new Metrics(events, []);
new TrafficHistory(runtime).read([]);

const emitters = {
  request: (name: string, durationMs: number) =>
    events.emit('request.finished', {
      requestId: '',
      operation: 'query',
      field: name,
      status: 200,
      code: undefined,
      durationMs,
    }),
  attempt: (name: string, durationMs: number) =>
    events.emit('upstream.attempt', {
      upstream: 'points',
      provider: 'main',
      operation: name,
      outcome: 'done',
      status: 200,
      problem: undefined,
      durationMs,
    }),
};

const rows = Object.entries(emitters).map(([event, emit]) => {
  const startedAt = performance.now();
  for (let n = 0; n < EVENTS; n++) emit(NAMES[n % NAMES.length]!, (n % 500) / 10);
  return { event, 'ns each': Math.round(((performance.now() - startedAt) * 1e6) / EVENTS) };
});
if (!(await metrics.scrape([])).includes(`code="OK"} ${EVENTS / NAMES.length}\n`))
  throw new Error('Events went uncounted.');
console.table(rows);
