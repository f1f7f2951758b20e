import type { CatalogFunction } from '../read/catalog-functions.ts';
import type { DatabaseCatalog } from '../read/read-database.ts';
import { type Sources, usesOf } from '../read/view-lineage.ts';

/**
 * Finds a function that may read any table and that these sources call, directly or through other views. Function
 * bodies aren't searched, because they can build SQL or call others in ways that no search would find.
 */
export function functionBehind(
  sources: Sources,
  database: DatabaseCatalog,
  counts: (called: CatalogFunction) => boolean = () => true,
): CatalogFunction | undefined {
  const reached = new Set([sources]);
  for (const { functionIds, columns } of reached) {
    for (const id of functionIds) {
      const called = database.functions.get(id);
      if (called && counts(called)) return called;
    }
    for (const { tableId, number } of columns)
      for (const [own, lineage] of database.views.get(tableId)?.columns ?? [])
        if (number === 0 || number === own) reached.add(lineage);
  }
  return undefined;
}

/** False only where the stored bodies of this function, and of all that it calls, prove that it reads no table. */
export function mayReadTable(called: CatalogFunction, { functions }: DatabaseCatalog): boolean {
  const reached = new Set([called]);
  for (const { tree } of reached) {
    if (tree === null) return true;
    const { readsTable, functionIds } = usesOf(tree);
    if (readsTable) return true;
    for (const id of functionIds) if (functions.has(id)) reached.add(functions.get(id)!);
  }
  return false;
}
