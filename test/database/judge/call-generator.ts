import { show } from './answers.ts';
import { anAmount, type Change, CHANGES } from './changes.ts';
import type { Random } from './random.ts';
import type { Schema } from './schema.ts';
import type { Selection } from './selection.ts';
import { literal, needsSql, type Row, rowAt, SEEDED_ROWS, type Table } from './table.ts';
import type { Assignments } from './sql-reference.ts';
import { valueOf } from './value-types.ts';

/** A row, and one of the ways to name it to the engine. */
export interface Target extends Row {
  readonly text: string;
  readonly entity: any;
  id(): any;
}

export interface NewRow extends Row {
  readonly text: string;
  data(): any;
  readonly values: Assignments;
}

/** Generates the arguments of one round's calls, so that they often meet on the same rows. */
export class CallGenerator {
  readonly schema: Schema;
  readonly random: Random;
  /** Of the call that is being generated. */
  tenant: string | undefined;
  /** The names of the kinds of change that were used. */
  readonly used = new Set<string>();
  readonly selection: Selection;
  readonly #snapshots: readonly any[];
  readonly #hotRow: number;
  readonly #heat: number;

  /** `snapshots` are those of the main table's rows at the start. */
  constructor(schema: Schema, random: Random, selection: Selection, snapshots: readonly any[]) {
    this.schema = schema;
    this.random = random;
    this.selection = selection;
    this.#snapshots = snapshots;
    this.#hotRow = random.below(SEEDED_ROWS);
    this.#heat = random.pick([0, 50, 90]);
  }

  table() {
    return this.random.chance(85) ? this.schema.main : this.schema.side;
  }

  row(fits: (row: Row) => boolean = () => true): Target {
    const { random } = this;
    for (;;) {
      const table = this.table();
      const anyRow = random.below(random.chance(85) ? SEEDED_ROWS : table.key.keys.length);
      const index = random.chance(this.#heat) ? this.#hotRow : anyRow;
      if (fits(rowAt(table, index))) return this.target(table, index);
    }
  }

  otherThan(other: Row, fits: (row: Row) => boolean = () => true) {
    return this.row((row) => (row.table !== other.table || row.key !== other.key) && fits(row));
  }

  /** Triggers write to a table's first row. If it came and went, not even plain SQL would keep to an order. */
  removable() {
    return this.row(({ table, key }) => key !== table.key.keys[0]);
  }

  target(table: Table, index: number): Target {
    const row = rowAt(table, index);
    const { types, respell } = table.key;
    const ways: Record<string, () => unknown[]> = {};
    if (!needsSql(row)) ways.value = () => row.key.map((text, i) => types[i]!.read(text));
    if (this.selection.allows('keys-as-text')) ways.text = () => [...row.key];
    if (respell && this.selection.allows('respelt-keys')) ways.respelt = () => row.key.map(respell);
    if (table === this.schema.main && index < SEEDED_ROWS)
      ways.snapshot = () => table.keyColumns.map(({ name }) => this.#snapshots[index]?.[name]);
    const [way, parts] = this.random.pick(Object.entries(ways));
    return {
      ...row,
      text: `${table.name}(${row.key.join(', ')} by ${way})`,
      entity: table.entity,
      id: () => (types.length === 1 ? parts()[0] : parts()),
    };
  }

  change(table: Table): Change {
    const kinds = this.selection.from(CHANGES).flatMap((kind) => Array<typeof kind>(kind.weight).fill(kind));
    for (const kind of [...this.random.shuffle(kinds), CHANGES[0]!]) {
      const change = kind.make(table, this.random);
      if (!change) continue;
      this.used.add(kind.name);
      return change;
    }
    throw new Error('The first kind of change fits every table.');
  }

  /** Its key is most often free. Where the database makes keys, `data` has none. It gives the same columns as `like`. */
  newRow(table = this.table(), index = this.#newKey(table), like?: NewRow): NewRow {
    const { random } = this;
    const row = rowAt(table, index);
    const texts: Record<string, string | null> = {
      n: `${Math.abs(anAmount(random))}`,
      tenant: this.tenant ?? 'a',
    };
    if (!table.key.generated) for (const [i, text] of row.key.entries()) texts[`k${i + 1}`] = text;
    for (const { name, writable, sql } of table.columns) {
      // To MikroORM, null for a column with a default may mean the default.
      if (writable && (like ? name in like.values : random.chance(50)))
        texts[name] = random.pick(writable.filter((text) => text !== null || !sql));
    }
    const given = table.columns.filter(({ name }) => name in texts);
    const data = () => Object.fromEntries(given.map(({ name, type }) => [name, valueOf(type, texts[name]!)]));
    const values = Object.fromEntries(given.map(({ name }) => [name, literal(texts[name]!)]));
    return { ...row, text: `${table.name} ${show(data())}`, data, values };
  }

  #newKey(table: Table): number {
    const index = this.random.pick(this.schema.onlyNewKeys ? [3, 4] : [1, 2, 3, 3, 4, 4]);
    return needsSql(rowAt(table, index)) ? this.#newKey(table) : index;
  }
}
