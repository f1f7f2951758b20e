import { DriverException, type EntityMetadata, ValidationError } from '@mikro-orm/core';
import { BreakwaterError, forbidden, showAs } from '../../core/breakwater-error.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { CatalogSnapshot } from '../catalog/catalog-snapshot.ts';
import type { Table } from '../catalog/table.ts';
import { isBadValue, sqlState } from '../connections/failures.ts';
import type { Pool } from '../connections/pool/pool.ts';
import { columnText } from '../mapping/column-text.ts';
import type { ChangeSet } from '../orm/change-sets.ts';

interface ServerError extends Error {
  readonly schema?: string;
  readonly table?: string;
  readonly column?: string;
  readonly constraint?: string;
  readonly routine?: string;
}

interface Blamed {
  readonly table: Table | undefined;
  readonly changeSets: readonly ChangeSet[];
}

/** A write can't be checked against a tenant's filters. It may have been sent already, so its attempt must not commit. */
export class UncheckableWrite extends UsageError {}

const blamed = new WeakMap<object, Blamed>();

/**
 * Records which write caused an error, so that `explainRefusal` can name the field. Without a table, the commit caused
 * it.
 */
export function blame(error: Error, table?: Table, changeSets: readonly ChangeSet[] = []): Error {
  blamed.set(error, { table, changeSets });
  return error;
}

const INSUFFICIENT_PRIVILEGE = '42501';

/** Whether a row-level security policy has refused a new row. A missing grant has the same code. */
export function isPolicyViolation(error: unknown): boolean {
  return (
    sqlState(error) === INSUFFICIENT_PRIVILEGE && (error as ServerError).routine === 'ExecWithCheckOptions'
  );
}

/** Whether the user's own PL/pgSQL has refused with RAISE or ASSERT, under whatever code it chose. */
function isRaised(error: unknown): boolean {
  const { routine = '' } = Object(error) as ServerError;
  return sqlState(error) === 'P0001' || ['exec_stmt_raise', 'exec_stmt_assert'].includes(routine);
}

/**
 * If a database function refuses, or a grant on `table` is missing, the program keeps PostgreSQL's error and a client
 * is told FORBIDDEN. A function's message may quote any row, so the client doesn't get it.
 */
export function showIfForbidden<Cause>(cause: Cause, table: Table | undefined): Cause {
  if (isRaised(cause) || (table && sqlState(cause) === INSUFFICIENT_PRIVILEGE)) {
    const message = `The database does not allow this${table ? ` use of ${table.meta.className}` : ''}.`;
    showAs(cause as Error, forbidden(message));
  }
  return cause;
}

export const FOREIGN_KEY_VIOLATION = '23503';
export const UNIQUE_VIOLATION = '23505';
const TOO_LONG_FOR_INDEX = '54000';
const TAKEN = 'is already taken';
const NOT_ACCEPTED = 'is not a value that can be stored here';

const PROBLEMS: Readonly<Record<string, string>> = {
  '22001': 'is too long',
  '22003': 'is out of range',
  '22007': NOT_ACCEPTED,
  '22008': 'is out of range',
  '22021': NOT_ACCEPTED,
  '22P02': NOT_ACCEPTED,
  '22P05': NOT_ACCEPTED,
  '23502': 'must not be null',
  '23503': 'refers to something that does not exist',
  '23514': 'is not allowed',
  '44000': 'is not allowed',
  [TOO_LONG_FOR_INDEX]: 'is too long',
  [UNIQUE_VIOLATION]: TAKEN,
  '23P01': TAKEN,
};

export function valueRefused(field: string, cause: unknown, problem = NOT_ACCEPTED): BreakwaterError {
  return new BreakwaterError('BAD_USER_INPUT', `${field} ${problem}.`, { cause, details: { field } });
}

// Finds the columns of a violated constraint. An error that names no constraint is about a row that fits no partition.
const CONSTRAINT_COLUMNS = `
  select attname from pg_attribute where attrelid = to_regclass(format('%I.%I', $1::text, $2::text)) and (
    exists (select from pg_constraint where conrelid = attrelid and conname = $3 and attnum = any (conkey))
    or exists (select from pg_partitioned_table where $3 is null and partrelid = attrelid and attnum = any (partattrs))
    or exists (select from pg_index join pg_class on oid = indexrelid where indrelid = attrelid and relname = $3 and (
      attnum = any (indkey) or (0 = any (indkey) and exists (
        select from pg_depend where objid = indexrelid and refobjid = attrelid and refobjsubid = attnum)))))
  order by attnum`;

/**
 * Gives the error to throw when the database has refused an entity's values, because PostgreSQL's message may quote
 * rows. For the program's own SQL, PostgreSQL's error is kept, and only a client is shown the safe one.
 */
export async function explainRefusal(
  pool: Pool,
  catalogSnapshot: CatalogSnapshot,
  cause: unknown,
): Promise<unknown> {
  if (cause instanceof ValidationError) return explainValidation(catalogSnapshot, cause);
  if (!sqlState(cause)) return cause;
  const error = cause as ServerError;
  const isOwnSql = !blamed.has(error) && !(error instanceof DriverException);
  const {
    table = catalogSnapshot.tables.find(({ meta }) => meta.tableName === error.table),
    changeSets = [],
  } = blamed.get(error) ?? {};
  const refusal = isOwnSql && !table ? undefined : await refusalFor(pool, error, table, changeSets);
  // A journal stores an error together with the one that is shown for it, so a `cause` pointing back would make a
  // cycle.
  if (refusal && isOwnSql)
    showAs(error, new BreakwaterError(refusal.code, refusal.message, { details: refusal.extensions }));
  if (!refusal) showIfForbidden(error, table);
  return isOwnSql ? error : (refusal ?? error);
}

async function refusalFor(
  pool: Pool,
  cause: ServerError,
  table: Table | undefined,
  changeSets: readonly ChangeSet[],
): Promise<BreakwaterError | undefined> {
  const state = sqlState(cause)!;
  const what = table?.meta.className ?? 'row';
  if (isPolicyViolation(cause))
    return new BreakwaterError('FORBIDDEN', `The database does not allow this ${what}.`, { cause });
  if (state === '23001' || (state === '23503' && isStillNeeded(cause, changeSets)))
    return new BreakwaterError(
      'CONFLICT',
      'Something else still refers to what would be changed or removed.',
      { cause },
    );
  const problem = PROBLEMS[state] ?? (isBadValue(cause) && changeSets.length > 0 ? NOT_ACCEPTED : undefined);
  if (!problem) return undefined;

  const field = table && (await fieldOf(pool, table, changeSets, cause).catch(() => undefined));
  if (!field && !PROBLEMS[state]) return undefined;
  const message = `${field ?? `A value of this ${what}`} ${problem}.`;
  return new BreakwaterError(problem === TAKEN ? 'CONFLICT' : 'BAD_USER_INPUT', message, {
    cause,
    details: field ? { field } : {},
  });
}

function isStillNeeded({ message }: Error, [first]: readonly ChangeSet[]): boolean {
  return first?.type.startsWith('delete') === true || message.includes('update or delete on table');
}

/**
 * Finds the field to name in the error. Of a constraint's columns it prefers a written one, and then the last, as the
 * first is often a tenant.
 */
async function fieldOf(
  pool: Pool,
  table: Table,
  changeSets: readonly ChangeSet[],
  error: ServerError,
): Promise<string | undefined> {
  const { properties } = changeSets[0]?.meta ?? table.meta;
  const written = [...new Set(changeSets.flatMap(({ payload }) => Object.keys(payload)))];
  let name: string | undefined;
  if (error.table) {
    const parameters = [error.schema, error.table, error.constraint];
    const columns = error.column
      ? [error.column]
      : (await pool.read({ sql: CONSTRAINT_COLUMNS, parameters })).stored.map(({ texts }) => texts[0]);
    const named = columns.flatMap(
      (column) =>
        Object.keys(properties).find((each) => properties[each]!.fieldNames?.includes(column!)) ?? [],
    );
    name = named.findLast((each) => written.includes(each)) ?? named.at(-1);
  } else if (sqlState(error) === TOO_LONG_FOR_INDEX) {
    const sizeOf = (each: string): number =>
      Math.max(...changeSets.map(({ payload }) => columnText(payload[each], table.platform)?.length ?? 0));
    const indexed = written.filter((each) =>
      table.columnsOf(properties[each]!).some(({ constrained }) => constrained),
    );
    name = indexed.toSorted((a, b) => sizeOf(b) - sizeOf(a))[0];
  } else {
    for (const each of written) if (!name && (await isRefused(pool, table, changeSets, each))) name = each;
  }
  return name && pathOf(properties, name);
}

function pathOf(properties: EntityMetadata['properties'], name: string): string {
  const [owner, own] = properties[name]?.embedded ?? [];
  return owner ? `${pathOf(properties, owner)}.${own}` : name;
}

/**
 * PostgreSQL names no column when a type refuses a value, so this casts one property's values again to see if they
 * fail.
 */
async function isRefused(
  pool: Pool,
  table: Table,
  changeSets: readonly ChangeSet[],
  name: string,
): Promise<boolean> {
  const [column] = table.columnsOf(changeSets[0]!.meta.properties[name]!);
  const texts = changeSets.map(({ payload }) =>
    payload[name] === null ? null : columnText(payload[name], table.platform),
  );
  const given = texts.filter((text) => text !== undefined);
  if (!column || given.length === 0) return false;
  const question = column.type.startsWith('json')
    ? `select v::${column.type} from json_to_recordset($1) as given(v text)`
    : `select v from json_to_recordset($1) as given(v ${column.declaredType})`;
  return pool.read({ sql: question, parameters: [JSON.stringify(given.map((v) => ({ v })))] }).then(
    () => false,
    (error: unknown) => /^2[23]/.test(sqlState(error) ?? ''),
  );
}

/** MikroORM checks some values before the database sees them, and its messages quote the whole entity. */
function explainValidation(catalogSnapshot: CatalogSnapshot, cause: Error): Error {
  const [, verb, entity, field] =
    /^(Value for|Trying to set|Invalid enum array items provided in) (\w+)\.(\S+?):? /.exec(cause.message) ??
    [];
  const prop = catalogSnapshot.tables.find(({ meta }) => meta.className === entity)?.meta.properties[
    field ?? ''
  ];
  // Any other value of the wrong type is the program's mistake.
  if (!prop || (verb === 'Trying to set' && !prop.enum && prop.runtimeType !== 'Date')) return cause;
  return valueRefused(field!, cause, verb === 'Value for' ? 'must not be null' : NOT_ACCEPTED);
}
