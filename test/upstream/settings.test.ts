import { expect, test } from '@jest/globals';
import { payments } from '../../datasources/payments.ts';
import { points } from '../../datasources/points.ts';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { describeUpstream } from '../../src/upstream/describe-upstream.ts';
import { read, type Upstream, upstream } from '../../src/upstream/public.ts';
import { readUpstreamSettings } from '../../src/upstream/upstream-settings.ts';

function described(service: Upstream, environment = {}) {
  const reader = new SettingsReader({
    PAYMENTS_URL: 'http://127.0.0.1',
    POINTS_URL: 'http://127.0.0.1',
    ...environment,
  });
  const [settings] = readUpstreamSettings(reader, [service]);
  reader.assertValid();
  return describeUpstream(settings!);
}

test('the default timeouts are 3 s, 5 s, 1 s and 15 s', () => {
  expect(described(points).operations[0]!.timeout).toEqual({
    connectMs: 3_000,
    readMs: 5_000,
    queueMs: 1_000,
    totalMs: 15_000,
  });
});

test("a payment has 30 s, and an operator's value wins for reads and writes alike", () => {
  const readTimeouts = (environment = {}) =>
    Object.fromEntries(
      described(payments, environment).operations.map(({ name, timeout }) => [name, timeout.readMs]),
    );
  expect(readTimeouts()).toMatchObject({ charge: 30_000, cancel: 30_000 });
  expect(described(payments).warnings).toEqual([]);
  expect(new Set(Object.values(readTimeouts({ PAYMENTS_READ_TIMEOUT_MS: '200' })))).toEqual(new Set([200]));
});

test.each([0, Infinity])('a timeout of %d is refused', (ms) => {
  expect(() => upstream('api', { timeout: { read: ms }, operations: { get: read('GET /') } })).toThrow(
    'timeout.read',
  );
  expect(() => described(points, { POINTS_READ_TIMEOUT_MS: String(ms) })).toThrow('POINTS_READ_TIMEOUT_MS');
});
