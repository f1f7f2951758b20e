import type { Runtime } from '../../../core/runtime.ts';
import { UsageError } from '../../../core/usage-error.ts';
import { Batcher } from '../../../database/batcher.ts';
import { isolateFailures, type Waiter } from '../../../database/isolate-failures.ts';
import { allWaiters, type Limiter } from '../../../resilience/limiter.ts';
import type { Run } from '../../runs/run.ts';
import type { Queryable } from '../../storage/sql.ts';

export interface WorkflowFacts {
  /** The run has passed its point of no return. */
  readonly irreversible?: boolean | undefined;
  /** The retention from which an ended run's expiry was computed. Undefined is the default. */
  readonly retentionMs?: number | undefined;
}

/** The columns of a workflow's run that `start`, `get`, `cancel` and a parent need. */
export type FoundRun = Pick<
  Run<WorkflowFacts>,
  'id' | 'name' | 'version' | 'reference' | 'tenant' | 'status' | 'result' | 'cancelled' | 'facts'
> & {
  readonly held: boolean;
};

interface Lookup extends Waiter {
  readonly by: 'id' | 'reference';
  readonly value: string;
  resolve(found: FoundRun[]): void;
}

/** Finds workflows' runs. Look-ups that wait together share one query. */
export class RunFinder {
  readonly #batcher: Batcher<Queryable, Lookup>;
  readonly #waiters: Limiter;

  constructor(runtime: Runtime) {
    this.#waiters = allWaiters(runtime).child();
    this.#batcher = new Batcher({
      clock: runtime.clock,
      maxSize: 1000,
      run: (lookUps, db) => isolateFailures(lookUps, (some) => findAll(db, some)),
    });
  }

  async byId(db: Queryable, id: string): Promise<FoundRun | undefined> {
    return (await this.#find(db, 'id', id))[0];
  }

  /**
   * A tenant sees only its own runs. With `orAnyTenant`, a caller without a tenant sees all runs, as it sees all
   * rows.
   */
  async byReference(
    db: Queryable,
    workflow: string,
    tenant: string,
    id: string,
    orAnyTenant: boolean,
  ): Promise<FoundRun | undefined> {
    const named = (await this.#find(db, 'reference', id)).filter(({ name }) => name === workflow);
    const own = named.find((run) => run.tenant === tenant);
    if (own || tenant !== '' || !orAnyTenant) return own;
    if (named.length < 2) return named[0];
    throw new UsageError(
      `Several tenants have a run of '${workflow}' with this id. Ask with the tenant's db.`,
    );
  }

  #find(db: Queryable, by: Lookup['by'], value: string): Promise<FoundRun[]> {
    return new Promise((resolve, reject) =>
      this.#batcher.add(db, { by, value, resolve, reject }, { waiters: this.#waiters }),
    );
  }
}

async function findAll(db: Queryable, waiting: readonly Lookup[]): Promise<void> {
  const valuesBy = (by: Lookup['by']): string[] =>
    waiting.filter((each) => each.by === by).map(({ value }) => value);
  const columns = `id, name, version, reference, tenant, status, result, cancelled, facts,
    lease is not null and leased_until > now() as held`;
  const rows = await db.query<FoundRun & { by: string }>(
    `select 'id' as by, ${columns} from breakwater.run where id = any ($1::uuid[])
     union all select 'reference', ${columns} from breakwater.run where reference = any ($2::text[])`,
    [valuesBy('id'), valuesBy('reference')],
  );
  const found = Map.groupBy(rows, (row) => `${row.by} ${row[row.by as Lookup['by']]}`);
  for (const each of waiting) each.resolve(found.get(`${each.by} ${each.value}`) ?? []);
}
