import { createPostgreSqlTypeParsers } from '@mikro-orm/postgresql';
import { LRUCache } from 'lru-cache';
import pg from 'pg';
import { parse as parseArray } from 'postgres-array';
import { parseJson } from '../../core/values/exact-json.ts';

export type Row = Record<string, unknown>;
export type Texts = readonly (string | null)[];

/** A row in PostgreSQL's text format. It is never changed, so it can be shared, and compared without loss. */
export interface StoredRow {
  readonly layout: Layout;
  readonly texts: Texts;
}

export class Result {
  readonly stored: StoredRow[] = [];
  /** Rows written, for a statement that writes. */
  count = 0;
  /** The last command tag, such as `INSERT 0 3`. */
  tag = '';
  /** The columns, even if there are no rows. A `reused` statement has them only the first time. */
  fields: readonly Field[] | undefined;
  /** For a text that may hold several statements, the command tag of each, such as `COMMIT`. */
  readonly commands: string[] = [];

  /** Parses the rows into new objects on each read. */
  get rows(): Row[] {
    return this.stored.map(parseRow);
  }
}

export function parseRow({ layout, texts }: StoredRow): Row {
  return layout.parse(texts);
}

type Parser = (text: string) => unknown;

export const JSON_TYPES: ReadonlySet<number> = new Set([pg.types.builtins.JSON, pg.types.builtins.JSONB]);
const [JSON_ARRAY, JSONB_ARRAY, NUMERIC_ARRAY] = [199, 3807, 1231];
const ZERO = '0'.charCodeAt(0);

/** Reads a `smallint` or an `integer`. `parseInt` calls into V8's runtime, which was half the cost of converting a row. */
export function parseInteger(text: string): number {
  const isNegative = text[0] === '-';
  let value = 0;
  for (let i = isNegative ? 1 : 0; i < text.length; i += 1) value = value * 10 + (text.charCodeAt(i) - ZERO);
  return isNegative ? -value : value;
}

// These are the parsers of `pg`, except where those would round a number or a time.
const PARSERS: Readonly<Record<number, Parser>> = {
  ...createPostgreSqlTypeParsers((text) => parseArray(text)),
  ...Object.fromEntries([...JSON_TYPES].map((type) => [type, parseJson])),
  [pg.types.builtins.INT2]: parseInteger,
  [pg.types.builtins.INT4]: parseInteger,
  [JSON_ARRAY]: (text) => parseArray(text, parseJson),
  [JSONB_ARRAY]: (text) => parseArray(text, parseJson),
  [NUMERIC_ARRAY]: (text) => parseArray(text),
};

export interface Field {
  readonly name: string;
  readonly dataTypeID: number;
}

/** The columns of a result. Equal layouts are one object, so that what is derived from one can be cached. */
export class Layout {
  static readonly #known = new LRUCache<string, Layout>({ max: 2000 });
  readonly names: readonly string[];
  readonly parsers: readonly Parser[];
  readonly #blank: Row;

  static of(fields: readonly Field[]): Layout {
    const id = fields.map(({ name, dataTypeID }) => `${dataTypeID} ${name}`).join('\0');
    let layout = Layout.#known.get(id);
    if (!layout) Layout.#known.set(id, (layout = new Layout(fields)));
    return layout;
  }

  private constructor(fields: readonly Field[]) {
    this.names = fields.map(({ name }) => name);
    this.parsers = fields.map(({ dataTypeID: type }) => PARSERS[type] ?? pg.types.getTypeParser(type));
    this.#blank = Object.fromEntries(this.names.map((name) => [name, null]));
  }

  parse(texts: Texts): Row {
    const row = { ...this.#blank };
    for (let i = 0; i < this.names.length; i += 1) {
      const text = texts[i];
      row[this.names[i]!] = text == null ? null : this.parsers[i]!(text);
    }
    return row;
  }
}
