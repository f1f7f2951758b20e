import type { EntityManager } from '@mikro-orm/postgresql';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import { currentScope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { KnownLens } from '../catalog/lens.ts';
import type { Statement } from '../connections/driver.ts';
import { asBusy, CatalogChanged, READ_ONLY, sqlState } from '../connections/failures.ts';
import type { Pool } from '../connections/pool/pool.ts';
import type { Result } from '../connections/result.ts';
import { bindManager, currentManager } from '../orm/bound-manager.ts';
import { hasChanges } from '../orm/change-sets.ts';
import type { Attempt } from '../writes/attempt/attempt.ts';
import { readCancellation } from './read-cancellation.ts';

export interface ReadOnlyDependencies {
  readonly em: EntityManager;
  readonly catalog: Catalog;
  readonly pool: Pool;
}

export interface ReadOnlyManager {
  readonly em: EntityManager;
  /** Recovers our own error from one that `em` threw, because MikroORM wraps it in an exception of its own. */
  unwrap(error: unknown): unknown;
}

const NOTHING_TO_UNDO = { commit: async () => {}, rollBack: async () => {} };

/** Makes the entity manager for `db.read`. Its transactions are read-only, so PostgreSQL itself refuses any write. */
export function readOnlyManager(
  dependencies: ReadOnlyDependencies,
  lens: KnownLens,
  attempt: Attempt | undefined,
): ReadOnlyManager {
  let ours: Error | undefined;
  const run = (given: Statement): Promise<Result> => {
    const statement = {
      ...given,
      explain: (cause: Error) => (sqlState(cause) === READ_ONLY ? writeRefused(cause) : cause),
    };
    return (attempt ? readInside(attempt, statement) : readOutside(dependencies, lens, statement)).catch(
      (error: unknown) => {
        const known = asBusy(error) ?? error;
        if (known instanceof BreakwaterError || known instanceof UsageError) ours = known;
        throw known;
      },
    );
  };
  const em = bindManager(currentManager(dependencies.em), {
    lens,
    run,
    flush: async (flushed) => (hasChanges(flushed) ? Promise.reject(writeRefused()) : undefined),
    begin: async () => NOTHING_TO_UNDO,
  });
  return {
    em,
    unwrap: (error) => (ours && (error as Error | undefined)?.message?.includes(ours.message) ? ours : error),
  };
}

async function readOutside(
  { catalog, pool }: ReadOnlyDependencies,
  lens: KnownLens,
  statement: Statement,
): Promise<Result> {
  for (let catalogReads = 2; ; catalogReads += 1) {
    const catalogSnapshot = await catalog.snapshotFor(lens, pool);
    catalogSnapshot.security.assertGuarded(statement.sql);
    const opening = [
      { sql: 'begin read only' },
      ...catalogSnapshot.security.opening,
      ...(lens.apply ? [lens.apply] : []),
    ];
    try {
      const pipeline = [...opening, statement, { sql: 'rollback' }];
      const scope = currentScope();
      return (await pool.readAll(pipeline, scope, readCancellation(scope)))[opening.length]!;
    } catch (error) {
      if (!(error instanceof CatalogChanged)) throw error;
      catalog.discard(lens, catalogSnapshot, error, catalogReads);
    }
  }
}

async function readInside(attempt: Attempt, statement: Statement): Promise<Result> {
  attempt.assertKeepsTransaction(statement);
  const dedicated = await attempt.toDedicated();
  attempt.catalogSnapshot.security.assertGuarded(statement.sql);
  const before = ['savepoint breakwater_read', 'set transaction read only'];
  const after = ['rollback to breakwater_read', 'release breakwater_read'];
  const asStatement = (sql: string): Statement => ({ sql });
  return (await dedicated.send([...before.map(asStatement), statement, ...after.map(asStatement)]))[
    before.length
  ]!;
}

function writeRefused(cause?: unknown): UsageError {
  return new UsageError('Rows can only be changed in db.update() or db.unitOfWork(), not in db.read().', {
    cause,
  });
}
