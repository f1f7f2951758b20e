import pg from 'pg';
import { EMBEDDED_EXTENSIONS } from '../../../database/migrations/embedded-extensions.ts';
import { type CatalogObject, OBJECT_KINDS } from '../read/catalog-objects.ts';
import type { CatalogTable } from '../read/catalog-tables.ts';
import type { DatabaseCatalog } from '../read/read-database.ts';
import type { LeftOut } from './model.ts';
import { ObjectGraph } from './object-graph.ts';
import { defaultsOf, tableObject, tableSql } from './table-sql.ts';

export interface SchemaCopy {
  readonly tables: readonly string[];
  readonly statements: readonly string[];
}

// Matches a collation that names a locale. It is dropped, because other systems lack most of this server's locales.
const LOCALE = / collate (pg_catalog\.)?"(?!(C|POSIX|default|und-x-icu)")[a-z]{2,3}[-_][^"]*"/gi;

/**
 * Plans the statements that create the `wanted` tables and all their dependencies. `others` are the tables that the
 * project's own migrations create. With `everything`, it also copies objects that no table needs, such as a function
 * that only a program calls.
 */
export function planCopy(
  database: DatabaseCatalog,
  wanted: readonly CatalogTable[],
  others: readonly CatalogTable[],
  everything: boolean,
  leftOut: LeftOut[],
): SchemaCopy {
  const tables = new Map(database.tables.map((table) => [tableObject(table).id, table]));
  const objects = [
    ...database.objects,
    ...database.tables.flatMap((table) => [tableObject(table), ...defaultsOf(table, database)]),
  ];
  const graph = new ObjectGraph(objects, database);

  const foreign = new Map<CatalogObject, string>();
  for (const object of objects) {
    if (object.kind === 'extension' && !EMBEDDED_EXTENSIONS.includes(object.name))
      foreign.set(object, `the embedded database lacks the extension ${object.name}`);
    else if (object.sql === null) foreign.set(object, `${object.title} is not written in SQL`);
  }
  for (const table of others)
    foreign.set(
      graph.get(tableObject(table).id)!,
      `the project's own migrations make ${tableObject(table).title}`,
    );
  // An object that uses an uncopyable one can't be copied either. A table is the exception: it gets a placeholder for
  // the missing part.
  for (const [object, reason] of foreign)
    for (const user of graph.usersOf(object))
      if (!foreign.has(user) && !(tables.has(user.id) && !tables.get(user.id)!.query))
        foreign.set(user, reason);

  const isWanted = new Set(wanted.map((table) => tableObject(table).id));
  const seeds = objects.filter(
    ({ id, kind, partOf }) =>
      isWanted.has(id) || kind === 'extension' || (everything && !partOf && !tables.has(id)),
  );
  const ordered = graph.inOrder(
    graph.closure(seeds).sort((a, b) => OBJECT_KINDS.indexOf(a.kind) - OBJECT_KINDS.indexOf(b.kind)),
  );

  const isMissing = (id: string): boolean => foreign.has(graph.get(id)!);
  const statements: string[] = [];
  const copied: CatalogTable[] = [];
  for (const object of ordered) {
    const table = tables.get(object.id);
    const reason = foreign.get(object);
    if (table && !others.includes(table)) {
      copied.push(table);
      statements.push(tableSql(table, { database, isMissing, isStandIn: reason !== undefined, leftOut }));
      if (reason) leftOut.push({ what: `the rows of ${object.title}`, reason });
    } else if (!reason) statements.push(object.sql!);
    else if (
      !table &&
      !others.some((other) => tableObject(other).id === object.partOf) &&
      object.kind !== 'grant'
    )
      leftOut.push({ what: `the ${object.kind} ${object.title}`, reason });
  }
  const refreshes = copied.filter(
    (table) => table.kind === 'materialized view' && !isMissing(tableObject(table).id),
  );
  return {
    tables: copied.map(({ sqlName }) => sqlName),
    statements: [
      ...roleStatements(
        ordered.filter((object) => !foreign.has(object)),
        database,
      ),
      ...statements.filter(Boolean).map((sql) => sql.replaceAll(LOCALE, '')),
      ...refreshes.map(({ sqlName }) => `refresh materialized view ${sqlName}`),
    ],
  };
}

/** Creates the missing roles. Roles belong to the whole server, so an existing one is left as it is. */
function roleStatements(objects: readonly CatalogObject[], { memberships }: DatabaseCatalog): string[] {
  const roles = [...new Set(objects.flatMap((object) => object.roles))]
    .filter((role) => !role.startsWith('pg_'))
    .sort();
  const isNew = (role: string): string => `to_regrole(${pg.escapeLiteral(role)}) is null`;
  const parentsOf = (role: string): string[] =>
    memberships.filter((each) => each.member === role && roles.includes(each.role)).map((each) => each.role);
  const withParents = (role: string): string[] => [...parentsOf(role).flatMap(withParents), role];
  return [...new Set(roles.flatMap(withParents))].map((role) => {
    const parents = parentsOf(role).join(', ');
    const body = `begin if ${isNew(role)} then create role ${role}${parents && ` in role ${parents}`}; end if; end`;
    return `do ${body.includes('$') ? pg.escapeLiteral(body) : `$$ ${body} $$`}`;
  });
}
