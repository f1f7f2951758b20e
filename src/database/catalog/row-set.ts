import { raw } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { fingerprint } from '../../core/values/plain-data.ts';
import type { Statement } from '../connections/driver.ts';
import { CatalogChanged, sqlState } from '../connections/failures.ts';
import { parseInteger, type StoredRow } from '../connections/result.ts';
import { arrayText } from '../connections/protocol/parameters.ts';
import { fitsColumn, keyArrays, keyParameters, keyValue, type RowKey } from '../mapping/row-key.ts';
import type { Condition } from '../orm/filters.ts';
import { type Builder, withParameters } from '../orm/query-builder.ts';
import { namesIn } from './row-security.ts';
import { ALIAS, type Column, type Table } from './table.ts';

/** A `share` lock keeps others from changing a row. A `write` lock lets us change it. */
export type Lock = 'none' | 'share' | 'write';

// A write lock is NO KEY, so that others can still insert rows that refer to the locked one.
const LOCK_CLAUSES = { share: 'for share', write: 'for no key update' };
const UNDEFINED_COLUMN = '42703';

/** Tells which of a statement's keys or combined queries this row belongs to, counted from 0. */
export function positionOf({ texts }: StoredRow): number {
  return parseInteger(texts[texts.length - 1]!);
}

export function byPosition(rows: readonly StoredRow[]): (StoredRow | undefined)[] {
  const found: StoredRow[] = [];
  for (const row of rows) found[positionOf(row)] = row;
  return found;
}

/** Gives false for a row that exists, but that is locked elsewhere or that this role may not lock. */
export function gotLock({ layout, texts }: StoredRow): boolean {
  return texts[texts.length - 2] === 't' && layout.names[texts.length - 2] === 'breakwater_locked';
}

interface Lookup extends Statement {
  /** The names in the filters and policies that decide which rows are in the set. */
  readonly names: ReadonlySet<string>;
  readonly variants: Map<string, string>;
}

let rowSets = 0;

/** The rows of one table that pass some filters. */
export class RowSet {
  readonly id = String((rowSets += 1));
  readonly table: Table;
  readonly conditions: readonly Condition[];
  /** True if the conditions hold no raw SQL, so that their values can be sent as parameters. */
  readonly isData: boolean;
  readonly #em: EntityManager;
  #lookup: Lookup | undefined;
  #versions: Lookup | undefined;
  #byColumns: Map<string, Statement> | undefined;

  constructor(em: EntityManager, table: Table, conditions: readonly Condition[]) {
    this.#em = em;
    this.table = table;
    this.conditions = conditions;
    this.isData = fingerprint(conditions) !== undefined;
  }

  query(where: Condition = {}): Builder {
    return this.table.query().where({ $and: [...this.conditions, where] } as never) as never;
  }

  /**
   * Looks up and locks rows in the order of `keys`. Without `wait`, a row that is locked elsewhere is returned
   * unlocked.
   */
  byKeys(keys: readonly RowKey[], lock: Lock = 'none', wait = false): Statement {
    const { sql: one, parameters = [], variants } = (this.#lookup ??= this.#compile());
    const variant = wait ? `${lock}, waiting` : lock;
    let sql = variants.get(variant);
    if (!sql) variants.set(variant, (sql = this.#forEachKey(one, lock, wait)));
    return {
      sql,
      parameters: [...keyParameters(this.table, keys), ...parameters],
      reused: true,
      explain,
      table: this.table.name,
    };
  }

  /**
   * The statement returns one text, which lists each existing row's position among `keys` and its `xmin`, separated by
   * spaces.
   */
  versionsByKeys(keys: readonly RowKey[]): Statement {
    const { sql: one, parameters = [] } = (this.#versions ??= this.#compile(
      this.query().select(raw(`"${ALIAS}".xmin as breakwater_version`) as never) as never,
    ));
    const sql = `select string_agg(wanted.n - 1 || ' ' || breakwater_version::text, ' ') ${this.#fromEachKey(`${one} limit 1`)}`;
    return {
      sql,
      parameters: [...keyParameters(this.table, keys), ...parameters],
      reused: true,
      explain,
      table: this.table.name,
    };
  }

  /** The statement returns a row for each of `values` that no row of the set has in these columns. */
  missing(names: readonly string[], values: readonly (readonly string[])[]): Statement {
    const id = names.join('\0');
    let statement = this.#byColumns?.get(id);
    if (!statement) {
      const keyColumns = names.map((name) => this.table.columns.get(name)!);
      const { sql: one, parameters = [] } = this.#compile(
        this.query().select(raw('1') as never) as never,
        keyColumns,
      );
      // OFFSET keeps the planner from reading the whole table for a hash join.
      const sql = `select ${fromKeys(keyColumns)} where not exists (${one} offset 0)`;
      (this.#byColumns ??= new Map()).set(id, (statement = { sql, parameters }));
    }
    const arrays = names.map((_, i) => arrayText(values.map((each) => each[i]!)));
    return { sql: statement.sql, parameters: [...arrays, ...statement.parameters!] };
  }

  /**
   * The statement returns a row if one with these values would be in the set. Gives undefined if that depends on a
   * column that has no valid value here.
   */
  wouldInclude(values: ReadonlyMap<string, string | null>): Statement | undefined {
    const whole = this.query()
      .select(raw('1') as never)
      .getFormattedQuery();
    const rest = whole.slice(whole.indexOf(` as "${ALIAS}"`));
    const names = new Set(namesIn(rest));
    const columns = [...this.table.columns.values()];
    // A join names the keys of other tables, which may have the name of this one's generated key.
    const isUsed = ({ name, quoted }: Column): boolean =>
      this.isData ? rest.includes(`"${ALIAS}".${quoted}`) : names.has(name);
    const used = columns.filter(isUsed);
    const isUsable = (column: Column, text = values.get(column.name)): boolean =>
      text === null || (text !== undefined && fitsColumn(column, text));
    if (!used.every((column) => isUsable(column))) return undefined;
    const row = columns.map(
      (column) =>
        `${used.includes(column) ? `$${used.indexOf(column) + 1}` : 'null'}::${column.type} as ${column.quoted}`,
    );
    return {
      sql: `select from (select ${row.join(', ')})${rest}`,
      parameters: used.map(({ name }) => values.get(name)),
    };
  }

  /** Whether writing a column or a table of this name might move a row into the set, or out of it. */
  dependsOn(name: string): boolean {
    return (this.#lookup ??= this.#compile()).names.has(name);
  }

  /** True if a join or a subquery decides which rows are in the set. */
  get dependsOnOtherRows(): boolean {
    return this.dependsOn('join') || this.dependsOn('select');
  }

  #compile(query: Builder = this.query(), keyColumns = this.table.keyColumns): Lookup {
    const { columns } = this.table;
    const match = keyColumns.map(
      (column, i) => `"${ALIAS}".${column.quoted} = ${keyValue(column, `wanted.k${i}`)}`,
    );
    const builder = query.andWhere(match.join(' and ').replaceAll('?', '\\?')) as Builder;
    const statement = this.isData
      ? withParameters(this.#em, builder, keyColumns.length, true)
      : { sql: builder.getFormattedQuery() };
    const filterSql =
      this.conditions.length > 0 ? statement.sql.slice(statement.sql.indexOf(` as "${ALIAS}"`)) : '';
    const inPolicies = [...columns.values()].filter(({ inPolicy }) => inPolicy).map(({ name }) => name);
    return { ...statement, names: new Set([...namesIn(filterSql), ...inPolicies]), variants: new Map() };
  }

  #forEachKey(one: string, lock: Lock, wait: boolean): string {
    const { meta } = this.table;
    let lookup = `${one} limit 1`;
    if (lock !== 'none') {
      const clause = `${LOCK_CLAUSES[lock]}${meta.tptParent ? '' : ` of "${ALIAS}"`}${wait ? '' : ' skip locked'}`;
      // The second half of the union runs only if the first half locks no row.
      lookup = `select *, true as breakwater_locked from (${lookup} ${clause}) as locked
        union all select *, false from (${lookup}) as unlocked limit 1`;
    }
    return `select found.*, wanted.n::int - 1 as breakwater_position ${this.#fromEachKey(lookup)}`;
  }

  #fromEachKey(lookup: string): string {
    return `${fromKeys(this.table.keyColumns)}, lateral (${lookup}) as found`;
  }
}

function fromKeys(keyColumns: readonly Column[]): string {
  const names = keyColumns.map((_, i) => `k${i}`).join(', ');
  return `from unnest(${keyArrays({ keyColumns }).join(', ')}) with ordinality as wanted(${names}, n)`;
}

/** Another replica's migration may have dropped a column that our entity still maps. */
export function explain(error: Error): Error {
  return sqlState(error) === UNDEFINED_COLUMN ? new CatalogChanged(error.message, { cause: error }) : error;
}
