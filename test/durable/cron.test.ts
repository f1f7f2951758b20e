import { expect, test } from '@jest/globals';
import { schedule } from 'breakwater';
import fc from 'fast-check';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { nextRunAt, readTiming } from '../../src/durable/schedules/timing.ts';
import { propertyOptions } from '../support/property.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** The starts of the runs within a span, each of which takes `takesMs`. */
function runs(cron: string, timeZone: string, from: number, spanMs: number, takesMs = 0, name = 'job') {
  const timing = readTiming(new SettingsReader({}), schedule(name, { cron, timeZone, run() {} }));
  const starts: number[] = [];
  for (let at = nextRunAt(timing, { createdAt: from }); at < from + spanMs;) {
    starts.push(at);
    at = nextRunAt(timing, { createdAt: from, lastRun: { startedAt: at, endedAt: at + takesMs } });
  }
  return starts;
}

test.each([
  ['30 1 * * *', 'America/New_York', '2026-11-01T00:00Z', 35, ['05:30']],
  ['15,45 1 * * *', 'America/New_York', '2026-11-01T00:00Z', 20, ['05:15', '05:45']],
  ['30 2 * * *', 'America/New_York', '2026-03-08T00:00Z', 0, ['07:30']],
  ['15 2 * * *', 'Australia/Lord_Howe', '2026-10-03T00:00Z', 0, ['15:45']],
  ['15,40 2 * * *', 'Australia/Lord_Howe', '2026-10-03T00:00Z', 0, ['15:40', '15:45']],
  ['@daily', 'America/Santiago', '2026-09-06T00:00Z', 0, ['04:00']],
  ['0 2 * * *', 'Antarctica/Troll', '2026-10-24T12:00Z', 90, ['00:00']],
  ['0 12 * * *', 'Pacific/Apia', '2011-12-30T00:00Z', 0, ['22:00']],
])('%s in %s, in the day from %s', (cron, zone, from, minutes, times) => {
  const starts = runs(cron, zone, Date.parse(from), DAY, minutes * MINUTE);
  expect(starts.map((at) => new Date(at).toISOString().slice(11, 16))).toEqual(times);
});

test('H is the same in every run, differs between schedules, and misses no month', () => {
  const from = Date.parse('2027-01-01T00:00Z');
  const minutes = (name: string) =>
    runs('H 3 * * *', 'UTC', from, 30 * DAY, 0, name).map((at) => (at % HOUR) / MINUTE);
  const [first] = minutes('a');
  expect(minutes('a')).toEqual(Array(30).fill(first));
  expect(minutes('b')[0]).not.toBe(first);
  for (let name = 0; name < 30; name++)
    expect(runs('H H H * *', 'UTC', from, 90 * DAY, 0, `job${name}`)).toHaveLength(3);
});

/** Every zone, at a day in each of its changes of clocks in 2026, or at New Year if it has none. */
const changes = Intl.supportedValuesOf('timeZone').flatMap((zone) => {
  const format = new Intl.DateTimeFormat('sv', { timeZone: zone, dateStyle: 'short', timeStyle: 'medium' });
  const wall = (at: number) => Date.parse(`${format.format(at).replace(' ', 'T')}Z`);
  const offset = (at: number) => wall(at) - at;
  const weeks = Array.from({ length: 52 }, (_, week) => Date.parse('2026-01-01T00:00Z') + week * 7 * DAY);
  const moments = weeks
    .filter((at) => offset(at) !== offset(at + 7 * DAY))
    .map((week) => {
      let at = week;
      for (const step of [DAY, HOUR, 15 * MINUTE]) while (offset(at + step) === offset(week)) at += step;
      return at + 15 * MINUTE;
    });
  return (moments.length > 0 ? moments : [weeks[0]!]).map((at) => ({
    zone,
    at,
    wall,
    shift: offset(at) - offset(at - HOUR),
  }));
});

test('a daily line runs once a day, at its time, in every zone and at every change of clocks', () => {
  const cases = fc.sample(
    fc.tuple(fc.integer({ min: -130, max: 130 }), fc.nat(150)),
    propertyOptions({ seed: 11, numRuns: changes.length * 2 }),
  );
  for (const [index, [minutesFromChange, takesMinutes]] of cases.entries()) {
    const { zone, at, wall, shift } = changes[index % changes.length]!;
    const time = wall(at) + minutesFromChange * MINUTE;
    const cron = `${new Date(time).getUTCMinutes()} ${new Date(time).getUTCHours()} * * *`;
    const isSkipped = minutesFromChange < 0 && -minutesFromChange * MINUTE <= shift;
    expect([zone, cron, runs(cron, zone, at - 36 * HOUR, 3 * DAY, takesMinutes * MINUTE).map(wall)]).toEqual([
      zone,
      cron,
      [time - DAY, isSkipped ? time + shift : time, time + DAY],
    ]);
  }
});

test('a line for every hour keeps its pace through every kind of change', () => {
  const kinds = new Map(changes.map((change) => [`${change.shift} ${change.wall(change.at) % DAY}`, change]));
  for (const { zone, at } of kinds.values()) {
    const starts = runs('*/15 * * * *', zone, at - 3 * HOUR, 6 * HOUR);
    expect([zone, starts]).toEqual([zone, Array.from({ length: 23 }, (_, n) => at + (n - 11) * 15 * MINUTE)]);
    expect(runs('* * * * * *', zone, at - 2_000, 4_000)).toEqual([at - 1_000, at, at + 1_000]);
  }
});
