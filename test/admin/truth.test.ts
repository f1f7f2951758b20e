import { describe, expect, test } from '@jest/globals';
import { TrafficHistory } from '../../src/admin/status/traffic-history.ts';
import { UnknownWrites } from '../../src/admin/status/unknown-writes.ts';
import { moneyTile, reconciled, upstreamsTile } from '../../src/admin/status/tiles.ts';
import { healthOf } from '../../src/admin/status/upstream-health.ts';
import { Events } from '../../src/core/events/events.ts';
import { InDoubtCounter } from '../../src/durable/inspection/in-doubt-counter.ts';
import { displayValue } from '../../src/durable/inspection/display-value.ts';

const REFUSED = 'no connection (ECONNREFUSED)';

/** An upstream whose calls and time a test makes up. */
function watched(...names: string[]) {
  let now = 1_000_000;
  const events = new Events();
  const history = new TrafficHistory({ events, clock: { now: () => now, after: () => () => {} } });
  const providers = names.map((name) => ({
    name,
    breaker: { state: 'closed', mode: 'automatic' },
    bulkhead: { limit: 30, waiting: 0 },
  })) as any[];
  const at = (provider: string) => ({ upstream: 'pay', operation: 'charge', provider });
  const attempts = (provider: string, count: number, more: object) => {
    for (let n = 0; n < count; n += 1)
      events.emit('upstream.attempt', {
        ...at(provider),
        outcome: 'done',
        durationMs: 5,
        status: 200,
        problem: undefined,
        ...more,
      });
    now += 10;
  };
  const health = () => healthOf({ name: 'pay', providers }, (name) => history.recordOf('pay', name), now);
  return {
    health,
    tile: () => upstreamsTile([health()]),
    pass: (ms: number) => (now += ms),
    answers: (provider: string, count = 1, durationMs = 5) => attempts(provider, count, { durationMs }),
    fails: (provider: string, count = 1) =>
      attempts(provider, count, { outcome: 'notSent', problem: REFUSED }),
    hangs: (provider: string, durationMs = 3_000) =>
      attempts(provider, 1, { outcome: 'cancelled', durationMs }),
    rejectWaiter: () => events.emit('upstream.crowded', { upstream: 'pay', operation: 'charge' }),
    rejects: (provider: string, by: 'breaker' | 'bulkhead') =>
      events.emit('upstream.rejected', { ...at(provider), by }),
    breaker: (provider: string, state: any, mode: any = 'automatic') => {
      providers.find(({ name }) => name === provider).breaker = { state, mode };
      events.emit('upstream.breaker', { upstream: 'pay', provider, state, mode });
    },
  };
}

describe('upstreams', () => {
  test('go from down through recovering to healthy, though the idle backup stays half-open', () => {
    const { tile, health, fails, answers, breaker, rejects, pass } = watched('main', 'spare');
    for (const provider of ['main', 'spare']) {
      fails(provider, 20);
      breaker(provider, 'open');
    }
    expect(tile()).toMatchObject({ tone: 'bad', headline: 'pay is down', cause: { problem: REFUSED } });
    pass(15_000);
    for (const provider of ['main', 'spare']) breaker(provider, 'half-open');
    expect(tile().headline).toBe('pay is perhaps recovering');
    answers('main');
    rejects('main', 'breaker');
    expect(tile().headline).toBe('pay is recovering');
    breaker('main', 'closed');
    expect(tile().headline).toBe('pay is recovering');
    pass(7_000);
    expect(tile()).toMatchObject({ tone: 'good', headline: 'All healthy' });
    expect(health().providers).toMatchObject([{ failureRate: 0, cause: null }, { label: 'on standby' }]);

    fails('spare');
    breaker('spare', 'open');
    expect(tile().headline).toBe('pay is short of a backup');
  });

  test.each([1, 3])('stay failing between rare calls of %d attempts, until they answer', (attempts) => {
    const { tile, fails, answers, pass } = watched('main');
    answers('main', 100);
    for (const pause of [8_000, 8_000, 3_600_000]) {
      pass(8_000);
      fails('main', attempts);
      pass(pause);
      expect(tile().headline).toBe('pay is failing');
    }
    answers('main');
    pass(7_000);
    expect(tile().headline).toBe('All healthy');
  });

  test('are failing while one call in four does, and not for one in a hundred', () => {
    for (const [every, label] of [
      [4, 'failing'],
      [100, 'healthy'],
    ] as const) {
      const { health, fails, answers } = watched('main');
      const seen = new Set<string>();
      for (let n = 1; n <= 400; n += 1) {
        (n % every ? answers : fails)('main');
        if (n > 100) seen.add(health().label);
      }
      expect([...seen]).toEqual([label]);
    }
  });

  test('are slow while they hang, though every caller leaves before the timeout', () => {
    const { tile, hangs } = watched('main');
    hangs('main');
    expect(tile()).toMatchObject({
      headline: 'pay is slow',
      cause: { problem: 'no answer had come after 3 s' },
    });
  });

  test('are slow while hedges outrun every attempt, and a loser is no failure', () => {
    const { tile, health, hangs, answers, pass } = watched('main', 'spare');
    const races = (loser: string, winner: string) => {
      for (let n = 0; n < 4; n += 1) {
        pass(1_000);
        answers(winner);
        hangs(loser, 20);
      }
    };
    races('spare', 'main');
    expect(tile().headline).toBe('All healthy');
    races('main', 'spare');
    expect(tile()).toMatchObject({
      headline: 'pay is slow',
      cause: { problem: 'its last 4 attempts were cancelled before it answered' },
    });
    expect(health().providers).toMatchObject([{ failureRate: 0 }, { failureRate: 0 }]);
    answers('main');
    expect(tile().headline).toBe('All healthy');
  });

  test('are at their limit when the waiter limit rejects calls before any attempt has ended', () => {
    const { tile, rejectWaiter, pass } = watched('main');
    rejectWaiter();
    expect(tile()).toMatchObject({
      headline: 'pay is at its limit',
      cause: { problem: 'too many calls were waiting for it' },
    });
    pass(6_000);
    expect(tile().headline).toBe('All healthy');
  });

  test('show a forced breaker together with the failures', () => {
    const { tile, health, answers, fails, breaker, pass } = watched('main');
    answers('main', 100);
    pass(6_000);
    breaker('main', 'closed', 'closed');
    expect(tile()).toMatchObject({ tone: 'warn', headline: 'pay is forced closed' });
    fails('main', 5);
    expect(tile()).toMatchObject({ tone: 'bad', headline: 'pay is failing, and forced closed' });
    expect(health().providers[0]!.failureRate).toBe(1);
    breaker('main', 'open', 'open');
    expect(tile()).toMatchObject({ headline: 'pay is cut off', cause: null });
  });

  test("give this trouble's cause and time, and not an earlier one's", () => {
    const { tile, health, fails, answers, rejects, breaker, pass } = watched('main');
    fails('main', 5);
    answers('main', 5);
    const at = new Date(pass(1_000)).toISOString();
    answers('main', 1, 4_000);
    const cause = { problem: 'an answer took 4 s', at };
    expect(tile()).toMatchObject({ headline: 'pay is slow', cause });
    const mending = { ...health(), name: 'mail', label: 'recovering' };
    expect(upstreamsTile([mending, health()]).headline).toBe('pay is slow');
    rejects('main', 'bulkhead');
    expect(tile()).toMatchObject({ headline: 'pay is at its limit', cause });
    breaker('main', 'open');
    expect(tile()).toMatchObject({ headline: 'pay is down', cause });
  });
});

describe('money', () => {
  const calm: any = {
    sagaTotals: [],
    queues: [],
    schedules: [],
    openFindings: 0,
    writesInDoubt: 0,
    stranded: [],
  };
  const totals = {
    name: 'rent',
    version: 2,
    pending: 80,
    waiting: 80,
    parked: 0,
    resting: 0,
    oldestMs: 9_000,
  };
  const tile = (more: object) => moneyTile({ ...calm, ...more });

  test('runs that are merely at work do not wait, and doubt is told beside worse things', () => {
    expect(tile({ sagaTotals: [{ ...totals, waiting: 0 }] }).headline).toBe('Nothing in doubt');
    expect(tile({ sagaTotals: [totals] }).headline).toBe('80 runs waiting');
    expect(tile({ sagaTotals: [totals], writesInDoubt: 7 }).headline).toBe('7 writes in doubt');
    expect(tile({ openFindings: 1, writesInDoubt: 7 }).detail).toMatch(/1 open finding.*7 writes/);
    expect(moneyTile(undefined).headline).toBe('Not known');
  });

  test("a large backlog's writes in doubt are counted less often", async () => {
    let [now, count] = [0, 0];
    const doubts = new InDoubtCounter({ now: () => now });
    const read = (unsettled: number) =>
      doubts.read({ query: async () => [{ count: (count += 1) }] } as any, unsettled);
    expect([await read(500), await read(500), await read(100_000)]).toEqual([1, 2, 2]);
    now += 5_000;
    expect([await read(100_000), await read(100_000), await read(0)]).toEqual([3, 3, 4]);
  });

  test("requests' unknown writes are all counted, for an hour", () => {
    const doubts = new UnknownWrites();
    const write = { upstream: 'pay', operation: 'charge', provider: 'main', requestId: 'r' };
    for (let at = 0; at < 90_000; at += 1_000) doubts.add({ ...write, at });
    const read = (minutes: number) => doubts.read(minutes * 60_000, String);
    expect([read(59), read(60), read(61)]).toMatchObject([
      { count: 90, latest: { length: 20 } },
      { count: 30 },
      { count: 0, latest: [] },
    ]);
  });

  test('runs without code are not said to go on', () => {
    const stranded = [{ kind: 'workflow', name: 'rent', version: 2, count: 80, problem: null }];
    expect(tile({ sagaTotals: [totals], stranded })).toMatchObject({
      tone: 'bad',
      detail: "No replica has version 2 of rent, so 80 runs can't go on until one does.",
    });
  });

  test('a reconciliation vouches only for itself, and only once it has succeeded', () => {
    const lastRuns = { charges: { problem: 'Down.' }, points: { problem: null }, gifts: null };
    const schedules = Object.entries(lastRuns).map(([name, lastRun]) => ({
      name,
      lastRun,
      reconciles: 'pay',
    }));
    expect(tile({ schedules })).toMatchObject({
      tone: 'warn',
      detail: expect.stringMatching(/^charges could not be checked/),
    });
    expect(reconciled({ ...calm, schedules }).says).toMatch(
      /^charges could not be checked.* gifts still to be .* points left no/,
    );
  });
});

describe('a value that an operator sees', () => {
  test('hides what looks like a secret, and keeps the rest', () => {
    const secrets = {
      password: 'a',
      accessToken: 'b',
      'X-Api-Key': 'c',
      card_number: 4,
      CVC: 5,
      clientSecret: { a: 1 },
    };
    const plain = { key: 'k', shipping: 'fast', passenger: 'p', company: 'c', hasToken: true };
    expect(displayValue({ deep: [secrets], ...plain }, 1_000)).toEqual({
      deep: [Object.fromEntries(Object.keys(secrets).map((name) => [name, '[hidden]']))],
      ...plain,
    });
    expect(
      displayValue(
        [
          'postgres://me:pw@db/x',
          'https://a.example/?id=1&token=abc',
          'a eyJhb.cd.ef',
          new Map([['pin', 1]]),
        ],
        1_000,
      ),
    ).toEqual([
      'postgres://me:[hidden]@db/x',
      'https://a.example/?id=1&token=[hidden]',
      'a [hidden]',
      { pin: '[hidden]' },
    ]);
  });

  test('is JSON, and small however large or circular the value', () => {
    const circle: any = { rows: Array(10_000).fill('x'.repeat(5_000)) };
    circle.self = circle;
    expect(JSON.stringify(displayValue(circle, 5_000)).length).toBeLessThan(6_000);
    expect(displayValue([2n ** 64n, new Date(0), Buffer.alloc(3), new Set([1]), NaN], 1_000)).toEqual([
      '18446744073709551616',
      '1970-01-01T00:00:00.000Z',
      '[3 bytes]',
      [1],
      'NaN',
    ]);
  });
});
