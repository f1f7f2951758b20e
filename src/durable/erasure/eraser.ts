import { badInput, BreakwaterError } from '../../core/breakwater-error.ts';
import { refuseInsideTransaction } from '../../core/network-guard.ts';
import { scopeOf } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Db } from '../../database/db.ts';
import { journalIn } from '../effects/scope-journal.ts';
import type { EngineContext } from '../engine-context.ts';
import { findRuns } from '../inspection/find-runs.ts';
import { Inspector } from '../inspection/inspector.ts';
import { keysOfTenant } from '../inspection/tenants.ts';
import { audited } from '../operator/audited.ts';
import { eraseFindingsOfTenant } from '../reconciliation/erase-findings.ts';
import { keyOfTenant, lensOf, tenancyOf } from '../runs/tenancy.ts';
import { type ErasedRuns, eraseRuns, type LeftRun } from './erase-runs.ts';
import type { ErasedTenant, TenantEraser } from './erase-tenant.ts';
import { findLeftovers, type ErasedRun, MAX_LISTED } from './leftovers.ts';
import { IS_AWAITED_SIGNAL, IS_STORED } from './tombstone.ts';

const RUNS_PER_COMMIT = 200;
const SIGNALS_PER_STATEMENT = 2_000;

// A signal that nobody has received may be meant for one of the tenant's unfinished runs, and then has to stay.
const DELETE_SIGNALS = `with found as (
    select id from breakwater.signal where id > $2::bigint and tenant = $1 order by id limit ${SIGNALS_PER_STATEMENT}),
  deleted as (
    delete from breakwater.signal where id = any (array(select id from found)) and not ${IS_AWAITED_SIGNAL}
      and (taken or not exists (select from breakwater.run
        where tenant = $1 and tenant <> '' and ${IS_STORED} and kind = 'workflow' and status = 'pending')))
  select max(id)::text as last from found`;

type Batch = ErasedRuns & { readonly next: string | null };

interface Tenant {
  /** The hash under which its runs are stored. */
  readonly key: string;
  /** Undefined for a tenant that is known only by its filters and settings, which the audit trail must not hold. */
  readonly name: string | undefined;
}

/** Erases runs and tenants, for operators and for the application's code. Each commit has its entry in the audit trail. */
export class Eraser implements TenantEraser {
  readonly #engine: EngineContext;
  readonly #signalNames: readonly string[];

  constructor(engine: EngineContext, signalNames: readonly string[]) {
    this.#engine = engine;
    this.#signalNames = signalNames;
  }

  /** Erases the run with this UUID, with its family. Returns null if there is none. */
  async eraseRun(id: string): Promise<ErasedRun | null> {
    let answer: ErasedRun;
    const exists = await audited(this.#db, { action: 'erase', run: id }, async (tx) => {
      const outcome = await eraseRuns(tx, [id], this.#signalNames);
      if (outcome.left[0])
        throw new BreakwaterError('RUN_IN_USE', `Nothing was erased. ${outcome.left[0].reason}`);
      answer = { erased: outcome.erased, ...(await findLeftovers(tx, outcome.members)) };
      return true;
    });
    return exists ? answer! : null;
  }

  /** Erases the run with this UUID or chosen id, whatever its workflow and tenant. Returns null if there is none. */
  async eraseNamed(id: string): Promise<ErasedRun | null> {
    this.#checkPlace('erase()');
    const [run, another] = await new Inspector(this.#db).named(id);
    if (another)
      throw new UsageError(
        "Several runs have this id, so nothing was erased. Use the workflow's own erase(), with the tenant's db.",
      );
    return run ? this.eraseRun(run.id) : null;
  }

  /** Erases some runs of the tenant that an operator has named. Call it again with `next` until that is null. */
  async eraseBatchOf(given: string, after?: string): Promise<Batch> {
    // The cursor holds the tenant's key, because a tenant without a name is found by runs that may be erased by now.
    const [known, cursor] = after?.split(' ') ?? [];
    const [key = keyOfTenant(given), another] = known ? [known] : await keysOfTenant(this.#db, given, true);
    if (another)
      throw badInput('tenant', `may mean several tenants. Give the key of one, such as ${key} or ${another}`);
    const batch = await this.#eraseBatch(
      { key, name: key === keyOfTenant(given) ? given : undefined },
      cursor,
    );
    return { ...batch, next: batch.next && `${key} ${batch.next}` };
  }

  async #eraseBatch({ key, name }: Tenant, after?: string): Promise<Batch> {
    const db = this.#db;
    const { runs, next } = await findRuns(
      db,
      { tenant: key },
      { after, limit: RUNS_PER_COMMIT, oldestFirst: true },
    );
    const roots = runs.filter(({ tenant }) => tenant?.key === key).map(({ id }) => id);
    let outcome: ErasedRuns;
    await audited(db, { action: 'erase', details: { tenant: name ?? key } }, async (tx) => {
      outcome = await eraseRuns(tx, roots, this.#signalNames);
      if (next === null) await eraseFindingsOfTenant(tx, key);
      return outcome.erased > 0 || next === null;
    });
    for (let last = next === null ? '0' : null; last !== null;)
      [{ last }] = (await db.query(DELETE_SIGNALS, [key, last])) as [{ last: string | null }];
    return { erased: outcome!.erased, left: outcome!.left, next };
  }

  async eraseTenant(db: Db): Promise<ErasedTenant> {
    this.#checkPlace('eraseTenant()');
    const tenant = { key: tenancyOf(db).tenant, name: lensOf(db).tenant };
    if (tenant.key === '')
      throw new UsageError(
        "eraseTenant() needs a tenant's db, such as db.with({ tenant: 'acme' }). Nothing was erased.",
      );
    const total = { erased: 0, leftCount: 0, left: [] as LeftRun[] };
    for (let after: string | undefined; ;) {
      const { erased, left, next } = await this.#eraseBatch(tenant, after);
      total.erased += erased;
      total.leftCount += left.length;
      total.left.push(...left.slice(0, MAX_LISTED - total.left.length));
      if (next === null) return total;
      after = next;
    }
  }

  #checkPlace(action: string): void {
    const scope = scopeOf(this.#engine.runtime);
    refuseInsideTransaction(scope, action);
    journalIn(scope, action)?.beforeCancel?.(action);
  }

  get #db(): Db {
    return scopeOf(this.#engine.runtime)?.background ? this.#engine.background : this.#engine.foreground;
  }
}
