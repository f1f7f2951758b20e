import { DatabaseSchema, type EntityManager } from '@mikro-orm/postgresql';
import type { ExistingObjects } from './existing-objects.ts';

/**
 * Introspects the objects that `wanted` names. One that the search path finds outside `public` is renamed to match
 * `wanted`.
 */
export async function readFoundSchema(
  em: EntityManager,
  wanted: DatabaseSchema,
  existing: ExistingObjects,
): Promise<DatabaseSchema> {
  const schemas = [...new Set([...existing.schemas, ...wanted.getNamespaces()])];
  const found = await DatabaseSchema.create(
    em.getConnection(),
    em.getPlatform(),
    em.config,
    undefined,
    schemas,
  );
  found.setNamespaces(new Set(existing.schemas));

  const counterparts = <Part extends { schema?: string; name: string }>(parts: Part[], among: Part[]) =>
    parts.flatMap((part) => {
      const { schema, name } = existing.find(part) ?? {};
      const counterpart = among.find((other) => other.schema === schema && other.name === name);
      return counterpart ? [{ counterpart, schema: part.schema ?? 'public' }] : [];
    });
  const enums = found.getNativeEnums();
  const tablePairs = counterparts(wanted.getTables(), found.getTables());
  const viewPairs = counterparts(wanted.getViews(), found.getViews());
  const enumPairs = counterparts(Object.values(wanted.getNativeEnums()), Object.values(enums));
  found.setTables(tablePairs.map(({ counterpart }) => counterpart));
  found.setViews(viewPairs.map(({ counterpart }) => counterpart));

  const moved = new Map<string, string>();
  for (const { counterpart, schema } of [...tablePairs, ...viewPairs, ...enumPairs]) {
    if (counterpart.schema === schema) continue;
    moved.set(`${counterpart.schema}.${counterpart.name}`, counterpart.name);
    Object.assign(counterpart, { schema });
  }
  for (const [qualified, name] of moved) if (enums[qualified]) enums[name] = enums[qualified];
  for (const table of found.getTables()) {
    // MikroORM looks a column's name up in a plain object, and finds something for `constructor`.
    for (const column of table.getColumns()) if (!Array.isArray(column.enumItems)) column.enumItems = [];
    for (const key of Object.values(table.getForeignKeys())) {
      const name = moved.get(key.referencedTableName);
      if (name) key.referencedTableName = `public.${name}`;
    }
  }
  return found;
}
