import type { DatabaseSchema, SchemaHelper } from '@mikro-orm/postgresql';
import type { ExistingObjects } from './existing-objects.ts';

/**
 * MikroORM compares expressions as text, and PostgreSQL prints a name's schema only where the search path lacks it. So a
 * column that an entity spells with every schema, as an imported one does, is here made equal to the column that was found.
 */
export function matchSpellings(
  wanted: DatabaseSchema,
  found: DatabaseSchema,
  existing: ExistingObjects,
  helper: SchemaHelper,
): void {
  for (const table of wanted.getTables()) {
    const object = existing.find(table);
    const foundTable = found.getTable(table.getShortestName(false));
    for (const column of table.getColumns()) {
      // MikroORM turns `'-1'::integer` into a number, and then fails on it as it expects text.
      if (column.default != null) column.default = String(column.default as unknown);
      const foundColumn = foundTable?.getColumn(column.name);
      if (!object || !foundColumn) continue;
      if (object.partlyNotNull.includes(column.name)) column.nullable = foundColumn.nullable;
      if (!Object.hasOwn(object.expressions, column.name)) continue;
      const expression = object.expressions[column.name]!;
      // An entity that names no default leaves the database's as it is.
      if (column.default === String(helper.normalizeDefaultValue(expression, column.length)))
        column.default = null;
      if (['stored', 'virtual'].some((kind) => column.generated === `(${expression}) ${kind}`))
        column.generated = foundColumn.generated;
    }
  }
}
