import { BreakwaterError } from '../../../core/breakwater-error.ts';
import type { Selection } from '../../catalog/catalog-snapshot.ts';
import type { Column, Table } from '../../catalog/table.ts';
import type { Pipeline, Statement } from '../../connections/driver.ts';
import { Result, type StoredRow } from '../../connections/result.ts';
import { keyOfRow } from '../../mapping/row-key.ts';
import type { ChangeSet } from '../../orm/change-sets.ts';
import type { Send } from '../../send.ts';
import { type ColumnValues, columnValues } from '../column-values.ts';
import { isPolicyViolation } from '../refusals.ts';

const [SAVE, RELEASE, UNDO] = ['savepoint', 'release', 'rollback to'].map((verb) => ({
  sql: `${verb} breakwater_insert`,
})) as [Statement, Statement, Statement];

// A savepoint that has written holds a lock on its own transaction id, which is the youngest that this connection
// holds.
const SAVEPOINT_ID = `select transactionid from pg_locks
  where locktype = 'transactionid' and pid = pg_backend_pid() order by age(transactionid) limit 1`;

/**
 * Runs MikroORM's INSERT of `changeSets`. The result has each key as it was stored, which a type may have rounded or a
 * trigger changed.
 */
export async function runInsert(
  send: Send,
  selection: Selection,
  statement: Statement,
  changeSets: readonly ChangeSet[],
): Promise<Result> {
  const { table } = selection;
  const returningKey = withKeyReturned(table, statement);
  const returned = table.facts.policies
    ? await unlessHidden(send, returningKey)
    : (await send([returningKey]))[0];
  if (returned) return returned;
  const values = changeSets.flatMap((changeSet) => columnValues(table, changeSet) ?? []);
  if (values.length < changeSets.length) return (await send([statement]))[0]!;
  const result = new Result();
  for (const given of values) {
    const key = await insertWithoutReturning(send, selection, given);
    if (key) result.count = result.stored.push(key);
  }
  return result;
}

/**
 * Runs an INSERT with RETURNING, or undoes it and gives undefined if a policy refuses it. With RETURNING, a row must pass
 * the SELECT policies before any AFTER trigger has run. A plain INSERT needs no such thing.
 */
export async function unlessHidden(send: Send, insert: Statement): Promise<Result | undefined> {
  // The savepoint is sent by itself, because a session does not keep a transaction whose first round trip fails.
  await send([SAVE]);
  try {
    return (await send([insert, RELEASE]))[0]!;
  } catch (refusal) {
    if (!isPolicyViolation(refusal)) throw refusal;
    await send([UNDO, RELEASE]);
    return undefined;
  }
}

function withKeyReturned(table: Table, statement: Statement): Statement {
  const { facts, builder, keyProperties } = table;
  // A view may hide its new row, and MikroORM can't take a key from its column if it spans tables or is converted in SQL.
  const isOrmKey = builder !== undefined || keyProperties.some((prop) => prop.hasConvertToJSValueSQL);
  if (facts.replacesInserts || facts.isView || isOrmKey) return statement;
  // MikroORM's statement ends with its last row's bracket, or else with the columns that it has returned.
  const { sql } = statement;
  return { ...statement, sql: `${sql}${sql.endsWith(')') ? ' returning' : ','} ${listOf(table.keyColumns)}` };
}

/** Gives the new row's key, or nothing if a trigger or `onConflict` skipped the row. Throws where the key can't be known. */
export async function insertWithoutReturning(
  send: Send,
  { table, rows }: Selection,
  given: ColumnValues,
  onConflict = '',
): Promise<StoredRow | undefined> {
  const { keyColumns } = table;
  const missing = keyColumns.filter((column) => !given.columns.includes(column));
  const canKnowKey = missing.every(({ defaultSql, mayInsert }) => defaultSql !== null && mayInsert);
  const drawn = canKnowKey ? missing : [];
  const columns = [...given.columns, ...drawn];
  const values = [...given.values];
  if (drawn.length > 0) {
    const [defaults] = await send([
      { sql: `select ${drawn.map(({ defaultSql }) => defaultSql).join(', ')}` },
    ]);
    values.push(...defaults!.stored[0]!.texts);
  }

  const overriding = drawn.some(({ isAlwaysIdentity }) => isAlwaysIdentity) ? 'overriding system value' : '';
  const row = `(${listOf(columns)}) ${overriding} values (${values.map((_, i) => `$${i + 1}`).join(', ')})`;
  const insert = {
    table: table.name,
    sql: `insert into ${table.name} ${columns.length > 0 ? row : 'default values'} ${onConflict}`,
    parameters: values,
  };
  const casts = keyColumns.map(({ declaredType, quoted }, i) => `$${i + 1}::${declaredType} as ${quoted}`);
  const castKey: Pipeline = canKnowKey
    ? [
        {
          sql: `select ${casts.join(', ')}`,
          parameters: keyColumns.map((each) => values[columns.indexOf(each)]),
        },
      ]
    : [];
  const [, inserted, cast] = await send([SAVE, insert, ...castKey]);

  let key = inserted!.count > 0 ? cast?.stored[0] : undefined;
  const isFound = key && (await send([rows.byKeys([keyOfRow(table, key)])]))[0]!.stored.length > 0;
  if (inserted!.count > 0 && !isFound && !(key && table.facts.ordinary)) {
    // The database has generated the key, or a trigger may have changed it, so we look for the one row that this
    // savepoint wrote.
    const [written] = await send([
      { sql: `select ${listOf(keyColumns)} from ${table.name} where xmin = (${SAVEPOINT_ID}) limit 2` },
    ]);
    key = written!.stored[0] ?? key;
    if (!key || written!.stored.length > 1) {
      await send([UNDO, RELEASE]);
      throw keyUnknown(table);
    }
  }
  await send([RELEASE]);
  return key;
}

function keyUnknown({ meta }: Table): BreakwaterError {
  return new BreakwaterError(
    'FORBIDDEN',
    `This ${meta.className} was not created, as the policies hide its key. The role needs the right to insert the key's column, and to use its sequence.`,
  );
}

function listOf(columns: readonly Column[]): string {
  return columns.map(({ quoted }) => quoted).join(', ');
}
