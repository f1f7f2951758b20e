import { stripVTControlCharacters } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { createRuntime } from '../../src/core/runtime.ts';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { describeError } from '../../src/observe/describe-error.ts';
import { logEvents } from '../../src/observe/logs/log-events.ts';
import { readLogSettings } from '../../src/observe/logs/log-settings.ts';
import { openLogger } from '../../src/observe/logs/logger.ts';
import { prettyLine } from '../../src/observe/logs/pretty-line.ts';
import { captureLogs, startTroubledApp, type TroubledApp } from '../admin/troubled-app.ts';
import { startQuickApp } from '../admin/quick-app.ts';
import { ManualClock } from '../resilience/manual-clock.ts';
import { signUp, tokenFor } from '../support/graphql-client.ts';
import { until } from '../support/until.ts';

const SECRET = 'hunter2';

describe('an unexpected error', () => {
  let app: TroubledApp;
  beforeAll(async () => void (app = await startTroubledApp({ LOG_LEVEL: 'debug' })));
  afterAll(() => app.stop());

  test.each([
    ['castToNumber', { code: '22P02' }],
    ['parseAsJson', { type: 'SyntaxError', stack: expect.stringContaining('troubles.ts') }],
  ])("in %s is found by the request's id, and holds no variable or token", async (field, err) => {
    const token = await tokenFor('member-1');
    const { errors } = await app.client(
      `query ($text: String!) { ${field}(text: $text) }`,
      { text: SECRET },
      { authorization: `Bearer ${token}` },
    );
    const { requestId } = errors![0].extensions;
    expect(app.logs.find((line) => line.requestId === requestId)).toMatchObject({
      level: 'error',
      path: [field],
      err,
    });
    expect(JSON.stringify(app.logs)).not.toMatch(new RegExp(`${SECRET}|${token}`));
  });

  test('is not what a taken key is, and its value stays out of the answer and the log', async () => {
    const { errors } = await app.client('query ($text: String!) { storeTwice(text: $text) }', {
      text: SECRET,
    });
    expect(errors![0].extensions.code).toBe('CONFLICT');
    expect(JSON.stringify([errors, app.logs])).not.toContain(SECRET);
  });
});

function thrownBy(work: () => unknown) {
  try {
    return work();
  } catch (error) {
    return error;
  }
}

test.each([
  thrownBy(() => BigInt(SECRET)),
  thrownBy(() => new URL(SECRET)),
  thrownBy(() => Buffer.alloc(SECRET as any)),
  Object.assign(new Error('Request failed'), {
    config: { headers: { authorization: SECRET } },
    body: SECRET,
  }),
  Object.assign(new Error(`No credit for ${SECRET}`), {
    severity: 'ERROR',
    code: '23514',
    routine: 'exec_stmt_raise',
  }),
  new Error('Outer', { cause: new AggregateError([new Error(`Bad value 'it's ${SECRET}' here`)]) }),
  new Error(`Value for Post.title is required\nentity: ${SECRET}\n    at ${SECRET}:1`),
  new Error(`Post not found ({ slug: ${SECRET} })`),
  new Error(`Bad value "${'x'.repeat(100)}${SECRET}${'x'.repeat(1_000_000)}"`),
  new Error(`Int cannot represent non-integer value: ${SECRET}`),
  new Error(`Refused Bearer ${SECRET}${SECRET} and eyJhbGci.${SECRET}.x`),
  new Error(`No answer from https://user:${SECRET}@example.com/${SECRET}?key=${SECRET}`),
  { password: SECRET },
])('error %# is described without its value', (error) => {
  expect(JSON.stringify(describeError(error))).not.toContain(SECRET);
});

test('a plain message is kept, and a cause that is its own cause ends', () => {
  const error = new Error("The ledger can't be read, and isn't there");
  error.cause = error;
  expect(describeError(error)).toMatchObject({ message: error.message, cause: { message: error.message } });
});

test('good requests log nothing, and an outage logs its state changes', async () => {
  const logTo = captureLogs();
  const app = await startQuickApp({ LOG_LEVEL: 'info', POINTS_BREAKER_OPEN_MS: '50' }, { logTo });
  try {
    logTo.lines.length = 0;
    const client = await signUp(app.gateway.url, 'member-1');
    app.sandbox!.inject('points', { kind: 'status', status: 500 });
    let openings = 0;
    app.runtime.events.on('upstream.breaker', ({ state }) => (openings += Number(state === 'open')));
    await until(async () => {
      await client('{ me { pointBalance } }');
      return openings >= 3;
    });
    expect(logTo.lines).toMatchObject([
      { level: 'warn', event: 'upstream.breaker', upstream: 'points', state: 'open' },
    ]);
  } finally {
    await app.stop();
  }
});

async function startLogging() {
  const clock = new ManualClock();
  const runtime = createRuntime({ clock });
  const logTo = captureLogs();
  logEvents(runtime, openLogger(runtime, { level: 'info', format: 'json' }, logTo));
  return { clock, events: runtime.events, lines: logTo.lines };
}

test.each(['upstream.stale', 'upstream.fallback'] as const)(
  '%s is logged, with its reason',
  async (event) => {
    const { events, lines } = await startLogging();
    const error = new Error('read timeout');
    for (let time = 0; time < 100; time += 1)
      events.emit(event, { upstream: 'points', operation: 'balance', ageMs: 1, error });
    expect(lines).toMatchObject(Array(5).fill({ level: 'warn', event, reason: 'read timeout' }));
  },
);

test('an outage of the database is logged once, however many pools notice it', async () => {
  const { events, lines } = await startLogging();
  for (const reachable of [false, false, true, true]) events.emit('database.reachable', { reachable });
  expect(lines).toMatchObject([{ reachable: false }, { reachable: true }]);
});

test('a failure that repeats is logged five times a minute, with a count of the rest', async () => {
  const { clock, events, lines } = await startLogging();
  const fail = (source: string) => events.emit('background.failed', { source, error: new Error('No') });
  for (let time = 0; time < 100; time += 1) fail('polling');
  fail('another');
  await clock.advance(60_000);
  fail('polling');
  expect(lines.slice(4)).toMatchObject([{ source: 'polling' }, { source: 'another' }, { skipped: 95 }]);
});

test('lines are JSON in production, and readable in development', () => {
  const read = (environment: Record<string, string>) => readLogSettings(new SettingsReader(environment));
  expect(read({ NODE_ENV: 'production', LOG_LEVEL: ' WARN ' })).toEqual({ level: 'warn', format: 'json' });
  expect(read({ NODE_ENV: 'development' })).toEqual({ level: 'info', format: 'pretty' });
});

test('a pretty line shows the fields and each cause, and passes on no control character', () => {
  const err = {
    type: 'Error',
    code: 'E1',
    stack: 'Error: outer\n    at f',
    cause: { type: 'Oops', message: 'inner' },
  };
  const line = { level: 'error', time: '2027-01-01T00:00:00Z', pid: 1, msg: 'It\nfailed', path: ['a'], err };
  expect(stripVTControlCharacters(prettyLine(JSON.stringify(line))).replace(/[\d:]{8}/, 'time')).toBe(
    '[time] ERROR: It failed {"path":["a"]}\n    [E1] Error: outer\n        at f\n    caused by Oops: inner\n',
  );
});
