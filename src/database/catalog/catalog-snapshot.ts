import type { EntityName } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { LRUCache } from 'lru-cache';
import { UsageError } from '../../core/usage-error.ts';
import { copyData, fingerprint } from '../../core/values/plain-data.ts';
import { currentManager } from '../orm/bound-manager.ts';
import {
  type ActiveFilter,
  type Condition,
  conditionsOf,
  filtersOf,
  isTenantFilter,
} from '../orm/filters.ts';
import type { KnownLens } from './lens.ts';
import type { RowSecurity } from './row-security.ts';
import { RowSet } from './row-set.ts';
import { Table } from './table.ts';

/** The rows of one table that one lens may see. */
export interface Selection {
  readonly catalogSnapshot: CatalogSnapshot;
  readonly table: Table;
  readonly rows: RowSet;
  /** How many of the rows' conditions come from the entity's own filters. Those of its parents follow them. */
  readonly ownConditions: number;
  readonly lens: KnownLens;
  /** Reads of selections with equal ids may share a pipeline. */
  readonly sharingId: string;
}

/** The filters and the selection that a lens last had on a table. */
interface CachedSelection {
  readonly filters: readonly ActiveFilter[];
  readonly computed: boolean;
  conditionsId?: string | undefined;
  selection?: Selection;
}

interface Entry {
  readonly table: Table;
  readonly all: RowSet;
  /** The keys are weak, so an entry goes when its lens is no longer used. */
  readonly filtered: WeakMap<KnownLens, CachedSelection>;
  readonly ofTenant: WeakMap<KnownLens, CachedSelection>;
  readonly unfiltered: WeakMap<KnownLens, Selection>;
}

const rowSets = new LRUCache<string, RowSet>({ max: 5000 });

/** What PostgreSQL's catalog said of the entities' tables at one moment, for one role and one search path. */
export class CatalogSnapshot {
  readonly security: RowSecurity;
  readonly madeAt: number;
  readonly hasReadonly: boolean;
  readonly isProvisional: boolean;
  readonly #em: EntityManager;
  readonly #borrowed: boolean;
  readonly #entries = new Map<unknown, Entry>();

  constructor(
    { em, borrowed }: { em: EntityManager; borrowed: boolean },
    tables: readonly Table[],
    security: RowSecurity,
    madeAt: number,
  ) {
    this.#em = em;
    this.#borrowed = borrowed;
    this.security = security;
    this.madeAt = madeAt;
    this.hasReadonly = tables.some(({ meta }) => meta.readonly);
    this.isProvisional = tables.some(({ isProvisional }) => isProvisional);
    const sameTable = Map.groupBy(tables, ({ facts }) => facts.oid);
    for (const table of tables) {
      for (const other of sameTable.get(table.facts.oid)!) table.compareWith(other);
      const all = new RowSet(em, table, []);
      this.#entries.set(table.meta.class, {
        table,
        all,
        filtered: new WeakMap(),
        ofTenant: new WeakMap(),
        unfiltered: new WeakMap(),
      });
    }
  }

  get tables(): Table[] {
    return [...new Set(this.#entries.values())].map(({ table }) => table);
  }

  /** Tells whether this snapshot describes the entity's table in `schema`. */
  has(entity: EntityName, schema: string): boolean {
    return this.#entries.get(entity)?.table.isInSchema(schema) ?? false;
  }

  select(entity: EntityName, lens: KnownLens): Selection | Promise<Selection> {
    return this.#select(this.#entryFor(entity), lens, 'filtered');
  }

  /** Selects the rows that pass the tenant's filters, including those that other filters hide. */
  selectForTenant(entity: EntityName, lens: KnownLens): Selection | Promise<Selection> {
    return this.#select(this.#entryFor(entity), lens, 'ofTenant');
  }

  #select(entry: Entry, lens: KnownLens, kind: 'filtered' | 'ofTenant'): Selection | Promise<Selection> {
    let cached = entry[kind].get(lens);
    // The user's own entity manager may have other filters for each request.
    const filters =
      cached && !this.#borrowed
        ? cached.filters
        : filtersOf(currentManager(this.#em), entry.table.meta, lens.filters).filter(
            ({ name }) => kind === 'filtered' || isTenantFilter(lens.filters, name),
          );
    if (!cached) {
      cached = { filters, computed: this.#borrowed || filters.some(({ computed }) => computed) };
      entry[kind].set(lens, cached);
    }
    if (cached.selection && !cached.computed) return cached.selection;
    const conditions = conditionsOf(filters);
    const own = filters.filter(({ ofParent }) => !ofParent).length;
    return conditions instanceof Promise
      ? conditions.then((found) => this.#selectionFor(entry, lens, cached, found, own))
      : this.#selectionFor(entry, lens, cached, conditions, own);
  }

  /** Selects every row that the lens's settings allow, ignoring its filters. */
  selectAll(entity: EntityName, { unfiltered: lens }: KnownLens): Selection {
    const entry = this.#entryFor(entity);
    let selection = entry.unfiltered.get(lens);
    if (!selection) entry.unfiltered.set(lens, (selection = this.#selection(entry.all, lens, 0)));
    return selection;
  }

  #selectionFor(
    entry: Entry,
    lens: KnownLens,
    cached: CachedSelection,
    conditions: Condition[],
    ownConditions: number,
  ): Selection {
    if (conditions.length === 0) return (cached.selection = this.selectAll(entry.table.meta.class, lens));
    const id = fingerprint(conditions);
    if (cached.selection?.rows.conditions.length && id !== undefined && id === cached.conditionsId)
      return cached.selection;

    const made = new RowSet(this.#em, entry.table, id === undefined ? conditions : copyData(conditions));
    const key = entry.table.id + (id ?? made.query().getFormattedQuery());
    const rows = rowSets.get(key) ?? made;
    rowSets.set(key, rows);
    cached.conditionsId = id;
    return (cached.selection =
      cached.selection?.rows === rows ? cached.selection : this.#selection(rows, lens, ownConditions));
  }

  #selection(rows: RowSet, lens: KnownLens, ownConditions: number): Selection {
    const { table } = rows;
    // A formula or a filter may name a view that bypasses policies, so the whole query is checked.
    if (lens.settings)
      this.security.assertGuarded(table.isKeyless ? rows.query().getQuery() : rows.byKeys([]).sql);
    return {
      catalogSnapshot: this,
      table,
      rows,
      ownConditions,
      lens,
      sharingId: `${table.id} ${lens.sharingId}`,
    };
  }

  #entryFor(entity: EntityName): Entry {
    const known = this.#entries.get(entity);
    if (known) return known;
    const entry = this.#entries.get(this.#em.getMetadata().find(entity)?.class);
    if (!entry) {
      const { name } = entity as { name?: string };
      throw new UsageError(
        `${name} is not an entity with a table. List it in \`definitions\`, or in a project, export it from a file in datasources/database/.`,
      );
    }
    this.#entries.set(entity, entry);
    return entry;
  }
}
