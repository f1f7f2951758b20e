import { type ChangeSet, type EntityProperty, Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { Runner } from '../connections/driver.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { columnText, keyOf, keyParameters } from '../mapping/row-key.ts';
import { POSITION } from '../mapping/selection.ts';
import { type Fields, isToOne } from '../mapping/snapshot.ts';
import type { Column, Table } from '../mapping/table.ts';

export type Update = ChangeSet<Fields>;
export type WriteUpdates = (updates: Update[]) => Promise<void>;

/**
 * Takes over the UPDATEs of `em`, and returns the same writer for those who have computed their own change sets.
 * MikroORM's batched UPDATE is a SELECT and then a CASE over inlined values, planned anew each time. Plain column
 * values go instead in one prepared statement; anything else is left to MikroORM.
 */
export function takeOverUpdates(em: EntityManager, runner: Runner, catalog: Catalog): WriteUpdates {
  const persister = em.getUnitOfWork().getChangeSetPersister();
  const original = persister.executeUpdates.bind(persister);
  const writeWithOrm: typeof original = (updates, batched, options, withSchema) => {
    // The rows are locked and already compared. MikroORM's own check of the version could only raise false
    // alarms, as after our own triggers or on microseconds; without one it skips the check and reads the new one back.
    for (const { entity, meta } of updates as Update[])
      if (meta.ownsVersionProperty()) entity[meta.versionProperty] = undefined;
    return original(updates, batched, options, withSchema);
  };

  const write: WriteUpdates = async (updates) => {
    const byColumns = Map.groupBy(updates, (update) => (isPlain(update) ? shapeOf(update) : undefined));
    for (const [shape, group] of byColumns) {
      const [{ meta }] = group as [Update];
      if (shape) await writePlain(em, runner, catalog.selectAll(meta).table, group);
      else await writeWithOrm(group, true, { ctx: em.getTransactionContext() });
    }
  };
  persister.executeUpdates = (updates, batched, options, withSchema) =>
    // Unbatched updates have an order that matters. `withSchema` is MikroORM calling itself.
    batched && !withSchema ? write(updates as Update[]) : writeWithOrm(updates, batched, options, withSchema);
  return write;
}

function shapeOf({ meta, payload }: Update): string {
  return `${meta.className} ${Object.keys(payload).join(' ')}`;
}

function isPlain({ meta, payload, schema }: Update): boolean {
  if (meta.inheritanceType === 'tpt' || meta.concurrencyCheckKeys.size > 0) return false;
  // The same entity in another schema, as `em.fork({ schema })` gives.
  if ((schema ?? 'public') !== (meta.schema ?? 'public')) return false;
  return Object.entries(payload).every(([name, value]) => {
    const prop = meta.properties[name];
    if (!prop || prop.primary || prop.version || prop.fieldNames.length !== 1) return false;
    if ((prop.kind !== 'scalar' && !isToOne(prop)) || prop.hasConvertToDatabaseValueSQL) return false;
    return value == null || columnText(value) !== undefined;
  });
}

async function writePlain(em: EntityManager, runner: Runner, table: Table, updates: Update[]): Promise<void> {
  const { meta } = table;
  const changed = Object.keys((updates[0] as Update).payload);
  const returned = meta.props.filter(
    (prop) => !prop.primary && (prop.version || prop.generated || prop.returning),
  );

  const platform = em.getPlatform();
  // The platform knows which time zone a timestamp column without one is meant in.
  const text = (value: unknown): string | null =>
    value instanceof Date ? platform.escape(value).slice(1, -1) : (columnText(value) ?? null);
  const parameters = [
    ...keyParameters(
      table,
      updates.map(({ entity }) => keyOf(entity)),
    ),
    ...changed.map((name) => updates.map(({ payload }) => text(payload[name]))),
  ];
  const sql = updateStatement(table, changed, returned);
  const { rows } = await runner.run({ sql, parameters, reused: true });
  if (rows.length < updates.length) {
    throw new Error(
      `The database updated no row for a ${meta.className}: it is gone, or a trigger or a policy refused.`,
    );
  }

  const persister = em.getUnitOfWork().getChangeSetPersister();
  for (const { [POSITION]: position, ...row } of rows) {
    const update = updates[position as number] as Update;
    if (Utils.hasObjectKeys(row)) persister.mapReturnedValues(update.entity, update.payload, row, meta);
    update.persisted = true;
  }
}

function updateStatement(
  table: Table,
  changed: readonly string[],
  returned: readonly EntityProperty[],
): string {
  const { meta, keyColumns } = table;
  const columnOf = (name: string): Column =>
    table.columns.get(meta.properties[name]?.fieldNames[0] ?? '') as Column;
  const inputs: string[] = [];
  const input = ({ type }: Column): string =>
    `given.c${inputs.push(`(select $${inputs.length + 1}::text[])`)}::${type}`;

  // ANY, because a plain = invites a hash join that scans a small table whole for each row that is written.
  const conditions = keyColumns.map((column) => `target.${column.quoted} = any(array[${input(column)}])`);
  const assignments = changed.map(columnOf).map((column) => `${column.quoted} = ${input(column)}`);
  if (meta.versionProperty) {
    const { quoted, type } = columnOf(meta.versionProperty);
    // A version can be null in rows that another program inserted.
    assignments.push(
      `${quoted} = ${type.startsWith('timestamp') ? 'clock_timestamp()' : `coalesce(target.${quoted}, 0) + 1`}`,
    );
  }
  const outputs = returned.map(({ name }) => `, target.${columnOf(name).quoted}`).join('');
  return `update ${table.name} as target set ${assignments.join(', ')}
    from unnest(${inputs.join(', ')}) with ordinality as given(${inputs.map((_, i) => `c${i + 1}`).join(', ')}, n)
    where ${conditions.join(' and ')}
    returning given.n::int - 1 as ${POSITION}${outputs}`;
}
