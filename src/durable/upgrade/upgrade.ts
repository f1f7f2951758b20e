import { randomUUID } from 'node:crypto';
import { StartupError } from '../../core/startup-error.ts';
import type { Database } from '../../database/database.ts';
import type { EngineMigration } from '../../database/migrations/migrations.ts';
import type { EngineContext } from '../engine-context.ts';
import type { Entry } from '../runs/journal/entry.ts';
import { writeRuns } from '../runs/journal/write-runs.ts';
import { dropFormat1, engineMigrations, leaveFormat2 } from '../storage/migrations.ts';
import { epochMs, fromEpochMs } from '../storage/sql.ts';
import { convertFormat2 } from './convert-format-2.ts';
import type { ConvertedRun } from './converted-run.ts';
import { convertJob, convertKey, type JobRow, type KeyRow } from './format-1-jobs-and-keys.ts';
import { convertSaga, type SagaRow } from './format-1-saga.ts';

const ROWS_PER_COMMIT = 500;
const BYTES_PER_COMMIT = 2_000_000;

interface Format1Table<Row> {
  readonly name: string;
  readonly columns: string;
  /** SQL for the part of a row that may be large. Its size limits a batch. */
  readonly bulk: string;
  convert(row: Row, now: number): ConvertedRun;
}

const sagas: Format1Table<SagaRow> = {
  name: 'breakwater.format_1_saga',
  columns: `id, name, version, status, progress, ${epochMs('created_at')} as "createdAt", ${epochMs('updated_at')} as "updatedAt",
    ${epochMs('due_at')} as "dueAt"`,
  bulk: 'progress',
  convert: convertSaga,
};

const jobs: Format1Table<JobRow> = {
  name: 'breakwater.format_1_job',
  columns: `id, kind, task as name, job, problem, ${epochMs('created_at')} as "createdAt", ${epochMs('due_at')} as "dueAt",
    (select jsonb_object_agg(position, entry || jsonb_build_object('sentAt', ${epochMs('write.created_at')}))
     from breakwater.format_1_write as write where task_id = id) as journal`,
  bulk: 'job::text',
  convert: convertJob,
};

const keys: Format1Table<KeyRow> = {
  name: 'breakwater.format_1_key',
  columns: `id, fingerprint, part, journal, answer, ${epochMs(`expires_at - interval '24 hours'`)} as "createdAt", to_json(expires_at) as expiry`,
  bulk: 'coalesce(answer, journal::text)',
  convert: convertKey,
};

/** Brings the engine's tables up to date. An upgrade that is interrupted resumes at the next start. */
export async function upgrade(engine: EngineContext, database: Database): Promise<void> {
  const isPending = async ({ name }: EngineMigration): Promise<boolean> =>
    (await engine.background.query('select from breakwater.engine_migrations where name = $1', [name]))
      .length === 0;

  async function convertBefore(migration: EngineMigration, convert: () => Promise<void>): Promise<void> {
    if (database.mayMigrate && (await isPending(migration))) {
      await database.withMigrationLock(async () => {
        // Another replica may have finished while this one waited for the lock.
        if (await isPending(migration)) await convert();
      });
    }
    await database.migrateEngine([migration]);
  }

  await database.migrateEngine(engineMigrations);
  await convertBefore(dropFormat1, async () => {
    for (const table of [sagas, jobs, keys])
      while (await convertBatch(engine, table as Format1Table<{ id: string }>));
  });
  await convertBefore(leaveFormat2, () => convertFormat2(engine));
}

/** Moves one batch of rows into `breakwater.run`, in one commit. Returns false if no row was left. */
async function convertBatch<Row extends { id: string }>(
  { background, time }: EngineContext,
  table: Format1Table<Row>,
): Promise<boolean> {
  const rows = await background.query<Row>(
    `select ${table.columns} from (
       select *, sum(octet_length(${table.bulk})) over (order by id rows between unbounded preceding and 1 preceding) as bytes
       from (select * from ${table.name} order by id limit ${ROWS_PER_COMMIT}) as next) as counted
     where coalesce(bytes, 0) < ${BYTES_PER_COMMIT} order by id`,
  );
  if (rows.length === 0) return false;
  const converted = rows.map((row) => {
    try {
      return table.convert(row, time.now());
    } catch (cause) {
      const remedy = 'Put it right or delete it, and start again:';
      throw new StartupError(`The row ${row.id} of ${table.name} can't be read. ${remedy}`, [String(cause)], {
        cause,
      });
    }
  });

  const { sql, parameters } = writeRuns(
    converted.map(({ run, entries, release }) => ({
      id: run.id,
      lease: randomUUID(),
      create: run,
      entries: new Map(entries.map((entry) => [entry.name, entry as Entry])),
      release,
    })),
  );
  const times = converted.flatMap(({ run: { id }, updatedAt, expiry }) =>
    (updatedAt ?? expiry) ? { id, updatedAt, expiry } : [],
  );
  await background.unitOfWork(async (tx) => {
    await tx.query(`delete from ${table.name} where id <= $1`, [rows.at(-1)!.id]);
    await tx.query(sql, parameters);
    await tx.query(
      `update breakwater.run
       set updated_at = coalesce(${fromEpochMs('"updatedAt"')}, updated_at), expires_at = coalesce(expiry, expires_at)
       from json_to_recordset($1::text::json) as given (id uuid, "updatedAt" float8, expiry timestamptz)
       where run.id = any (array[given.id])`,
      [JSON.stringify(times)],
    );
  });
  return true;
}
