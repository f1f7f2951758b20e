import { runInScope, type Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { CatalogSnapshot } from '../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../catalog/lens.ts';
import { CatalogChanged, LockedOut, sqlState } from '../connections/failures.ts';
import type { Isolation } from '../connections/session/open-transaction.ts';
import { announce } from '../orm/listeners.ts';
import type { Resources } from '../resources.ts';
import { Attempt } from './attempt/attempt.ts';
import { abort, commit } from './attempt/end-attempt.ts';
import { DEDICATED, LockOwner } from './locks/lock-owner.ts';
import { LockRequest } from './locks/lock-request.ts';
import { explainRefusal, UNIQUE_VIOLATION } from './refusals.ts';
import {
  isConflict,
  pauseBeforeRetry,
  resolveRetryPolicy,
  type RetryOptions,
  RowChanged,
  RunAgain,
} from './retry-policy.ts';
import { UnitTransaction } from './unit-transaction.ts';

export interface UnitOptions extends RetryOptions {
  /** `serializable` also protects what rests on a query's answer, such as a count. Default `read committed`. */
  readonly isolation?: Isolation;
}

export interface Unit<T> {
  readonly scope: Scope;
  readonly lens: KnownLens;
  readonly options?: UnitOptions | undefined;
  readonly work: (tx: UnitTransaction) => Promise<T> | T;
  /** True if `work` changes nothing but the entity that it returns. */
  readonly changesOne?: boolean;
}

const OPTION_NAMES = new Set(['isolation', 'retries', 'delay', 'multiplier', 'jitter']);

export function isolationOf(options: UnitOptions | undefined): Isolation {
  if (!options) return 'read committed';
  const { isolation = 'read committed' } = options;
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.has(name));
  if (unknown)
    throw new UsageError(`A unit of work has no option "${unknown}", only ${[...OPTION_NAMES].join(', ')}.`);
  if (isolation === 'read committed' || isolation === 'serializable') return isolation;
  throw new UsageError(`isolation must be 'read committed' or 'serializable', but is ${String(isolation)}.`);
}

/**
 * Runs a unit of work, as every `db.update` and `db.unitOfWork` does. Retry wraps the transaction: each attempt has new
 * entities, and reads everything again. The last attempt first locks the rows that earlier ones used, so it can't
 * conflict on them.
 */
export async function runUnitOfWork<T>(resources: Resources, unit: Unit<T>): Promise<T> {
  const { runtime, catalog, pool, locks } = resources;
  const { scope, lens, options } = unit;
  const retry = resolveRetryPolicy(options, resources.retry);
  const isolation = isolationOf(options);
  const owner = new LockOwner(lens, scope);
  // The rows that earlier attempts used, by name.
  let earlier: Map<string, LockRequest> | undefined;

  // `number` counts only the attempts that use up a retry. `again` is true if the previous one ended with RunAgain.
  for (let number = 1, catalogReads = 1, again = false; ;) {
    // After RunAgain the unit may still be in a batch, which holds a connection that a new snapshot might wait for.
    const found: CatalogSnapshot | Promise<CatalogSnapshot> = again
      ? owner.catalogSnapshot!
      : catalog.snapshotFor(lens, pool);
    const catalogSnapshot = (owner.catalogSnapshot = found instanceof Promise ? await found : found);
    if (catalogSnapshot.isProvisional) catalog.renewIfOld(lens, catalogSnapshot, pool);
    const tx = new UnitTransaction(resources, new Attempt(resources, owner, isolation), isolation);
    const last = number > retry.retries;
    // The rows to lock before the unit's function runs.
    const first =
      earlier && (last || again)
        ? [...earlier.values()].map(({ selection, key }) => new LockRequest(selection, key, 'write'))
        : undefined;
    const run = (): Promise<T> => runAttempt(resources, unit, tx, first);
    try {
      const result = await (unit.changesOne
        ? run()
        : runtime.tracer.span('unit of work', { attributes: { 'breakwater.attempt': number } }, run));
      locks.release(owner);
      owner.lockWait?.succeeded();
      tx.open = false;
      resources.watches.committed(tx.attempt);
      if (resources.listeners.onWrite || tx.attempt.afterCommit.length > 0)
        await runAfterCommit(resources, tx);
      return result;
    } catch (thrown) {
      const error =
        !last && isLostRace(tx, thrown, number)
          ? new RowChanged('Somebody else was first.', { cause: thrown })
          : thrown;
      again = error instanceof RunAgain;
      // After RunAgain the next attempt keeps the rows, unless this attempt had locked them in a dedicated transaction.
      if (!again || tx.attempt.isDedicated) locks.release(owner);
      const requests = again
        ? tx.locked
        : [...tx.attempt.workspace.trackedRows.map(({ request }) => request), ...tx.locked];
      for (const request of requests) (earlier ??= new Map()).set(request.name, request);
      if (again) continue;
      if (error instanceof CatalogChanged) {
        catalog.discard(lens, catalogSnapshot, error, (catalogReads += 1));
        earlier = undefined;
      } else if (error instanceof LockedOut) {
        owner.bisectGroup = DEDICATED;
        owner.lockWait ??= pool.lockWaits.begin({ pipeline: error.pipeline, requester: scope });
        if (owner.lockWait.remainingMs() <= 0) throw error;
      } else if (isConflict(error)) {
        await pauseBeforeRetry(runtime, retry, scope.deadline, number++, error);
      } else {
        throw await explainRefusal(pool, catalogSnapshot, error);
      }
    }
  }
}

async function runAttempt<T>(
  { listeners }: Resources,
  { scope, work, changesOne }: Unit<T>,
  tx: UnitTransaction,
  first: readonly LockRequest[] | undefined,
): Promise<T> {
  const { attempt } = tx;
  const { workspace } = attempt;
  try {
    return await runInScope({ ...scope, transaction: tx }, async () => {
      if (listeners.onWrite) await announce(workspace.em, 'beforeTransactionStart');
      if (first) await attempt.mode.lockFirst(first);
      if (listeners.onWrite) await announce(workspace.em, 'afterTransactionStart');
      const result = await work(tx);
      await commit(attempt, changesOne ? (result as object) : undefined);
      return result;
    });
  } catch (error) {
    if (listeners.onWrite) await announce(workspace.em, 'beforeTransactionRollback').catch(() => {});
    const ending = await abort(attempt, error);
    if (listeners.onWrite) await announce(workspace.em, 'afterTransactionRollback').catch(() => {});
    throw ending;
  }
}

/** Runs the hooks that follow a commit. Their errors are only reported, because the commit can't be undone. */
async function runAfterCommit(
  { runtime, listeners }: Resources,
  { attempt }: UnitTransaction,
): Promise<void> {
  const report = (error: unknown): void =>
    runtime.events.emit('background.failed', { source: 'afterCommit', error });
  for (const hook of attempt.afterCommit) {
    try {
      hook();
    } catch (error) {
      report(error);
    }
  }
  if (listeners.onWrite) await announce(attempt.workspace.em, 'afterTransactionCommit').catch(report);
}

/**
 * Tells whether a unique violation means that another writer inserted first: a many-to-many link, or a row that the
 * unit had found missing. That is retried as a conflict.
 */
function isLostRace({ attempt }: UnitTransaction, error: unknown, number: number): boolean {
  if (sqlState(error) !== UNIQUE_VIOLATION) return false;
  const { table } = error as { table?: string };
  const isLink = attempt.catalogSnapshot.tables.some(
    ({ meta }) => meta.pivotTable && meta.tableName === table,
  );
  return isLink || (number === 1 && attempt.workspace.missedRowOf(table ?? ''));
}
