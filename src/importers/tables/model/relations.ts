import { camelCase, Names, pascalCase } from '../../source/names.ts';
import type { FoundForeignKey, FoundTable } from '../read/catalog-tables.ts';
import { plural } from './inflect.ts';
import type { Column, Relation, Table } from './model.ts';
import { RESERVED_FIELDS } from './tables.ts';

type Link = Omit<Relation, 'form' | 'name' | 'inverseName'>;

const SIMPLE_KEYS = ['smallint', 'integer', 'bigint', 'uuid', 'text', 'varchar', 'character'];

/** Gives each table its relations to the others, both ways. */
export function relate(tables: readonly Table[], found: readonly FoundTable[]): void {
  const byId = new Map(tables.map((table) => [table.found.id, table]));
  const links = tables.flatMap((table) => linksOf(table, byId, found));
  const names = new Map(
    tables.map((table) => [table, new Names([...RESERVED_FIELDS, ...table.columns.map(({ name }) => name)])]),
  );
  const holders = new Set(links.filter((link) => mayHold(link, links)));

  const named = links.map((link) => ({ link, name: names.get(link.source)!.claim(...wishesFor(link)) }));
  for (const { link, name } of named) {
    const { source, target, isUnique } = link;
    const plain = isUnique ? camelCase(source.name) : plural(camelCase(source.name));
    const told = `${plain}By${pascalCase(name)}`;
    const isOnly =
      source !== target &&
      links.filter((each) => each.source === source && each.target === target).length === 1;
    const inverseName =
      isOnly || name === camelCase(target.name)
        ? names.get(target)!.claim(plain, told)
        : names.get(target)!.claim(told);
    const form = holders.has(link) ? 'holds' : mayStandBeside(link) ? 'beside' : 'absent';
    const relation: Relation = { ...link, form, name, inverseName };
    source.relations.push(relation);
    target.referrers.push(relation);
  }
}

function linksOf(source: Table, tables: ReadonlyMap<string, Table>, all: readonly FoundTable[]): Link[] {
  const sameKey = ({ columns, targetId, targetColumns }: FoundForeignKey): string =>
    JSON.stringify([columns, targetId, targetColumns]);
  const partitions = all.filter(({ bounds, parentIds }) => bounds && parentIds[0] === source.found.id);
  // Before PostgreSQL 11 a partitioned table could have no foreign key, so many schemas put them on the partitions.
  const ofPartitions = [
    ...Map.groupBy(
      partitions.flatMap(({ foreignKeys }) => foreignKeys),
      sameKey,
    ).values(),
  ]
    .filter(({ length }) => length >= partitions.length / 2)
    .flat();

  const links = [...source.found.foreignKeys, ...ofPartitions].flatMap((found): Link | [] => {
    const target = tables.get(found.targetId);
    const [own, other] = [
      columnsNamed(source, found.columns),
      target && columnsNamed(target, found.targetColumns),
    ];
    if (!target || !own || !other || found.hasPeriod) return [];
    // Of (tenant_id, id), the key alone names the row. With a null in the rest, nothing is checked or referred to.
    const toKey =
      target.key.length > 0 &&
      target.key.every((column) => other.includes(column)) &&
      other.every((column, i) => target.key.includes(column) || !own[i]!.nullable);
    const targetColumns = toKey ? target.key : other;
    const columns = targetColumns.map((column) => own[other.indexOf(column)]!);
    const isUnique = source.found.indexes.some(
      (index) => index.unique && index.columns.every((name) => found.columns.includes(name!)),
    );
    return {
      found,
      isDeclared: source.found.foreignKeys.includes(found) && columns.length === own.length,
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

function columnsNamed({ columns }: Table, names: readonly string[]): Column[] | undefined {
  const named = names.flatMap((name) => columns.find(({ found }) => found.name === name) ?? []);
  return named.length === names.length ? named : undefined;
}

/** Only a column that means nothing but "that row". What other rows refer to stays a plain value, so no key is nested. */
function mayHold({ source, columns, targetColumns, toKey }: Link, links: readonly Link[]): boolean {
  const [column, key] = [columns[0]!, targetColumns[0]!];
  const isSimple = ({ type }: Column): boolean => SIMPLE_KEYS.includes(type.kind) && type.dimensions === 0;
  const family = ({ type }: Column): string =>
    type.kind.replace('smallint', 'integer').replace('varchar', 'text');
  return (
    toKey &&
    columns.length === 1 &&
    source.key.length > 0 &&
    isSimple(column) &&
    isSimple(key) &&
    family(column) === family(key) &&
    !column.found.generated &&
    !column.found.identity &&
    links.filter((link) => link.columns.includes(column)).length === 1 &&
    !links.some((link) => link.targetColumns.includes(column))
  );
}

function mayStandBeside({ source, target, columns, targetColumns, toKey }: Link): boolean {
  if (source.key.length === 0 || target.key.length === 0) return false;
  if ([...columns, ...targetColumns].some(({ type }) => type.dimensions > 0)) return false;
  return toKey || (columns.length === 1 && target.key.length === 1);
}

function wishesFor({ target, columns, targetColumns }: Link): [string, ...string[]] {
  const byTarget = camelCase(target.name);
  const told = `${byTarget}By${columns.map(({ name }) => pascalCase(name)).join('And')}`;
  // Of (tenant_id, author_id), the second says what is meant.
  const telling = columns.filter(({ name }, i) => columns.length === 1 || name !== targetColumns[i]!.name);
  if (telling.length !== 1) return [byTarget, told];
  const { name } = telling[0]!;
  const stem = name.replace(/(?<=.)(Id|ID|Uuid|Key|Code|Number|No|Fk|(?<!uu|gu)id)$/, '');
  if (stem !== name) return [stem, byTarget, told];
  if (name === 'id') return [byTarget, told];
  return [name.toLowerCase().endsWith(byTarget.toLowerCase()) ? `${name}Row` : name + target.name, told];
}
