import { validate as isUuid } from 'uuid';
import { currentActor, currentScope } from '../../core/scope.ts';
import type { Db } from '../../database/db.ts';
import type { Transaction } from '../../database/transaction.ts';
import { STATE_TOKEN } from '../runs/state-token.ts';
import { PHASE } from '../storage/migrations.ts';

export type AuditDetails = Readonly<Record<string, string | number | boolean | undefined>>;

export interface AuditedAction {
  /** The name of its `breakwater admin` command. */
  readonly action: string;
  /** The UUID of the run that it acts on. */
  readonly run?: string | undefined;
  /** The trail is never erased, so these are only names and ids, and never a value that a run was given. */
  readonly details?: AuditDetails;
}

/**
 * Runs an action in one transaction with its entry in the audit trail, so that both happen or neither does. `work`
 * returns false if it did nothing, and then leaves no entry. If it acted on many things, it returns the details of each,
 * and each gets an entry. The actor and the reason are those of the current scope.
 */
export async function audited(
  db: Db,
  { action, run, details = {} }: AuditedAction,
  work: (tx: Transaction) => Promise<boolean | readonly AuditDetails[]>,
): Promise<boolean> {
  if (run !== undefined && !isUuid(run)) return false;
  const { kind, id } = currentActor();
  const reason = currentScope()?.reason;
  return db.unitOfWork(async (tx) => {
    const found = run === undefined ? {} : await lockRun(tx, run);
    const done = found && (await work(tx));
    const all = done === true ? [details] : done || [];
    if (all.length === 0) return false;
    const entries = all.map((each) => ({
      ...found,
      actor_kind: kind,
      actor_id: id,
      action,
      details: each,
      reason,
    }));
    await tx.query(
      `insert into breakwater.audit (${COLUMNS})
       select ${COLUMNS} from json_populate_recordset(null::breakwater.audit, $1::text::json)`,
      [JSON.stringify(entries)],
    );
    return true;
  });
}

const COLUMNS =
  'actor_kind, actor_id, action, details, reason, run, run_kind, run_name, reference, status, step, state';

/** Returns the run as the action finds it. The lock keeps it so until the action has been applied. */
async function lockRun(tx: Transaction, id: string): Promise<object | undefined> {
  const [run] = await tx.query(
    `select id as run, kind as run_kind, name as run_name, reference, ${PHASE} as status, step, ${STATE_TOKEN} as state
     from breakwater.run where id = $1 for update`,
    [id],
  );
  return run;
}
