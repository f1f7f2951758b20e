import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { DatabaseEvents } from '../../core/events/database-events.ts';
import type { Pipeline } from './driver.ts';

export type BusyReason = DatabaseEvents['database.busy']['reason'];

const BUSY_MESSAGES: Record<BusyReason, string> = {
  pool: 'No database connection came free in time',
  crowd: 'Too many requests are waiting for the same part of the database',
  lock: 'A row or a table stayed locked for too long',
  statement: 'The database took too long',
  conflicts: 'The same rows kept being changed by others',
  connection: 'The database could not be reached',
  'read-only': 'The database is read-only at the moment',
};

export class DatabaseBusy extends BreakwaterError {
  readonly reason: BusyReason;

  constructor(reason: BusyReason, cause?: unknown) {
    super('DATABASE_BUSY', `${BUSY_MESSAGES[reason]}; nothing was changed.`, { retryAfterMs: 1000, cause });
    this.reason = reason;
  }
}

/** A pipeline met a lock and could wait only briefly, because enough connections were waiting for locks already. */
export class LockedOut extends DatabaseBusy {
  readonly pipeline: Pipeline;

  constructor(pipeline: Pipeline, cause: unknown) {
    super('lock', cause);
    this.pipeline = pipeline;
  }
}

/** The statement may or may not have reached the server. Only its sender knows whether it is safe to repeat. */
export class ConnectionLost extends Error {
  override name = 'ConnectionLost';

  constructor(cause: unknown) {
    super('The connection to the database was lost.', { cause });
  }
}

/** A migration has changed what a prepared statement returns. It did not run, and will be prepared anew. */
export class PlanOutdated extends Error {
  override name = 'PlanOutdated';
}

/** A table or a policy has changed since the catalog snapshot. Nothing was written, and the work can start over. */
export class CatalogChanged extends Error {
  override name = 'CatalogChanged';
}

/**
 * An error for a connection that can't work as it is configured. Its SQLSTATE tells start-up that retrying won't help.
 */
export function connectionRefusal(message: string, cause?: Error): Error {
  return Object.assign(new Error(message, { cause }), { code: '08001' });
}

export function commitUnknown(cause: unknown): BreakwaterError {
  const message = 'The connection to the database was lost during a commit, which may have happened.';
  return new BreakwaterError('OUTCOME_UNKNOWN', message, { cause });
}

/** MikroORM wraps the driver's errors in some places and not in others, but always keeps the code. */
export function sqlState(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' && /^[0-9A-Z]{5}$/.test(code) ? code : undefined;
}

/** Whether the error is about a value that its column's type can't hold. */
export function isBadValue(error: unknown): boolean {
  return sqlState(error)?.startsWith('22') ?? false;
}

/**
 * SQL that fails where `condition` holds, so that a COMMIT in the same pipeline never runs. Plain SQL can't raise an
 * error, but a cast can.
 */
export function failWhere(source: string, condition: string, problem: string): string {
  return `select concat('${problem}', left(random()::text, 0))::int from ${source} where ${condition}`;
}

/** For the `explain` of a statement made by `failWhere`. */
export function whenFailed(meaning: () => Error): (error: Error) => Error {
  return (error) => (sqlState(error) === '22P02' ? meaning() : error);
}

const BUSY_STATES: Readonly<Record<string, BusyReason>> = {
  '55P03': 'lock',
  '57014': 'statement',
  '25006': 'read-only',
};

export function asBusy(error: unknown): DatabaseBusy | undefined {
  if (error instanceof DatabaseBusy) return error;
  if (error instanceof ConnectionLost) return new DatabaseBusy('connection', error.cause);
  const reason = BUSY_STATES[sqlState(error) ?? ''];
  return reason && new DatabaseBusy(reason, error);
}

/** A failed NOWAIT has the same code as a lock timeout, so the server's routine tells them apart. */
export function isLockTimeout(error: unknown): boolean {
  const original = error instanceof DatabaseBusy ? error.cause : error;
  return sqlState(original) === '55P03' && (original as { routine?: string }).routine === 'ProcessInterrupts';
}

/** Whether a batch's failure concerns all its members, so that retrying them separately would be useless or unsafe. */
export function isShared(error: unknown): boolean {
  if (error instanceof CatalogChanged) return true;
  if (error instanceof DatabaseBusy) return error.reason !== 'conflicts';
  return error instanceof BreakwaterError && error.code === 'OUTCOME_UNKNOWN';
}

export const READ_ONLY = '25006';

/**
 * Whether the connection must be discarded. After a failover the old primary may still answer, and only a new
 * connection finds the new one.
 */
export function spoilsConnection(error: unknown): boolean {
  return error instanceof ConnectionLost || sqlState(error) === READ_ONLY;
}

/** A NUL would end the statement's text early, and the server would answer as if the connection were broken. */
export function refuseNul(sql: string): void {
  if (!sql.includes('\0')) return;
  throw Object.assign(new Error('PostgreSQL cannot store a NUL character in text.'), { code: '22021' });
}
