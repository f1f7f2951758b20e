import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import { SpanStatusCode } from '@opentelemetry/api';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { readTraceSettings } from '../../src/observe/traces/trace-settings.ts';
import { captureLogs } from '../admin/troubled-app.ts';
import { startQuickApp } from '../admin/quick-app.ts';
import { graphqlClient, signUp } from '../support/graphql-client.ts';
import { until } from '../support/until.ts';

const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
const traceparent = `00-${TRACE_ID}-00f067aa0ba902b7-01`;

let exported: { type?: string; body: Buffer }[];
let endpoint: string;
const collector = createServer((request, response) => {
  void buffer(request).then((body) => {
    if (request.url !== '/v1/traces') return response.writeHead(404).end();
    exported.push({ type: request.headers['content-type'], body });
    return response.end();
  });
});
beforeAll(async () => {
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  endpoint = `http://127.0.0.1:${(collector.address() as any).port}`;
});
beforeEach(() => void (exported = []));
afterAll(() => collector.close().closeAllConnections());

test("an order is one trace, from the caller's span through its workflow to its task", async () => {
  const app = await startQuickApp({
    OTEL_EXPORTER_OTLP_ENDPOINT: `${endpoint}/`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_SERVICE_NAME: 'shop',
  });
  try {
    const client = await signUp(app.gateway.url, 'member-1', 'admin');
    await client('mutation { createProduct(name: "Secret lamp", price: 900, stock: 1) { id } }');
    app.sandbox!.inject('payments', { kind: 'status', status: 503, times: 1 });
    await client('mutation { placeOrder(productId: 1, points: 100) { status } }', {}, { traceparent });
    await app.durable!.runTasks();
  } finally {
    await app.stop();
  }

  const resources = exported.flatMap(({ body }) => JSON.parse(String(body)).resourceSpans);
  expect(resources[0].resource.attributes).toContainEqual({
    key: 'service.name',
    value: { stringValue: 'shop' },
  });
  const spans = resources
    .flatMap(({ scopeSpans }) => scopeSpans[0].spans)
    .filter(({ traceId }) => traceId === TRACE_ID);
  const pathTo = (span: any): string[] =>
    span ? [...pathTo(spans.find(({ spanId }) => spanId === span.parentSpanId)), span.name] : [];
  const paths = spans.map((span) => pathTo(span).join(' > '));
  expect(paths.every((path) => path.startsWith('mutation placeOrder'))).toBe(true);
  expect(paths.filter((path) => path.endsWith('workflow checkout: charge > payments.charge'))).toHaveLength(
    2,
  );
  expect(paths).toContain('mutation placeOrder > workflow checkout: reserve > unit of work');
  expect(paths).toContainEqual(
    expect.stringMatching(/mark paid.* > task notify-buyer > notifications.send$/),
  );
  expect(spans.find(({ name }) => name === 'workflow checkout: charge').events).toContainEqual(
    expect.objectContaining({ name: 'upstream.retry' }),
  );

  const charges = spans.filter(({ name }) => name === 'payments.charge');
  expect(charges.map(({ status }) => status)).toEqual([
    { code: SpanStatusCode.ERROR, message: 'an answer with status 503' },
    {},
  ]);

  const sent = spans.find(({ name }) => name === 'notifications.send');
  expect(app.sandbox!.requests('notifications')[0]!.headers.traceparent).toBe(
    `00-${TRACE_ID}-${sent.spanId}-01`,
  );
  expect(JSON.stringify(resources)).not.toMatch(/Secret lamp|member-1/);
});

test("protobuf is the default, and the sampler leaves the choice to a caller's trace", async () => {
  const app = await startQuickApp({
    OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
    OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
    OTEL_TRACES_SAMPLER_ARG: '0',
  });
  await graphqlClient(app.gateway.url)('{ post(id: 1) { id } }', {}, { traceparent });
  await graphqlClient(app.gateway.url)('{ product(id: 1) { id } }');
  await app.stop();
  expect(exported).toMatchObject([{ type: 'application/x-protobuf' }]);
  expect(exported[0]!.body.includes('query post')).toBe(true);
  expect(exported[0]!.body.includes('query product')).toBe(false);
});

test('a batch that fills up inside a transaction is sent all the same', async () => {
  const app = await startQuickApp({
    OTEL_EXPORTER_OTLP_ENDPOINT: endpoint,
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '1',
  });
  try {
    await app.run(() =>
      app.db.unitOfWork(async () => {
        await app.runtime.tracer.span('inside', {}, async () => {});
        await until(() => exported.some(({ body }) => body.includes('inside')), 8_000);
      }),
    );
  } finally {
    await app.stop();
  }
});

test('a collector that refuses spans is logged, and costs no request', async () => {
  const logTo = captureLogs();
  const app = await startQuickApp(
    {
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${endpoint}/wrong`,
      OTEL_BSP_SCHEDULE_DELAY: '1',
      LOG_LEVEL: 'error',
    },
    { logTo },
  );
  try {
    expect((await graphqlClient(app.gateway.url)('{ __typename }')).data).toEqual({ __typename: 'Query' });
    await until(() => logTo.lines.some(({ source }) => source === 'trace export'));
  } finally {
    await app.stop();
  }
});

test('tracing is off until it is asked for, and a protocol that it lacks is refused', () => {
  const read = (environment: Record<string, string>) => {
    const reader = new SettingsReader(environment);
    const settings = readTraceSettings(reader);
    reader.assertValid();
    return settings;
  };
  const on = { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint };
  expect(read({ OTEL_SERVICE_NAME: 'shop' })).toBeUndefined();
  expect(read({ ...on, OTEL_SDK_DISABLED: 'TRUE' })).toBeUndefined();
  expect(read({ ...on, OTEL_TRACES_EXPORTER: 'none' })).toBeUndefined();
  expect(() => read({ ...on, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' })).toThrow(
    'must be one of http/protobuf, http/json',
  );
});
