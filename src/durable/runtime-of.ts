// A service that has its own SQL library has two things called `tx` and two called `db`. These checks tell them apart.
import type { Runtime } from '../core/runtime.ts';
import { currentScope, requireScope } from '../core/scope.ts';
import { UsageError } from '../core/usage-error.ts';
import type { Db } from '../database/db.ts';
import type { Transaction } from '../database/transaction.ts';
import type { Enlister } from '../database/writes/commit-participant.ts';
import type { JournaledDb } from './effects/journaled-db.ts';

const isTransaction = (given: unknown): boolean =>
  typeof (given as Enlister | undefined)?.enlist === 'function';

/** Returns the running application in which `call` enqueues or sends with `tx`. */
export function runtimeOfTransaction(tx: Transaction, call: string): Runtime {
  if (!isTransaction(tx))
    throw new UsageError(
      `${call} needs the \`tx\` of a unit of work as its first argument. In a transaction of your own SQL library, get one from breakwater.within(client, (tx) => …).`,
    );
  const scope = currentScope();
  if (scope) return scope.runtime;
  throw new UsageError(
    `${call} was called outside the function that was given its \`tx\`, and did nothing. Await all its work inside that function.`,
  );
}

/** Returns the running application in which `call` starts or finds a run with `db`. */
export function runtimeOfDb(db: Db, call: string): Runtime {
  const given = db as Partial<JournaledDb> | undefined;
  if (!given?.lens || isTransaction(given))
    throw new UsageError(
      `${call} needs Breakwater's \`db\` as its first argument: breakwater.db, or the one in a resolver's context. To start a run from a transaction, use enqueue().`,
    );
  return given.runtime ?? requireScope(call).runtime;
}
