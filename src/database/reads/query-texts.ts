import type { EntityManager } from '@mikro-orm/postgresql';
import { LRUCache } from 'lru-cache';
import { fingerprint } from '../../core/values/plain-data.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import { explain } from '../catalog/row-set.ts';
import type { Statement } from '../connections/driver.ts';
import { sqlShape } from '../connections/sql-shape.ts';
import { currentManager } from '../orm/bound-manager.ts';
import { activeFilters, conditionsOf, overrideSwitches } from '../orm/filters.ts';
import { type Builder, joinedEntities, repeatsRows, withParameters } from '../orm/query-builder.ts';

export interface QueryText {
  /** The SQL with its values written in, so that it can be combined with other queries. */
  readonly sql: string;
  /** The statement to send if the query runs alone. */
  readonly statement: Statement;
  /**
   * The SQL without its values. Only queries of equal shape are combined, so that a slow kind of query delays no other.
   */
  readonly shape: string;
  /** True if the query joins a collection, so that one row may come several times. */
  readonly repeats: boolean;
}

export interface QuerySpec {
  readonly selection: Selection;
  /** Plain data that identifies the query, as its cache key. If it is not plain data, the SQL is not cached. */
  readonly id: unknown;
  build(): Builder;
  /** Wraps the builder's SQL in an outer query, such as a count. */
  readonly wrap?: (sql: string, repeats: boolean) => string;
}

const MAX_CHARACTERS = 4_000_000;
const MAX_PARAMETERS = 100;

/** Caches the SQL of queries, because building a query costs more than its share of a batch does. */
export class QueryTexts {
  readonly #em: EntityManager;
  readonly #texts = new LRUCache<string, QueryText>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ sql, shape }, id) => 2 * sql.length + shape.length + id.length,
  });

  constructor(em: EntityManager) {
    this.#em = em;
  }

  get(spec: QuerySpec): QueryText | Promise<QueryText> {
    const { selection } = spec;
    const asked = typeof spec.id === 'string' ? `'${spec.id}` : fingerprint(spec.id);
    const id = `${selection.rows.id} ${asked}`;
    const known = asked === undefined ? undefined : this.#texts.get(id);
    if (known) return known;

    const builder = spec.build();
    if (joinedEntities(this.#em, builder).length > 0) return this.#withFilteredJoins(spec, builder);
    const text = this.#textOf(spec, builder, asked !== undefined && selection.rows.isData);
    if (asked !== undefined) this.#texts.set(id, text);
    return text;
  }

  /** This SQL is never cached, because the filters of the joined entities are not part of the cache key. */
  async #withFilteredJoins(spec: QuerySpec, builder: Builder): Promise<QueryText> {
    const em = currentManager(this.#em);
    const { filters = {} } = spec.selection.lens;
    for (const { meta, filters: override, restrict } of joinedEntities(em, builder))
      restrict(await conditionsOf(activeFilters(em, meta, overrideSwitches(em, meta, filters, override))));
    return this.#textOf(spec, builder, false);
  }

  #textOf({ selection, wrap = (sql) => sql }: QuerySpec, builder: Builder, isData: boolean): QueryText {
    const repeats = repeatsRows(builder);
    const sql = wrap(builder.getFormattedQuery(), repeats);
    selection.catalogSnapshot.security.assertGuarded(sql);
    const prepared =
      isData && builder.getParams().length <= MAX_PARAMETERS
        ? withParameters(this.#em, builder, 0, false)
        : undefined;
    const table = selection.table.name;
    const statement = prepared
      ? { ...prepared, sql: wrap(prepared.sql, repeats), explain, table }
      : { sql, explain, table };
    return { sql, statement, repeats, shape: sqlShape(sql) };
  }
}
