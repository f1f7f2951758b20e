import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Breaker, type BreakerPolicy, type CallHealth } from '../../src/resilience/breaker.ts';

// The open time is opossum's own timer, so here the injected clock is Jest's.
beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

function setUp(policy: Partial<BreakerPolicy> = {}) {
  const breaker = new Breaker(
    {
      failureRate: 0.5,
      windowMs: 10_000,
      lastCalls: 100,
      minimumCalls: 20,
      slow: undefined,
      openMs: 5_000,
      probes: 10,
      ...policy,
    },
    { now: () => Date.now(), after: () => () => {} },
    () => {},
  );
  const calls = (count: number, showing: CallHealth, durationMs = 1) => {
    for (let call = 0; call < count; call++) {
      const period = breaker.admit();
      if (period) breaker.record(period, showing, durationMs);
    }
    return breaker.state;
  };
  const halfOpen = () => {
    calls(20, 'failure');
    jest.advanceTimersByTime(5_000);
    expect(breaker.state).toBe('half-open');
  };
  return { breaker, calls, halfOpen };
}

test('needs a minimum of calls', () => {
  const { calls } = setUp();
  expect([calls(19, 'failure'), calls(1, 'failure')]).toEqual(['closed', 'open']);
});

test('opens above half, not at it, and neither 4xx nor cancelled calls dilute that', () => {
  const { calls } = setUp();
  calls(20, 'success');
  calls(500, 'alive');
  calls(500, 'ignored');
  expect([calls(20, 'failure'), calls(1, 'failure')]).toEqual(['closed', 'open']);
});

test('opens under light traffic, by the last calls', () => {
  const { breaker, calls } = setUp();
  for (let call = 0; call < 20; call++) {
    jest.advanceTimersByTime(60_000);
    calls(1, 'failure');
  }
  expect(breaker.state).toBe('open');
});

test('opens by the time window before old successes have left the last calls', () => {
  const { calls } = setUp();
  calls(100, 'success');
  jest.advanceTimersByTime(11_000);
  expect(calls(20, 'failure')).toBe('open');
});

test('opens for slow calls only where asked to', () => {
  expect(setUp().calls(50, 'success', 4_900)).toBe('closed');
  expect(setUp({ slow: { afterMs: 100, rate: 0.5 } }).calls(20, 'success', 101)).toBe('open');
});

test('its own refusals do not delay the next opening', () => {
  const { breaker, calls } = setUp();
  calls(520, 'failure');
  jest.advanceTimersByTime(2_000);
  expect(breaker.retryAfterMs).toBe(3_000);
  jest.advanceTimersByTime(3_000);
  expect([calls(5, 'success'), calls(19, 'failure'), calls(1, 'failure')]).toEqual([
    'closed',
    'closed',
    'open',
  ]);
});

test('admits ten probes, and opens again when most fail', () => {
  const { breaker, halfOpen } = setUp();
  halfOpen();
  const probes = Array.from({ length: 30 }, () => breaker.admit()).filter((period) => period !== undefined);
  expect(probes).toHaveLength(10);
  for (const probe of probes) breaker.record(probe, 'failure', 1);
  expect(breaker.state).toBe('open');
  jest.advanceTimersByTime(5_000);
  expect(breaker.state).toBe('half-open');
});

test('a late answer from before it opened changes nothing', () => {
  const { breaker, halfOpen } = setUp({ probes: 1 });
  const early = breaker.admit()!;
  halfOpen();
  breaker.record(early, 'success', 1);
  expect(breaker.state).toBe('half-open');
});

test('neither a hung, a cancelled nor a 4xx probe leaves it stuck', () => {
  const { breaker, calls, halfOpen } = setUp();
  halfOpen();
  breaker.admit();
  expect([calls(50, 'ignored'), calls(5, 'alive')]).toEqual(['half-open', 'closed']);
});

test('stays as an operator forced it', () => {
  const { breaker, calls } = setUp();
  breaker.force('closed');
  expect(calls(100, 'failure')).toBe('closed');
  breaker.force('open');
  jest.advanceTimersByTime(60_000);
  expect(breaker.admit()).toBeUndefined();
  breaker.force('automatic');
  expect([breaker.state, calls(20, 'failure')]).toEqual(['closed', 'open']);
});
