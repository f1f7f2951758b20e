import { type EntityData, EventType, type FilterQuery, raw } from '@mikro-orm/core';
import type { EntityManager, QueryBuilder } from '@mikro-orm/postgresql';
import type { Row, Statement } from '../connections/driver.ts';
import type { KnownView } from './view.ts';
import { keyParameters, type RowKey } from './row-key.ts';
import { rowConverter } from './row-converter.ts';
import type { Fields } from './snapshot.ts';
import type { Table } from './table.ts';

export type Locking = 'none' | 'wait' | 'skip';

/** Which key, or which of several queries, a row answers. Counted from 0. */
export const POSITION = 'breakwater_position';

export const ALIAS = 'e';

/** The rows of one table that one view may see. Work is shared only within one selection. */
export class Selection {
  readonly id = crypto.randomUUID();
  readonly table: Table;
  readonly view: KnownView;
  /** Hooks may depend on the caller, so they run for each one in its own scope. */
  readonly hasHooks: boolean;
  /** Only MikroORM's flush can write it: it has hooks, or its columns are in several tables. */
  readonly needsFlush: boolean;
  /** Only for a plain entity without hooks. */
  readonly convert: ((row: Row) => Fields) | undefined;
  readonly #em: EntityManager;
  readonly #condition: FilterQuery<object>;
  readonly #byKeys: Readonly<Record<Locking, string>>;
  readonly #builder: QueryBuilder<object>;
  /** Every name in the joins and the WHERE that filter it. */
  readonly #filterWords: ReadonlySet<string>;

  constructor(em: EntityManager, table: Table, condition: FilterQuery<object>, view: KnownView) {
    this.table = table;
    this.view = view;
    const family = [...em.getMetadata().getAll().values()].filter(({ root }) => root === table.meta.root);
    const events = em.getEventManager();
    this.hasHooks = family.some((meta) =>
      Object.values(EventType).some((event) => events.hasListeners(event, meta)),
    );
    this.needsFlush = this.hasHooks || table.meta.inheritanceType === 'tpt';
    this.convert = this.hasHooks ? undefined : rowConverter(em, table.meta);
    this.#em = em;
    this.#condition = condition;
    const filtered = this.query().select(raw('1')).getFormattedQuery();
    const filterSql = filtered.slice(filtered.indexOf(` as "${ALIAS}"`));
    this.#filterWords = new Set(filterSql.match(/"[^"]+"|\w+/g)?.map((word) => word.replaceAll('"', '')));

    const match = table.keyColumns.map(
      ({ quoted, type }, i) => `"${ALIAS}".${quoted} = wanted.k${i}::${type}`,
    );
    this.#builder = this.query().andWhere(match.join(' and '));
    const one = `${this.#builder.getFormattedQuery()} limit 1`;
    // NO KEY, so that others can still insert rows that refer to this one.
    const locked = `${one} for no key update${table.meta.tptParent ? '' : ` of "${ALIAS}"`}`;
    this.#byKeys = {
      none: this.#forEachKey(one),
      wait: this.#forEachKey(locked),
      skip: this.#forEachKey(`${locked} skip locked`),
    };
  }

  query(where: FilterQuery<object> = {}): QueryBuilder<object> {
    const builder = this.#em.createQueryBuilder<object, typeof ALIAS>(this.table.meta.class, ALIAS);
    return builder
      .select('*')
      .where({ $and: [this.#condition, where] } as never) as unknown as QueryBuilder<object>;
  }

  /** Looks up, and locks, in the order of `keys`. Each row carries its POSITION among them. */
  byKeys(keys: readonly RowKey[], locking: Locking): Statement {
    return { sql: this.#byKeys[locking], parameters: keyParameters(this.table, keys), reused: true };
  }

  /** Whether writing this property might move a row out of the selection, as a soft delete does. */
  dependsOn(property: string): boolean {
    return (
      this.table.meta.properties[property]?.fieldNames?.some((name) => this.#filterWords.has(name)) ?? false
    );
  }

  /** The entity that `em` already has for this row, or else a new one. */
  hydrate(em: EntityManager, row: Row, refresh = false): object {
    const { meta } = this.table;
    const data = em
      .getDriver()
      .mapResult(row, meta, [], meta.inheritanceType === 'tpt' ? this.#builder : undefined);
    return em
      .getEntityFactory()
      .create(meta.class, data as EntityData<object>, { merge: true, convertCustomTypes: true, refresh });
  }

  #forEachKey(lookup: string): string {
    // The sub-select hides the number of keys from the planner, which then keeps one plan for all batches.
    const arrays = this.table.keyColumns.map((_, i) => `(select $${i + 1}::text[])`).join(', ');
    const names = this.table.keyColumns.map((_, i) => `k${i}`).join(', ');
    return `select wanted.n::int - 1 as ${POSITION}, found.*
      from unnest(${arrays}) with ordinality as wanted(${names}, n), lateral (${lookup}) as found`;
  }
}
