import { EndsTransaction } from '../../database/client/transaction-command.ts';
import { sqlState } from '../../database/connections/failures.ts';
import type { Transaction } from '../../database/transaction.ts';

/** `active_sql_transaction` and `invalid_transaction_termination`. */
const NEEDS_OWN_TRANSACTION = new Set<string | undefined>(['25001', '2D000']);

const NO_SUCH_SETTING = 'breakwater.commit_refused';

/**
 * Runs SQL in such a way that it can't commit by itself. A text of several statements may contain a COMMIT, which
 * would store its work without the journal's entry. PostgreSQL runs the query of a WITH HOLD cursor at the commit, so
 * a cursor whose query fails turns that COMMIT into a rollback. This holds even where `endsTransaction` misreads the
 * text, as it may with `standard_conforming_strings` off.
 */
export async function queryWithoutCommit<Row>(
  tx: Transaction,
  sql: string,
  parameters: readonly unknown[] | undefined,
): Promise<Row[]> {
  if (parameters?.length || !sql.includes(';')) return tx.query<Row>(sql, parameters);
  await tx.query(
    `declare breakwater_guard cursor with hold for select current_setting('${NO_SUCH_SETTING}')`,
  );
  const rows = await tx.query<Row>(sql);
  await tx.query('close all');
  return rows;
}

/** Whether a statement did nothing because it can't run inside a transaction of ours. */
export function needsOwnTransaction(error: unknown): boolean {
  const state = sqlState(error);
  return (
    error instanceof EndsTransaction ||
    NEEDS_OWN_TRANSACTION.has(state) ||
    (state === '42704' && (error as Error).message.includes(NO_SUCH_SETTING))
  );
}
