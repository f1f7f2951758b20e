import { StartupError } from '../../core/startup-error.ts';
import type { Queryable } from '../storage/sql.ts';
import type { RunCheck } from './run-check.ts';

const TABLES = ['run', 'entry', 'signal'];

interface Table {
  readonly name: string;
  readonly columns: readonly string[];
  readonly isReadable: boolean;
}

export interface StoredFormat {
  readonly format: RunCheck['format'];
  readonly signalsHaveNames: boolean;
}

/** Finds out from the catalog, which every role may read, what the database holds. Throws if that can't be checked. */
export async function readFormat(db: Queryable): Promise<StoredFormat> {
  const tables = await db.query<Table>(
    `select relname::text as name, array(select attname::text from pg_attribute where attrelid = class.oid) as columns,
       has_schema_privilege(relnamespace, 'usage') and has_table_privilege(class.oid, 'select') as "isReadable"
     from pg_class as class join pg_namespace as schema on schema.oid = relnamespace
     where nspname = 'breakwater' and relkind = 'r'`,
  );
  const columnsOf = (table: string): readonly string[] | undefined =>
    tables.find(({ name }) => name === table)?.columns;
  if (columnsOf('saga') ?? columnsOf('format_1_saga')) {
    throw new StartupError(
      'Nothing was checked: this database holds work in the format of Breakwater 0.1, which must be converted before it can ' +
        'be replayed. Run `breakwater migration up` on a copy, and check that copy.',
    );
  }
  const unreadable = tables.filter(({ name, isReadable }) => TABLES.includes(name) && !isReadable);
  if (unreadable.length > 0) {
    throw new StartupError(
      "Nothing was checked: the role of DATABASE_URL may not read Breakwater's tables. It needs:",
      [
        'grant usage on schema breakwater to ROLE',
        `grant select on ${TABLES.map((name) => `breakwater.${name}`).join(', ')} to ROLE`,
      ],
    );
  }
  const run = columnsOf('run');
  return {
    format: run ? (run.includes('wakeups') ? '0.3' : '0.2') : null,
    signalsHaveNames: columnsOf('signal')?.includes('name') ?? false,
  };
}
