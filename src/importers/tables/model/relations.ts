import { camelCase, Names, pascalCase } from '../../source/names.ts';
import type { CatalogForeignKey, CatalogTable } from '../read/catalog-tables.ts';
import { plural } from './inflect.ts';
import type { ColumnModel, RelationModel, TableModel } from './model.ts';
import { RESERVED_FIELDS } from './tables.ts';

type Link = Omit<RelationModel, 'form' | 'name' | 'inverseName'>;

const SIMPLE_KEYS = ['smallint', 'integer', 'bigint', 'uuid', 'text', 'varchar', 'character'];

/** Gives each table its relations to the others, both ways. */
export function relate(tables: readonly TableModel[], catalog: readonly CatalogTable[]): void {
  const byId = new Map(tables.map((table) => [table.catalog.id, table]));
  const links = tables.flatMap((table) => linksOf(table, byId, catalog));
  const names = new Map(
    tables.map((table) => [table, new Names([...RESERVED_FIELDS, ...table.columns.map(({ name }) => name)])]),
  );
  const holders = new Set(links.filter((link) => mayHold(link, links)));

  const named = links.map((link) => ({ link, name: names.get(link.source)!.claim(...candidateNames(link)) }));
  for (const { link, name } of named) {
    const { source, target, isUnique } = link;
    const plain = isUnique ? camelCase(source.name) : plural(camelCase(source.name));
    const qualified = `${plain}By${pascalCase(name)}`;
    const isOnly =
      source !== target &&
      links.filter((each) => each.source === source && each.target === target).length === 1;
    const inverseName =
      isOnly || name === camelCase(target.name)
        ? names.get(target)!.claim(plain, qualified)
        : names.get(target)!.claim(qualified);
    const form = holders.has(link) ? 'holds' : mayStandBeside(link) ? 'beside' : 'absent';
    const relation: RelationModel = { ...link, form, name, inverseName };
    source.relations.push(relation);
    target.referrers.push(relation);
  }
}

function linksOf(
  source: TableModel,
  tables: ReadonlyMap<string, TableModel>,
  all: readonly CatalogTable[],
): Link[] {
  const sameKey = ({ columns, targetId, targetColumns }: CatalogForeignKey): string =>
    JSON.stringify([columns, targetId, targetColumns]);
  const partitions = all.filter(({ bounds, parentIds }) => bounds && parentIds[0] === source.catalog.id);
  // Before PostgreSQL 11 a partitioned table could have no foreign key, so many schemas put them on the partitions.
  const ofPartitions = [
    ...Map.groupBy(
      partitions.flatMap(({ foreignKeys }) => foreignKeys),
      sameKey,
    ).values(),
  ]
    .filter(({ length }) => length >= partitions.length / 2)
    .flat();

  const links = [...source.catalog.foreignKeys, ...ofPartitions].flatMap((catalog): Link | [] => {
    const target = tables.get(catalog.targetId);
    const own = columnsNamed(source, catalog.columns);
    const other = target && columnsNamed(target, catalog.targetColumns);
    if (!target || !own || !other || catalog.hasPeriod) return [];
    // A foreign key to (tenant_id, id) can be reduced to the target's key, id. That holds only if the other columns are
    // not nullable, because PostgreSQL doesn't check a foreign key that has a null.
    const toKey =
      target.key.length > 0 &&
      target.key.every((column) => other.includes(column)) &&
      other.every((column, i) => target.key.includes(column) || !own[i]!.nullable);
    const targetColumns = toKey ? target.key : other;
    const columns = targetColumns.map((column) => own[other.indexOf(column)]!);
    const isUnique = source.catalog.indexes.some(
      (index) => index.unique && index.columns.every((name) => catalog.columns.includes(name!)),
    );
    return {
      catalog,
      isDeclared: source.catalog.foreignKeys.includes(catalog) && columns.length === own.length,
      source,
      target,
      columns,
      targetColumns,
      toKey,
      isUnique,
    };
  });
  const meaning = ({ target, columns, targetColumns }: Link): string =>
    String([target.name, ...[...columns, ...targetColumns].map(({ name }) => name)]);
  return [...Map.groupBy(links, meaning).values()].map(
    (same) => same.find(({ isDeclared }) => isDeclared) ?? same[0]!,
  );
}

function columnsNamed({ columns }: TableModel, names: readonly string[]): ColumnModel[] | undefined {
  const named = names.flatMap((name) => columns.find(({ catalog }) => catalog.name === name) ?? []);
  return named.length === names.length ? named : undefined;
}

/**
 * Whether the relation may replace its column's property. The column must serve only this relation. A column that other
 * rows refer to stays a plain value, so that no key is nested.
 */
function mayHold({ source, columns, targetColumns, toKey }: Link, links: readonly Link[]): boolean {
  const column = columns[0]!;
  const key = targetColumns[0]!;
  const isSimple = ({ type }: ColumnModel): boolean =>
    SIMPLE_KEYS.includes(type.kind) && type.dimensions === 0;
  const family = ({ type }: ColumnModel): string =>
    type.kind.replace('smallint', 'integer').replace('varchar', 'text');
  return (
    toKey &&
    columns.length === 1 &&
    source.key.length > 0 &&
    isSimple(column) &&
    isSimple(key) &&
    family(column) === family(key) &&
    !column.catalog.generated &&
    !column.catalog.identity &&
    links.filter((link) => link.columns.includes(column)).length === 1 &&
    !links.some((link) => link.targetColumns.includes(column))
  );
}

function mayStandBeside({ source, target, columns, targetColumns, toKey }: Link): boolean {
  if (source.key.length === 0 || target.key.length === 0) return false;
  if ([...columns, ...targetColumns].some(({ type }) => type.dimensions > 0)) return false;
  return toKey || (columns.length === 1 && target.key.length === 1);
}

function candidateNames({ target, columns, targetColumns }: Link): [string, ...string[]] {
  const byTarget = camelCase(target.name);
  const qualified = `${byTarget}By${columns.map(({ name }) => pascalCase(name)).join('And')}`;
  // The name comes from the column that differs from its target: in (tenant_id, author_id), that is author_id.
  const distinguishing = columns.filter(
    ({ name }, i) => columns.length === 1 || name !== targetColumns[i]!.name,
  );
  if (distinguishing.length !== 1) return [byTarget, qualified];
  const { name } = distinguishing[0]!;
  const stem = name.replace(/(?<=.)(Id|ID|Uuid|Key|Code|Number|No|Fk|(?<!uu|gu)id)$/, '');
  if (stem !== name) return [stem, byTarget, qualified];
  if (name === 'id') return [byTarget, qualified];
  return [name.toLowerCase().endsWith(byTarget.toLowerCase()) ? `${name}Row` : name + target.name, qualified];
}
