/** Matches runs that are being worked on or have a problem. It is written so that their partial index applies. */
export const IS_UNSETTLED = `run.awake_at is not null and (run.status = 'pending' or run.parked)`;

export const IS_DEAD = `run.kind = 'task' and run.parked and run.awake_at is not null`;

export const IS_RESTING = `awake_at is null and kind = 'workflow'`;
const restingAfter = (queue: string): string =>
  `select queue as name from breakwater.run where ${IS_RESTING} and queue > ${queue} order by queue limit 1`;
/** SQL for the queues that have resting workflows. It skips through the index, so it doesn't read every such run. */
export const RESTING_QUEUES = `with recursive known as (
    (${restingAfter(`''`)}) union all select next.* from known, lateral (${restingAfter('known.name')}) as next)
  select * from known`;

export const IS_RUNNING = `(run.lease is not null and run.leased_until > now())`;

/** Matches a write's first sending: the run's replica is alive, and has recorded nothing about the write since. */
const IS_IN_FLIGHT = `${IS_RUNNING} and run.interruptions = 0 and entry.due_at is null
  and not entry.facts ?| array['position', 'failing'] and entry.updated_at < entry.sent_at + interval '50 ms'`;

/** Matches an `entry` of a `run` if nobody knows whether its write has happened. */
export const IS_IN_DOUBT = `(entry.facts ? 'intent' and entry.status = 'started'
  and not entry.facts ? 'verdict' and not entry.facts @> '{"unconfirmed": false}' and (${IS_IN_FLIGHT}) is not true)`;

/** A run that was never taken has no journal. Checking this first saves a look-up for each task of a backlog. */
export const MAY_HAVE_JOURNAL = 'run.takes > 0';

export const HAS_DOUBT = `${MAY_HAVE_JOURNAL}
  and exists (select from breakwater.entry where entry.run = run.id and ${IS_IN_DOUBT} offset 0)`;

/** Matches an `entry` that is a point of no return, and has been passed. */
export const IS_PAST_NO_RETURN = `entry.status = 'done' and entry.facts ? 'pointOfNoReturn'`;

export function isoOf(time: string, fraction: 'MS' | 'US' = 'MS'): string {
  return `to_char(${time} at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.${fraction}"Z"')`;
}

/** SQL that selects a stored value, or only its size if it is too large to fetch. */
export function storedUpTo(column: string, bytes: number): string {
  return `case when octet_length(${column}) <= ${bytes} then to_jsonb(${column}) else to_jsonb(octet_length(${column})) end`;
}

/** Numbers the parameters of a statement that is put together from parts. */
export class SqlParameters {
  readonly values: unknown[] = [];

  add(value: unknown, type = 'text'): string {
    return `$${this.values.push(value)}::${type}`;
  }
}
