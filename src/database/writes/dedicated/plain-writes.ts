import type { EntityManager } from '@mikro-orm/postgresql';
import { BreakwaterError } from '../../../core/breakwater-error.ts';
import { UsageError } from '../../../core/usage-error.ts';
import type { Selection } from '../../catalog/catalog-snapshot.ts';
import { byPosition, positionOf } from '../../catalog/row-set.ts';
import type { Table } from '../../catalog/table.ts';
import type { Runner, Statement } from '../../connections/driver.ts';
import { arrayText } from '../../connections/protocol/parameters.ts';
import { parseRow, type StoredRow } from '../../connections/result.ts';
import {
  keyArrays,
  keyOfEntity,
  keyParameters,
  keyParts,
  keyValue,
  type RowKey,
} from '../../mapping/row-key.ts';
import { type ChangeSet, kindOf, type WriteWithOrm } from '../../orm/change-sets.ts';
import { assignRow, storedState } from '../../orm/entities.ts';
import type { Send } from '../../send.ts';
import { type ColumnValues, columnValues, refuseUnstorable } from '../column-values.ts';
import { blame } from '../refusals.ts';
import { isSameRow, staleRowError, type Workspace } from '../workspace.ts';
import { runInsert } from './run-insert.ts';

const RETURNING = / returning "[^']*"$/;

interface WriteContext {
  readonly em: EntityManager;
  readonly workspace: Workspace;
  readonly send: Send;
  readonly selection: Selection;
  readonly withOrm: WriteWithOrm;
}

/**
 * Writes with ordinary statements, and predicts nothing: it checks that each row was written, and reads back what the
 * database stored. Gives the written rows that the role can read.
 */
export async function writePlainly(
  context: WriteContext,
  changeSets: ChangeSet[],
): Promise<Map<ChangeSet, StoredRow>> {
  const write = { insert, update, delete: remove }[kindOf(changeSets[0]!)];
  const rows = await write(context, changeSets);
  for (const [{ entity, payload }, row] of rows) {
    assignRow(context.em, context.selection.table, entity, parseRow(row));
    // MikroORM records a new row's payload as its stored state, so the payload must have the values that were read
    // back.
    if (kindOf(changeSets[0]!) === 'insert') Object.assign(payload, storedState(context.em, entity));
  }
  return rows;
}

async function insert(context: WriteContext, changeSets: ChangeSet[]): Promise<Map<ChangeSet, StoredRow>> {
  const { table } = context.selection;
  for (const changeSet of changeSets) refuseUnstorable(table, changeSet);
  // Each group is one statement. If a trigger may skip a row, rows go singly, or MikroORM would mix up the returned
  // values.
  const { config } = context.em;
  const size = table.facts.ordinary && config.get('useBatchInserts', true) ? config.get('batchSize') : 1;
  const groups = Map.groupBy(changeSets, (_, i) => Math.floor(i / size)).values();
  // A trigger that moves a row to a child table reports no row, so for such a table it is enough that the row has
  // appeared.
  const before = table.facts.hasChildren ? await sendAndReread(context, [], changeSets) : undefined;
  const uncounted: ChangeSet[] = [];
  for (const group of groups) if ((await countedOrm(context, group)) < group.length) uncounted.push(...group);
  const rows = await sendAndReread(context, [], changeSets);
  const hasAppeared = (changeSet: ChangeSet): boolean =>
    before?.has(changeSet) === false && rows.has(changeSet);
  if (!uncounted.every(hasAppeared)) throw notWritten(table, 'created');
  return rows;
}

async function update(context: WriteContext, changeSets: ChangeSet[]): Promise<Map<ChangeSet, StoredRow>> {
  const { workspace, selection, send } = context;
  const { table } = selection;
  let statements: Statement[] = [];
  const assertOneEach = (counts: readonly number[]): void => {
    if (counts.some((count) => count > 1)) throw keyNotUnique(table);
    if (counts.includes(0)) throw notWritten(table, 'changed');
  };

  for (const changeSet of changeSets) {
    const before = workspace.of(changeSet.entity)?.latest;
    const usual = before && !table.builder && changeSet.meta.concurrencyCheckKeys.size === 0;
    if (!usual) refuseUnstorable(table, changeSet);
    const given = usual ? columnValues(table, changeSet, before) : undefined;
    if (given && !given.columns.some((column) => table.keyColumns.includes(column))) {
      if (given.columns.length > 0) statements.push(updateOne(table, changeSet, given));
      continue;
    }
    if (statements.length > 0) assertOneEach((await send(statements)).map(({ count }) => count));
    statements = [];
    const count = await countedOrm(context, [changeSet]);
    // An entity in several tables may have nothing to change in one of them.
    if (Object.keys(changeSet.payload).length > 0) assertOneEach([count]);
  }
  return sendAndReread(context, statements, changeSets, assertOneEach);
}

async function remove(
  { selection, send, workspace }: WriteContext,
  changeSets: ChangeSet[],
): Promise<Map<ChangeSet, StoredRow>> {
  const { table, rows, catalogSnapshot, lens } = selection;
  const keys = changeSets.map(({ entity }) => keyOfEntity(table, entity)!);
  const root = table.builder ? catalogSnapshot.selectAll(table.meta.root.class, lens).table : table;
  // A row that could not be locked is deleted only if it still has the values that the unit saw.
  const unlocked = changeSets.map(({ entity }) => {
    const tracked = workspace.of(entity);
    return tracked?.isUnlocked && !table.builder && !table.facts.isView ? tracked : undefined;
  });
  const hasUnlocked = unlocked.some(Boolean);
  const states = unlocked.map((tracked) =>
    tracked ? arrayText(tracked.latest!.texts.slice(0, table.mapped.length)) : null,
  );
  const explain = (error: Error): Error => blame(error, table, changeSets);
  const [deleted, left] = await send([
    {
      table: table.name,
      sql: deleteSql(root, hasUnlocked),
      parameters: [...keyParameters(table, keys), ...(hasUnlocked ? [arrayText(states)] : [])],
      reused: true,
      explain,
    },
    rows.byKeys(keys),
  ]);
  if (deleted!.count > keys.length) throw keyNotUnique(table);
  if (deleted!.count < keys.length) {
    const kept = byPosition(left!.stored);
    const stale = unlocked.find(
      (tracked, i) => tracked && kept[i] && !isSameRow(table, tracked.latest, kept[i]),
    );
    // If an unlocked row is gone, another program may have deleted it first. A locked one can only have gone in our own
    // cascade.
    const lost = stale ?? (left!.stored.length === 0 ? unlocked.find(Boolean) : undefined);
    if (lost) throw staleRowError(lost);
    if (left!.stored.length > 0) throw notWritten(table, 'removed');
  }
  return new Map();
}

/**
 * With `comparesValues`, a further parameter has for each key either null or the values that its row must still have.
 */
function deleteSql(table: Table, comparesValues: boolean): string {
  const { name, keyColumns, mapped } = table;
  const arrays = keyArrays(table);
  const names = keyColumns.map((_, i) => `k${i}`);
  const conditions = keyColumns.map(
    (column, i) => `stored.${column.quoted} = ${keyValue(column, `given.${names[i]}`)}`,
  );
  if (comparesValues) {
    arrays.push(`$${keyColumns.length + 1}::text[]`);
    names.push('texts');
    // Unlike a cast to text, format() spells each type as a query's result does.
    conditions.push(`(given.texts is null or array[${mapped.map(({ quoted }) => `format('%L', stored.${quoted})`).join(', ')}]
      = array(select format('%L', text) from unnest(given.texts::text[]) as text))`);
  }
  return `delete from ${name} as stored using unnest(${arrays.join(', ')}) as given(${names.join(', ')})
    where ${conditions.join(' and ')}`;
}

/**
 * The UPDATE has no casts and no RETURNING, so that domains, views and rules treat it like a statement typed by hand.
 */
function updateOne(table: Table, changeSet: ChangeSet, { columns, values }: ColumnValues): Statement {
  const { keyColumns, version } = table;
  const assignments = columns.map(({ quoted }, i) => `${quoted} = $${i + 1}`);
  // A version can be null in rows that another program inserted.
  if (version)
    assignments.push(
      `${version.quoted} = ${version.type.startsWith('timestamp') ? 'clock_timestamp()' : `coalesce(${version.quoted}, 0) + 1`}`,
    );
  const match = keyColumns.map(({ quoted }, i) => `${quoted} = $${columns.length + i + 1}`);
  return {
    table: table.name,
    sql: `update ${table.name} set ${assignments.join(', ')} where ${match.join(' and ')}`,
    parameters: [...values, ...keyParts(keyOfEntity(table, changeSet.entity)!)],
    reused: true,
    explain: (error) => blame(error, table, [changeSet]),
  };
}

/** Has MikroORM write the change sets, and gives the number of rows that its statements wrote. */
async function countedOrm(
  { send, selection, withOrm }: WriteContext,
  changeSets: ChangeSet[],
): Promise<number> {
  let count = 0;
  const runner: Runner = {
    async run(statement) {
      // RETURNING is removed, because a rule may forbid it and the row is read back anyway.
      const sql = statement.sql.startsWith('update') ? statement.sql.replace(RETURNING, '') : statement.sql;
      const result = sql.startsWith('insert')
        ? await runInsert(send, selection, statement, changeSets)
        : (await send([{ ...statement, sql }]))[0]!;
      if (!statement.sql.startsWith('select')) count += result.count;
      return result;
    },
  };
  await withOrm(changeSets, runner).catch((error: Error) =>
    Promise.reject(blame(error, selection.table, changeSets)),
  );
  return count;
}

async function sendAndReread(
  { send, selection }: WriteContext,
  statements: readonly Statement[],
  changeSets: readonly ChangeSet[],
  check?: (counts: readonly number[]) => void,
): Promise<Map<ChangeSet, StoredRow>> {
  const keyed = changeSets.flatMap((changeSet): [ChangeSet, RowKey][] => {
    const key = keyOfEntity(selection.table, changeSet.entity);
    return key === undefined ? [] : [[changeSet, key]];
  });
  const results = await send([...statements, selection.rows.byKeys(keyed.map(([, key]) => key))]);
  const { stored } = results.pop()!;
  check?.(results.map(({ count }) => count));
  return new Map(stored.map((row) => [keyed[positionOf(row)]![0], row]));
}

function keyNotUnique({ meta, name }: Table): UsageError {
  return new UsageError(
    `Several rows of ${name} have the key of this ${meta.className}. Map a key that is unique.`,
  );
}

export function notWritten({ meta }: Table, verb: string): BreakwaterError {
  return new BreakwaterError('FORBIDDEN', `The database did not let this ${meta.className} be ${verb}.`);
}
