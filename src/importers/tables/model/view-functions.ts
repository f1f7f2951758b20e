import type { CatalogFunction } from '../read/catalog-functions.ts';
import type { DatabaseCatalog } from '../read/read-database.ts';
import type { Sources } from '../read/view-lineage.ts';

/**
 * A function that may read any table, and that these sources call, directly or through other views. No function's text is
 * searched, as a function can build its SQL or call another in ways that no search would find.
 */
export function functionBehind(sources: Sources, database: DatabaseCatalog): CatalogFunction | undefined {
  const reached = new Set([sources]);
  for (const { functionIds, columns } of reached) {
    for (const id of functionIds) if (database.functions.has(id)) return database.functions.get(id);
    for (const { tableId, number } of columns)
      for (const [own, lineage] of database.views.get(tableId)?.columns ?? [])
        if (number === 0 || number === own) reached.add(lineage);
  }
  return undefined;
}
