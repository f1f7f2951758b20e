import { CronExpressionParser } from 'cron-parser';

export interface CronSettings {
  readonly cron: string;
  readonly timeZone: string;
  /** Fixes what `H` stands for, so that every replica and every run agree. */
  readonly hashSeed: string;
}

const MINUTE = 60_000;
const DAY = 86_400_000;

/**
 * Returns the first tick after a moment. The parser gets some daylight saving changes wrong, so it is given only
 * wall-clock times, written as if they were UTC. This function then finds the moments at which the zone's clocks show
 * those times.
 */
export function nextTick({ cron, timeZone, hashSeed }: CronSettings, after: number): number {
  // A hashed day of the month must be one that every month has.
  const expression = cron.replace(/(?<=\s)H(?=(\s+\S+){2}$)/, 'H(1-28)');
  const ticks = CronExpressionParser.parse(expression, { tz: 'UTC', hashSeed });
  const isHourly = ticks.fields.hour.values.length === 24;
  const offsetAt = offsetsOf(timeZone);
  const offsetsAround = (time: number): number[] => [
    ...new Set([offsetAt(time - DAY), offsetAt(time + DAY)]),
  ];

  const moments: number[] = [];
  // Near a change of clocks, the next tick may belong to the offset before it or to the offset after it.
  for (const offset of offsetsAround(after)) {
    for (let from = after + offset; ;) {
      ticks.reset(new Date(from));
      const wall = ticks.next().getTime();
      const candidates = offsetsAround(wall).map((each) => wall - each);
      const shown = candidates.filter((moment) => moment + offsetAt(moment) === wall);
      // A time that the change skips fires by the old offset. A time that occurs twice fires once, unless the
      // schedule fires every hour.
      moments.push(...(shown.length === 0 ? candidates.slice(0, 1) : shown.slice(0, isHourly ? 2 : 1)));
      if (shown.length > 0) break;
      // A tick just after the skipped hour may come before this one, so the search goes on.
      from = wall - (wall % MINUTE) + MINUTE - 1;
    }
  }
  return Math.min(...moments.filter((moment) => moment > after));
}

/** How far a zone's clocks are ahead of UTC at a moment. Throws for an unknown zone. */
function offsetsOf(timeZone: string): (moment: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (moment) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(moment)) ?? [];
    return (sign === '-' ? -MINUTE : MINUTE) * (Number(hours) * 60 + Number(minutes));
  };
}
