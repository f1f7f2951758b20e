import { badInput } from '../../core/breakwater-error.ts';
import { UsageError } from '../../core/usage-error.ts';
import { ALIAS, type Column, type Table } from '../catalog/table.ts';
import type { StoredRow, Texts } from '../connections/result.ts';
import { fitsColumn } from '../mapping/row-key.ts';
import type { Builder } from '../orm/query-builder.ts';

/** A range of rows in a keyset's order, as an SQL condition with a `?` for each value. */
export interface KeyRange {
  readonly sql: string;
  readonly values: readonly string[];
  /** The column that each value is compared with. */
  readonly columns: readonly Column[];
}

/** An order of a table's rows in which no two are equal. As in PostgreSQL, null is the greatest value. */
export class Keyset {
  readonly columns: readonly Column[];
  readonly #table: Table;

  constructor(table: Table, by: readonly string[]) {
    this.#table = table;
    this.columns =
      by.length === 0 ? table.keyColumns : [...new Set([...sortColumns(table, by), ...table.keyColumns])];
  }

  order(descending: boolean): Record<string, string> {
    return Object.fromEntries(
      this.columns.map(({ name }) => [`${ALIAS}.${name}`, descending ? 'desc' : 'asc']),
    );
  }

  /**
   * Gives the rows past a cursor as consecutive ranges. An index on the same columns finds each range quickly at any
   * depth, which it could not do for one condition with OR.
   */
  past(cursor: Texts, descending: boolean, from = 0): KeyRange[] {
    const { columns } = this;
    // A row comparison is unknown if it meets a null, so it stops before the next column that may hold one.
    const next = columns.findIndex((column, i) => i > from && this.#mayBeNull(column));
    const head = nameOf(columns[from]!);
    const end = next < 0 ? columns.length : next;
    if (cursor[from] === null) {
      const within = from + 1 < columns.length ? this.past(cursor, descending, from + 1) : [];
      const nulls = within.map((range) => ({ ...range, sql: `${head} is null and ${range.sql}` }));
      return descending ? [...nulls, { sql: `${head} is not null`, values: [], columns: [] }] : nulls;
    }

    const leading = columns.slice(from, end);
    const names = leading.map(nameOf).join(', ');
    const own = cursor.slice(from, end) as string[];
    const compared = (operator: string): string =>
      `(${names}) ${operator} (${own.map(() => '?').join(', ')})`;
    const ties = next < 0 ? [] : this.past(cursor, descending, next);
    return [
      ...ties.map((tie) => ({
        sql: `${compared('=')} and ${tie.sql}`,
        values: [...own, ...tie.values],
        columns: [...leading, ...tie.columns],
      })),
      { sql: compared(descending ? '<' : '>'), values: own, columns: leading },
      ...(!descending && this.#mayBeNull(columns[from]!)
        ? [{ sql: `${head} is null`, values: [], columns: [] }]
        : []),
    ];
  }

  /** Builds the cursor from PostgreSQL's text of the row, which has lost no digits. */
  cursorOf({ layout, texts }: StoredRow): string {
    const values = this.columns.map(({ name }) => texts[layout.names.indexOf(name)]);
    return Buffer.from(JSON.stringify(values)).toString('base64url');
  }

  read(field: string, cursor: string): Texts {
    let values: unknown;
    try {
      values = JSON.parse(Buffer.from(cursor, 'base64url').toString());
    } catch {
      throw badCursor(field);
    }
    const fits = (value: unknown, i: number): boolean =>
      value === null
        ? this.#mayBeNull(this.columns[i]!)
        : typeof value === 'string' && fitsColumn(this.columns[i]!, value);
    if (Array.isArray(values) && values.length === this.columns.length && values.every(fits))
      return values as Texts;
    throw badCursor(field);
  }

  #mayBeNull(column: Column): boolean {
    return column.mayHoldNull && !this.#table.keyColumns.includes(column);
  }
}

export function within(query: Builder, range: KeyRange | undefined): Builder {
  return range ? (query.andWhere(range.sql, [...range.values]) as Builder) : query;
}

export function sortColumns(table: Table, by: readonly string[]): Column[] {
  return by.flatMap((name) => {
    const prop = table.meta.properties[name];
    const columns = prop && !prop.formula ? table.columnsOf(prop) : [];
    if (columns.length > 0) return columns;
    throw new UsageError(
      `db.page() sorts by columns of the entity's own table, which ${table.meta.className}.${name} is not.`,
    );
  });
}

export function nameOf({ quoted }: Column): string {
  return `"${ALIAS}".${quoted.replaceAll('?', '\\?')}`;
}

export function badCursor(field: string): Error {
  return badInput(field, 'is not a cursor from this list');
}
