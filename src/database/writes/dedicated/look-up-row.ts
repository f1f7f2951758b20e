import type { Statement } from '../../connections/driver.ts';
import { isBadValue } from '../../connections/failures.ts';
import type { Result, StoredRow } from '../../connections/result.ts';
import type { Session } from '../../connections/session/session.ts';
import { isPlainKey } from '../../mapping/row-key.ts';
import { isBadKey } from '../../reads/bad-key.ts';
import type { Send } from '../../send.ts';
import type { LockRequest } from '../locks/lock-request.ts';

const SAVEPOINT = 'breakwater_key';

/**
 * Reads one row by its key. A key that its column's type refuses counts as a missing row, and must not abort the
 * transaction.
 */
export async function lookUpRow(
  session: Session,
  send: Send,
  { selection, key, lock }: LockRequest,
): Promise<StoredRow | undefined> {
  const { table, rows } = selection;
  const lookUp = rows.byKeys([key], lock, true);
  const sendPlainly: Send = (pipeline) => session.send(pipeline);
  if (isPlainKey(table, key)) return (await send([lookUp]))[0]!.stored[0];
  try {
    return (await sendRecoverably(session, send, lookUp)).stored[0];
  } catch (error) {
    if (await isBadKey(error, table, key, (cast) => sendRecoverably(session, sendPlainly, cast)))
      return undefined;
    throw error;
  }
}

/** Sends a statement so that the transaction can go on if it fails on a bad value. */
async function sendRecoverably(session: Session, send: Send, statement: Statement): Promise<Result> {
  const isFirst = session.fresh;
  try {
    if (isFirst) return (await send([statement]))[0]!;
    return (await send([{ sql: `savepoint ${SAVEPOINT}` }, statement, { sql: `release ${SAVEPOINT}` }]))[1]!;
  } catch (error) {
    if (isBadValue(error))
      await (isFirst
        ? session.startOver()
        : session.send([{ sql: `rollback to ${SAVEPOINT}; release ${SAVEPOINT}` }]));
    throw error;
  }
}
