import { describe, expect, it } from '@jest/globals';
import { fromEnv, saga, schedule, task, workflow } from 'breakwater';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { readDurableSettings } from '../../src/durable/durable-settings.ts';
import { nextRunAt } from '../../src/durable/schedules/timing.ts';
import { until } from '../support/until.ts';
import { type Engine, gate, useEngines } from './engine.ts';

const HOUR = 3_600_000;

describe('timing', () => {
  const history = { createdAt: 0, lastRun: { startedAt: 1_000, endedAt: 1_400 } };

  it('counts a fixed delay from the end, a fixed rate from the start, and the initial delay once', () => {
    const every = { intervalMs: 5_000, initialDelayMs: 70 };
    expect(nextRunAt({ kind: 'fixedDelay', ...every }, history)).toBe(6_400);
    expect(nextRunAt({ kind: 'fixedRate', ...every }, history)).toBe(6_000);
    expect(nextRunAt({ kind: 'fixedRate', ...every }, { createdAt: 5 })).toBe(75);
  });

  it('follows a time zone across a change of clocks, and skips the ticks that a run outlasted', () => {
    const daily = {
      kind: 'cron',
      cron: '0 9 * * *',
      timeZone: 'America/New_York',
      hashSeed: 'daily',
      initialDelayMs: 0,
    } as const;
    const lastRun = { startedAt: Date.parse('2026-03-04T14:00Z'), endedAt: Date.parse('2026-03-07T14:00Z') };
    expect(new Date(nextRunAt(daily, { createdAt: 0, lastRun })).toISOString()).toBe(
      '2026-03-08T13:00:00.000Z',
    );
  });

  it('reports every wrong definition at once', () => {
    const run = () => {};
    const reader = new SettingsReader({ PAUSE_MS: 'soon' });
    readDurableSettings(reader, [
      schedule('both', { cron: '* * * * *', fixedDelay: '1s', run } as any),
      schedule('fields', { cron: '* *', run }),
      schedule('range', { cron: '61 * * * *', run }),
      schedule('zone', { cron: '* * * * *', timeZone: 'Mars/Olympus', run }),
      schedule('zero', { fixedRate: 0, run }),
      schedule('variable', { fixedDelay: fromEnv('PAUSE_MS', '1h'), run }),
      ...[1, 2].map(() => task('twice', { retry: { attempts: 1 }, run })),
      saga('empty'),
    ]);
    for (const part of [
      "'both'",
      "'fields'",
      "'range'",
      'Mars/Olympus',
      "'zero'",
      'PAUSE_MS',
      "'twice'",
      "'empty'",
    ]) {
      expect(() => reader.assertValid()).toThrow(part);
    }
    expect(() => task('no spaces', { retry: { attempts: 1 }, run })).toThrow(/name must be/);
    expect(() => task('vague', { run } as any)).toThrow(/retry.attempts/);
  });
});

describe('running', () => {
  const suite = useEngines();
  const statusOf = async ({ durable }: Engine, name: string) =>
    (await durable.status()).schedules.find((status) => status.name === name)!;

  it('runs one at a time across replicas, outlives failures, and is not delayed by a slow schedule', async () => {
    const held = gate();
    let [running, most, runs] = [0, 0, 0];
    const often = schedule('often', {
      fixedRate: 1,
      async run({ db }) {
        most = Math.max(most, ++running);
        await db.query('select pg_sleep(0.005)');
        running -= 1;
        if (++runs % 2) throw new Error('Odd.');
      },
    });
    const slow = schedule('slow', { fixedDelay: 1, run: held.pass });
    for (let replica = 0; replica < 3; replica += 1) await suite.start([often, slow], { workers: true });
    await held.reached;
    const before = runs;
    await until(() => runs > before + 20);
    held.open();
    expect(most).toBe(1);
  });

  it('goes on after a killed run, which is aborted if it was only frozen', async () => {
    const signals: AbortSignal[] = [];
    const sweep = schedule('sweep', {
      fixedDelay: '1h',
      run: ({ signal }) =>
        signals.push(signal) === 1 && new Promise((end) => signal.addEventListener('abort', end)),
    });
    await suite.start([sweep], { workers: true });
    const engine = await suite.start([sweep], { workers: true });
    await until(async () => {
      await suite.sql(`update breakwater.run set leased_until = now() where takes = 1`);
      return signals.length === 2 && signals[0]!.aborted && (await statusOf(engine, 'sweep')).lastRun;
    });
    expect(
      await suite.sql(`select from breakwater.run where name = 'sweep' and lease is null and due_at > now()`),
    ).toHaveLength(1);
  });

  it('makes up for any number of missed ticks with one run, and runs now when told to', async () => {
    let runs = 0;
    const yearly = schedule('yearly', { cron: '0 0 1 1 *', run: () => (runs += 1) });
    const engine = await suite.start([yearly], { workers: true });
    const { nextRunAt: tick } = await until(async () => {
      const status = await statusOf(engine, 'yearly');
      return status.nextRunAt && status;
    });
    await suite.sql(`update breakwater.run set due_at = now() - interval '9 years' where name = 'yearly'`);
    await until(async () => runs === 1 && (await statusOf(engine, 'yearly')).nextRunAt === tick);

    expect(await engine.durable.operator.runScheduleNow('yearly')).toBe(true);
    expect(await engine.durable.operator.runScheduleNow('other')).toBe(false);
    await until(async () => runs === 2 && (await statusOf(engine, 'yearly')).nextRunAt === tick);
  });

  it('follows an interval that changes between starts, either way', async () => {
    const sweep = schedule('sweep', { fixedDelay: fromEnv('PAUSE_MS', '1h'), run: () => {} });
    for (const pauseMs of [2 * HOUR, HOUR, 3 * HOUR]) {
      const engine = await suite.start([sweep], {
        workers: true,
        environment: { PAUSE_MS: String(pauseMs) },
      });
      await until(async () => {
        const { lastRun, nextRunAt: next } = await statusOf(engine, 'sweep');
        return lastRun && Date.parse(next!) - Date.parse(lastRun.at) - lastRun.durationMs === pauseMs;
      });
      await engine.stop();
    }
    const engine = await suite.start([sweep], { environment: { PAUSE_MS: '1' } });
    const finished = engine.record('schedule.finished');
    engine.durable.start();
    expect(await until(() => finished[2])).toMatchObject({ schedule: 'sweep', outcome: 'done' });
  });

  it('cleans up what has finished long ago, and nothing that still matters', async () => {
    const child = workflow('child', async (run) => run.step('look', () => 1));
    const parent = workflow('parent', async (run, waits: boolean) => {
      await run.child('child', child, undefined);
      if (waits) await run.sleep('long', '365d');
    });
    const engine = await suite.start([parent, child]);
    for (const waits of [true, false]) await parent.start(engine.db, waits, { id: `waits ${waits}` });
    await engine.durable.testDriver.skipTime(31 * 24 * HOUR);
    await child.start(engine.db, undefined, { id: 'recent' });
    await suite.sql(`
      insert into breakwater.run (id, kind, name, version, tenant, input, facts, status, ready, created_at, expires_at)
      select gen_random_uuid(), 'request', 'key', 1, '', '', '{}', 'done', false, now(), now() + case n when 0 then interval '1 hour' else '0' end
      from generate_series(0, 2001) n`);
    for (let round = 0; round < 2; round += 1) await engine.durable.runSchedule('breakwater.clean-up');

    const left = await suite.sql(
      `select name || ' ' || status as run from breakwater.run where erased_at is null order by 1`,
    );
    expect(left.map(({ run }) => run)).toEqual(['child done', 'child done', 'key done', 'parent pending']);
    expect(
      await suite.sql('select from breakwater.entry where run not in (select id from breakwater.run)'),
    ).toEqual([]);
  });
});
