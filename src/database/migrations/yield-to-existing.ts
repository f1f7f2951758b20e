import type { Column, DatabaseSchema, DatabaseTable, SchemaComparator } from '@mikro-orm/postgresql';
import {
  ENUM,
  type ExistingObject,
  type ExistingObjects,
  MATERIALIZED_VIEW,
  TABLE,
  VIEW,
} from './existing-objects.ts';

export interface Comparison {
  readonly wanted: DatabaseSchema;
  readonly found: DatabaseSchema;
  readonly existing: ExistingObjects;
  readonly comparator: SchemaComparator;
}

/**
 * Removes from `wanted` whatever the database has in another form or would refuse, and gives a note for each. MikroORM
 * compares tables only with tables, so it takes a view or a type of the same name for a missing table.
 */
export function yieldToExisting(comparison: Comparison): string[] {
  const notes = [...yieldNames(comparison)];
  for (const table of comparison.wanted.getTables()) {
    notes.push(...yieldColumns(table, comparison), ...yieldIndexes(table, comparison));
  }
  // Foreign keys come last, because one may refer to a unique index that the draft adds.
  for (const table of comparison.wanted.getTables()) notes.push(...yieldForeignKeys(table, comparison));
  return notes;
}

function* yieldNames({ wanted, found, existing }: Comparison): Generator<string> {
  for (const table of wanted.getTables()) {
    const object = existing.find(table);
    if (!object || (object.kind === TABLE && found.hasTable(table.getShortestName(false)))) continue;
    wanted.setTables(wanted.getTables().filter((other) => other !== table));
    const lacking = table.getColumns().filter(({ name }) => !object.columns.includes(name));
    const kind = object.kind === TABLE ? 'a table that this role has no right to' : object.kind;
    const lacks = lacking.length > 0 ? `, and lacks ${lacking.map(({ name }) => name).join(', ')}` : '';
    yield `${nameOf(object)} is ${kind}${lacks}`;
  }
  for (const view of wanted.getViews()) {
    const object = existing.find(view);
    const kind = view.materialized ? MATERIALIZED_VIEW : VIEW;
    if (!object || object.kind === kind) continue;
    wanted.setViews(wanted.getViews().filter((other) => other !== view));
    yield `${nameOf(object)} is ${object.kind}, but mapped as ${kind}`;
  }
  const enums = wanted.getNativeEnums();
  for (const [key, nativeEnum] of Object.entries(enums)) {
    const object = existing.find(nativeEnum);
    if (!object || object.kind === ENUM) continue;
    delete enums[key];
    yield `${nameOf(object)} is ${object.kind}, but mapped as ${ENUM}`;
  }
}

/** Keeps the database's definition of a column that is generated, or that has a domain or another enum as its type. */
function* yieldColumns(table: DatabaseTable, { found, existing, comparator }: Comparison): Generator<string> {
  const foundTable = found.getTable(table.getShortestName(false));
  if (!foundTable) return;
  for (const column of table.getColumns()) {
    const foundColumn = foundTable.getColumn(column.name);
    if (!foundColumn) continue;
    const domain = existing.find(table)?.domains[column.name];
    const isOtherEnum = bareName(foundColumn.nativeEnumName) !== bareName(column.nativeEnumName);
    // MikroORM would report a changed type if only one side names the enum's schema.
    if (column.nativeEnumName && !isOtherEnum)
      column.ignoreSchemaChanges = [...(column.ignoreSchemaChanges ?? []), 'type'];
    if (!domain && !isOtherEnum && !foundColumn.generated && !column.generated) continue;

    const changed = comparator.diffColumn(foundColumn, column, foundTable);
    const namesType = [domain, bareName(foundColumn.type)].includes(bareName(column.type));
    const differs =
      (changed.has('type') && !namesType) ||
      (changed.has('generated') && column.generated) ||
      (changed.has('default') && column.default != null) ||
      changed.has('nullable');
    if (differs) {
      yield `${table.getShortestName()}.${column.name} is ${formOf(foundColumn, domain)}, and defined otherwise by its entity`;
    }
    if (column.enumItems && (domain || foundColumn.nativeEnumName)) {
      table.setChecks(table.getChecks().filter(({ columnName }) => columnName !== column.name));
    }
    table.addColumn({ ...foundColumn, comment: column.comment });
  }
}

function* yieldIndexes(table: DatabaseTable, { found, existing }: Comparison): Generator<string> {
  const foundTable = found.getTable(table.getShortestName(false));
  const partitionKey = existing.find(table)?.partitionKey ?? [];
  for (const index of table.getIndexes()) {
    if (foundTable?.hasIndex(index.keyName) || (index.primary && foundTable?.hasPrimaryKey())) continue;
    const isSameKey = (key: readonly string[]): boolean =>
      String(key.toSorted()) === String(index.columnNames.toSorted());
    // A unique key serves an entity as well, and making it primary would change another program's table.
    if (index.primary && existing.find(table)?.uniqueKeys.some(isSameKey)) {
      table.setIndexes(table.getIndexes().filter((other) => other !== index));
      continue;
    }
    // PostgreSQL finds a free name for a primary key.
    const holder = index.primary ? undefined : existing.find({ schema: table.schema, name: index.keyName });
    const fits =
      !(index.unique || index.primary) ||
      partitionKey.every((name) => name && index.columnNames.includes(name));
    if (fits && !holder) continue;
    table.setIndexes(table.getIndexes().filter(({ keyName }) => keyName !== index.keyName));
    const reason = holder ? `${holder.kind} has its name` : 'it lacks the partition key';
    yield `${index.keyName} of ${table.getShortestName()} can't be made, as ${reason}`;
  }
}

function* yieldForeignKeys(table: DatabaseTable, { wanted, existing }: Comparison): Generator<string> {
  const keys = table.getForeignKeys();
  for (const [name, { referencedTableName, referencedColumnNames }] of Object.entries(keys)) {
    const [targetName = '', schema] = referencedTableName.split('.').reverse();
    const target = existing.find({ schema, name: targetName });
    if (!target) continue;
    const added = (wanted.getTable(referencedTableName)?.getIndexes() ?? [])
      .filter((index) => (index.primary ? target.uniqueKeys.length === 0 : index.unique && !index.where))
      .map(({ columnNames }) => columnNames);
    const referenced = String(referencedColumnNames.toSorted());
    const isUnique = [...target.uniqueKeys, ...added].some((key) => String(key.toSorted()) === referenced);
    if (isUnique && target.kind !== MATERIALIZED_VIEW) continue;
    delete keys[name];
    const reason = target.kind === TABLE ? `has no unique key on ${referenced}` : `is ${target.kind}`;
    yield `${name} of ${table.getShortestName()} can't be made, as ${nameOf(target)} ${reason}`;
  }
}

export function bareName(type: string | undefined): string | undefined {
  return type?.replaceAll('"', '').split('.').at(-1);
}

function nameOf({ schema, name }: ExistingObject): string {
  return schema === 'public' ? name : `${schema}.${name}`;
}

function formOf({ generated, type }: Column, domain: string | undefined): string {
  if (generated) return /^(by default as )?identity/.test(generated) ? 'an identity' : 'generated';
  return domain ? `of the domain ${domain}` : type;
}
