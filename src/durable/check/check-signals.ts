import type { Queryable } from '../storage/sql.ts';
import type { Signal } from '../workflows/definitions/signal.ts';
import type { Findings } from './findings.ts';
import { idsInBatches } from './read-runs.ts';

/** Signals that have been received are read too, so that a page costs the same however many of them there are. */
const PAGE_SIZE = 5_000;

interface Row {
  readonly id: string;
  readonly name: string | null;
  readonly bytes: number;
  readonly isUndelivered: boolean;
}

/** Checks the signals that no run has received. One without a name can only be counted. */
export async function checkSignals(
  db: Queryable,
  signals: ReadonlyMap<string, Signal>,
  haveNames: boolean,
  problems: Findings,
): Promise<{ checked: number; unnamed: number }> {
  const counts = { checked: 0, unnamed: 0 };
  const report = (id: string, name: string, cause: 'missing' | 'schema', problem: string): void =>
    problems.add({ kind: 'signal', name, version: null, example: id }, { cause, problem });

  for (let after: string | undefined = '0'; after;) {
    const page: Row[] = await db.query(
      `select id::text, ${haveNames ? 'name' : 'null as name'}, octet_length(value) as bytes,
         not taken and value is not null as "isUndelivered"
       from breakwater.signal where id > $1::bigint order by signal.id limit ${PAGE_SIZE}`,
      [after],
    );
    const withSchema: Row[] = [];
    for (const row of page.filter(({ isUndelivered }) => isUndelivered)) {
      const { id, name } = row;
      counts[name === null ? 'unnamed' : 'checked'] += 1;
      if (name === null) continue;
      const signal = signals.get(name);
      if (!signal)
        report(id, name, 'missing', `The code has no signal '${name}', so no run would receive it.`);
      else if (signal.schema.exists) withSchema.push(row);
    }
    for (const ids of idsInBatches(withSchema)) {
      const stored = await db.query<{ id: string; name: string; value: string }>(
        'select id::text, name, value from breakwater.signal where id = any ($1::bigint[])',
        [ids],
      );
      for (const { id, name, value } of stored) {
        const problem = signals.get(name)!.schema.problemWithStored(value);
        if (problem) report(id, name, 'schema', problem);
      }
    }
    after = page[PAGE_SIZE - 1]?.id;
  }
  return counts;
}
