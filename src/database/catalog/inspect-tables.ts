import type { EntityMetadata } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { asBusy, isLockTimeout } from '../connections/failures.ts';
import type { Send } from '../send.ts';
import { isKeyless } from './keyless.ts';
import { factsPipeline, type TableFacts } from './table-facts.ts';
import { Table, tableName } from './table.ts';

export function storedEntities(em: EntityManager): EntityMetadata[] {
  return [...em.getMetadata().getAll().values()].filter(
    (meta) => meta.tableName && (!meta.virtual || isKeyless(meta)) && !meta.embeddable,
  );
}

export async function inspectTables(
  em: EntityManager,
  send: Send,
  entities: readonly EntityMetadata[],
  otherSchema: string | undefined,
): Promise<Table[]> {
  const nameOf = (meta: EntityMetadata): string => tableName(em, meta, otherSchema);
  const found = (await send(factsPipeline([...new Set(entities.map(nameOf))]))).at(-1)!
    .rows as unknown as TableFacts[];
  const facts = new Map(found.map((each) => [each.name, each]));
  return entities.flatMap((meta) => {
    const known = facts.get(nameOf(meta));
    return known?.columns ? new Table(em, meta, known, otherSchema) : [];
  });
}

/** The catalog can't say whether a view's rows can be locked, so this has PostgreSQL plan a locking query on each. */
export async function tryLockingViews(send: Send, tables: readonly Table[]): Promise<void> {
  for (const table of tables.filter(({ facts, isKeyless }) => facts.isView && facts.mayLock && !isKeyless)) {
    await send([{ sql: `explain select from ${table.name} for no key update` }]).catch((error: unknown) => {
      if (isLockTimeout(error)) table.isProvisional = true;
      else if (asBusy(error)) throw error;
      else table.lockable = false;
    });
  }
}
