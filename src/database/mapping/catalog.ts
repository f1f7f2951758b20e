import type { EntityMetadata, EntityName, FilterQuery } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { LRUCache } from 'lru-cache';
import { UsageError } from '../../core/usage-error.ts';
import { fingerprint } from '../../core/plain-data.ts';
import { Selection } from './selection.ts';
import type { Table } from './table.ts';
import { DEFAULT_VIEW, type KnownView, type View } from './view.ts';

interface Entry {
  readonly table: Table;
  /** A filter that is a function may read the time or the caller, so it is asked again for each call. */
  readonly computedFilters: boolean;
  readonly selections: LRUCache<string, Selection>;
  unfiltered?: Selection;
}

const SELECTIONS_PER_TABLE = 500;

/** Finds the table behind an entity, and the selection that a view has of it. */
export class Catalog {
  readonly #em: EntityManager;
  readonly #entries = new Map<unknown, Entry>();

  constructor(em: EntityManager) {
    this.#em = em;
  }

  register(tables: readonly Table[]): void {
    for (const table of tables) {
      const filters = [
        ...Object.values(table.meta.filters),
        ...Object.values(this.#em.config.get('filters')),
      ];
      this.#entries.set(table.meta.class, {
        table,
        computedFilters: filters.some(({ cond }) => typeof cond === 'function'),
        selections: new LRUCache({ max: SELECTIONS_PER_TABLE }),
      });
    }
  }

  select(entity: EntityName, view: KnownView): Selection | Promise<Selection> {
    const entry = this.#entryFor(entity);
    return (!entry.computedFilters && entry.selections.get(view.id)) || this.#applyFilters(entry, view);
  }

  /** Every row, whatever the filters say. */
  selectAll(meta: EntityMetadata): Selection {
    const entry = this.#entryFor(meta.class);
    return (entry.unfiltered ??= new Selection(this.#em, entry.table, {}, DEFAULT_VIEW));
  }

  async #applyFilters({ table, computedFilters, selections }: Entry, view: KnownView): Promise<Selection> {
    this.#refuseUnknownFilters(view);
    const found = await this.#em.applyFilters(table.meta.class, {}, { ...view.filters }, 'read');
    const condition = (found ?? {}) as FilterQuery<object>;
    const build = (): Selection => new Selection(this.#em, table, condition, view);
    const id = computedFilters
      ? view.id + (fingerprint(condition) ?? build().query().getFormattedQuery())
      : view.id;
    const selection = selections.get(id) ?? build();
    selections.set(id, selection);
    return selection;
  }

  /** MikroORM ignores a misspelt filter, which would show one tenant the rows of all. */
  #refuseUnknownFilters({ filters = {} }: View): void {
    for (const name of Object.keys(filters)) {
      if (name in this.#em.config.get('filters')) continue;
      if ([...this.#entries.values()].some(({ table }) => name in table.meta.filters)) continue;
      throw new UsageError(`db.with() names the filter "${name}", which no entity has.`);
    }
  }

  #entryFor(entity: EntityName): Entry {
    const entry = this.#entries.get(entity) ?? this.#entries.get(this.#em.getMetadata().find(entity)?.class);
    if (!entry) {
      const { name } = entity as { name?: string };
      throw new UsageError(
        `${name} is not an entity with a table. Export it from a file in datasources/database/.`,
      );
    }
    this.#entries.set(entity, entry);
    return entry;
  }
}
