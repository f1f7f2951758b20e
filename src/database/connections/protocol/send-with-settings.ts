import { UsageError } from '../../../core/usage-error.ts';
import type { Connection, Statement } from '../driver.ts';
import { ConnectionLost, sqlState } from '../failures.ts';
import type { Result } from '../result.ts';
import { setCommands } from '../transaction-settings.ts';

/** PostgreSQL's refusals of a statement such as VACUUM, and of a procedure's COMMIT, inside a transaction block. */
const NOT_IN_A_TRANSACTION = new Set(['25001', '2D000']);
const ENDS_TRANSACTION = new Set(['COMMIT', 'ROLLBACK']);

export interface SharedSession extends Pick<Connection, 'send'> {
  /** Whether values are spelled exactly even without our settings. */
  readonly hasExactOutput: boolean;
}

/**
 * Sends SQL of any kind outside a transaction, on a session that others use too. Our settings go in front of it, in
 * its own transaction. Only the server knows whether a statement can share a transaction, so we try that first.
 */
export async function sendWithSettings(
  session: SharedSession,
  statement: Statement,
  statementMs: number,
): Promise<Result> {
  const settings = setCommands('local', statementMs);
  const bare = (sql: string): Statement => ({ sql });
  const hasParameters = Boolean(statement.parameters?.length);
  let mustRunAlone = false;
  const explain: Statement['explain'] = (error, commands) => {
    // If an earlier statement of the same text has completed, it may have been committed, and must not be repeated.
    mustRunAlone = NOT_IN_A_TRANSACTION.has(sqlState(error) ?? '') && commands.length <= settings.length;
    return statement.explain?.(error, commands) ?? error;
  };

  try {
    if (hasParameters) {
      const pipeline = [...['begin', ...settings].map(bare), { ...statement, explain }, bare('commit')];
      return (await session.send(pipeline)).at(-2)!;
    }
    const [result] = await session.send([{ sql: [...settings, statement.sql].join('; '), explain }]);
    const outlastsSettings = result!.commands.slice(0, -1).some((command) => ENDS_TRANSACTION.has(command));
    return outlastsSettings ? refuseInexactRows(session, result!) : result!;
  } catch (error) {
    if (hasParameters && !(error instanceof ConnectionLost)) await session.send([bare('rollback')]);
    if (!mustRunAlone) throw error;
  }
  return refuseInexactRows(session, (await session.send([statement]))[0]!);
}

function refuseInexactRows({ hasExactOutput }: SharedSession, result: Result): Result {
  if (hasExactOutput || result.stored.length === 0) return result;
  throw new UsageError(
    "This SQL has run and committed, but its rows can't be returned: after a COMMIT of its own, the server's " +
      'settings may round or respell values. Read them with a db.query() of their own.',
  );
}
