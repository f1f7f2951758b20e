import type { CatalogTable } from '../read/catalog-tables.ts';
import type { DatabaseCatalog } from '../read/read-database.ts';
import { titleOf } from './tables.ts';
import { functionBehind, mayReadTable } from './view-functions.ts';

/**
 * Finds the tables and views that would reveal rows which row-level security hides, each with the reason and the fix.
 * Every table is examined, as the leak may lead through one that is not imported.
 */
export function findUnprotected(database: DatabaseCatalog): Map<CatalogTable, string> {
  const reasons = new Map<CatalogTable, string>();
  const reached = new Set(database.tables.filter(({ isProtected }) => isProtected));
  if (reached.size === 0) return reasons;
  const add = (table: CatalogTable, reason: string): void => {
    if (table.isProtected || reasons.has(table)) return;
    reasons.set(table, reason);
    reached.add(table);
  };
  const named = (table: CatalogTable): string =>
    `${titleOf(table)}, which ${table.isProtected ? 'has policies' : 'leads to protected rows'}`;
  const addPolicy = ({ kind, sqlName }: CatalogTable): string =>
    kind === 'table'
      ? `Run \`alter table ${sqlName} enable row level security, force row level security\`, and create a policy on it`
      : 'A foreign table can have no policy, so serve it with a resolver of your own';

  // The first pass finds tables whose own rows belong to protected rows. A loop over a Set also visits the items added
  // during it.
  for (const source of reached)
    for (const table of database.tables) {
      if (table.foreignKeys.some(({ targetId }) => targetId === source.id))
        add(table, `it refers to ${named(source)}, and has no policy itself. ${addPolicy(table)}`);
      if (table.parentIds.includes(source.id))
        add(table, `it is a child of ${named(source)}, and has no policy itself. ${addPolicy(table)}`);
      if (source.bounds && source.parentIds.includes(table.id))
        add(table, `it has the partition ${named(source)}, and has no policy itself. ${addPolicy(table)}`);
    }

  for (const view of database.tables) {
    const rows = database.views.get(view.id)?.rows;
    const called = rows && functionBehind(rows, database, (each) => mayReadTable(each, database));
    if (called)
      add(
        view,
        `its rows depend on ${called.title}, which may read past policies. Put that function's SQL into the view itself, or if it reads no table, write its body as \`return …\``,
      );
  }

  // The second pass finds those that only show such rows: a parent table shows its children's rows under its own
  // policies, and a view shows its tables' rows. A view that obeys the policies is followed too, as a materialized view
  // may store its rows.
  for (let known = 0; known < reached.size + reasons.size;) {
    known = reached.size + reasons.size;
    for (const source of reached)
      for (const table of database.tables) {
        if (source.parentIds.includes(table.id))
          add(table, `it shows the rows of ${named(source)}, and has no policy itself. ${addPolicy(table)}`);
        const read = table.reads.find(({ tableId }) => tableId === source.id);
        if (!read) continue;
        reached.add(table);
        if (reasons.has(source))
          add(table, `it reads ${named(source)}. Protect that, or read a table with policies instead`);
        else if (table.kind === 'materialized view')
          add(table, `it stores rows of ${named(source)}. Make it a view \`with (security_invoker = true)\``);
        else if (source.isProtected && !read.obeysPolicies)
          add(
            table,
            `it reads ${named(source)}, as its owner. Run \`alter view ${table.sqlName} set (security_invoker = true)\``,
          );
      }
  }
  return reasons;
}
