import type { EntityMetadata, EntityProperty } from '@mikro-orm/core';
import pg from 'pg';
import { StartupError } from '../../core/startup-error.ts';
import type { Runner } from '../connections/driver.ts';

export interface Column {
  readonly name: string;
  readonly quoted: string;
  /** As the database has it, without a length: a cast to `varchar(n)` would cut text instead of refusing it. */
  readonly type: string;
}

/** An entity, joined with what the database says of its table. */
export interface Table {
  readonly meta: EntityMetadata;
  /** Quoted, and qualified where the entity names a schema. */
  readonly name: string;
  readonly columns: ReadonlyMap<string, Column>;
  readonly keyColumns: readonly Column[];
  /** One for each key column; where a relation is part of the key, its target's own key. */
  readonly keyProperties: readonly EntityProperty[];
  /** Triggers, generated columns or formulas: any write may change values that it doesn't name. */
  readonly computes: boolean;
  /** Properties whose columns round what they are given. */
  readonly rounded: readonly string[];
}

// 17 in tgtype is a row trigger on UPDATE.
const COLUMN_TYPES = `
  select wanted.name as table, attname as name, format_type(coalesce(nullif(typbasetype, 0), atttypid), -1) as type,
    exists (select from pg_trigger where tgrelid = attrelid and not tgisinternal and tgtype & 17 = 17) as triggered
  from unnest($1::text[]) as wanted(name)
  join pg_attribute on attrelid = to_regclass(wanted.name) and attnum > 0 and not attisdropped
  join pg_type on pg_type.oid = atttypid`;

interface FoundColumn extends Omit<Column, 'quoted'> {
  readonly table: string;
  readonly triggered: boolean;
}

/** Reports every table and column that an entity maps and the database lacks. */
export async function inspectTables(runner: Runner, entities: readonly EntityMetadata[]): Promise<Table[]> {
  const stored = entities.filter(
    (meta) => meta.tableName && !meta.virtual && !meta.embeddable && meta.schema !== '*',
  );
  const { rows } = await runner.run({ sql: COLUMN_TYPES, parameters: [[...new Set(stored.map(tableName))]] });
  const found = Map.groupBy(rows as unknown as FoundColumn[], ({ table }) => table);

  const tables = stored.map((meta): Table => {
    const columns = new Map<string, Column>();
    const described = found.get(tableName(meta)) ?? [];
    for (const { name, type } of described) {
      columns.set(name, { name, type, quoted: pg.escapeIdentifier(name) });
    }
    const keyColumns = meta
      .getPrimaryProps()
      .flatMap(({ fieldNames }) => fieldNames.flatMap((name) => columns.get(name) ?? []));
    const rounds = ({ fieldNames }: EntityProperty): boolean =>
      /^(numeric|real)$/.test(columns.get(fieldNames?.[0] ?? '')?.type ?? '');
    const computes =
      described.some(({ triggered }) => triggered) ||
      meta.props.some((prop) => !prop.primary && (prop.generated || prop.formula || prop.returning));
    return {
      meta,
      name: tableName(meta),
      columns,
      keyColumns,
      keyProperties: meta.getPrimaryProps(true),
      computes,
      rounded: meta.props.filter(rounds).map(({ name }) => name),
    };
  });

  const problems = tables.flatMap(missingParts);
  if (problems.length === 0) return tables;
  throw new StartupError(
    'The database lacks what these entities map. `breakwater migration create` adds it:',
    problems,
  );
}

function tableName({ schema, tableName: name }: EntityMetadata): string {
  return (schema ? [schema, name] : [name]).map((part) => pg.escapeIdentifier(part)).join('.');
}

function missingParts({ meta, name, columns }: Table): string[] {
  if (columns.size === 0) return [`${meta.className}: there is no table ${name}`];
  return (meta.ownProps ?? meta.props)
    .filter((prop) => prop.kind === 'scalar' && prop.persist !== false && !prop.formula && !prop.embedded)
    .filter(({ fieldNames }) => fieldNames?.some((field) => !columns.has(field)))
    .map((prop) => `${meta.className}.${prop.name}: ${name} has no column ${prop.fieldNames.join(', ')}`);
}
