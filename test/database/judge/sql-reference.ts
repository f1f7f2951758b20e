import { Refusal, showRow } from './answers.ts';
import { namesOf, type Row, type Table, whereKey } from './table.ts';
import { valueOf } from './value-types.ts';

export type Texts = Readonly<Record<string, string | null>>;
export type RunSql = (sql: string) => Promise<{ rows: any[]; count: number }>;
/** SQL expressions, by column. */
export type Assignments = Record<string, string>;

export const showTexts = (table: Table, texts: Texts | null) =>
  showRow(
    table,
    texts && Object.fromEntries(table.columns.map(({ name, type }) => [name, valueOf(type, texts[name]!)])),
  );

/** The plain statements of one call, which runs alone. */
export class SqlReference {
  readonly run: RunSql;
  /** Where several ways are right, gives one of them. The search comes back for the others. */
  readonly choose: (ways: number) => number;
  readonly #written = new Set<string>();

  constructor(run: RunSql, choose: (ways: number) => number) {
    this.run = run;
    this.choose = choose;
  }

  async select({ name: table, columns }: Table, rest: string): Promise<Texts[]> {
    // A cast to text would drop the padding of a char, and add a mask to an inet.
    const texts = columns.map(
      ({ name }) => `case when ${name} is not null then concat(${name}) end as ${name}`,
    );
    return (await this.run(`select ${texts.join(', ')} from ${table} where ${rest}`)).rows;
  }

  async get(row: Row) {
    return (await this.select(row.table, whereKey(row)))[0] ?? null;
  }

  /** FOR UPDATE doesn't find a row that a policy lets be read but not written. To find it is right too. */
  async lock(row: Row) {
    const [locked] = await this.select(row.table, `${whereKey(row)} for update`);
    if (locked) return locked;
    const readable = await this.get(row);
    return readable && this.choose(2) === 0 ? readable : null;
  }

  async update(row: Row, assignments: Assignments) {
    if (Object.keys(assignments).length === 0) return;
    // A nested update and its unit of work may count as one change of the version, or as two.
    const name = row.table.name + whereKey(row);
    const raise = row.table.versioned && (!this.#written.has(name) || this.choose(2) === 0);
    this.#written.add(name);
    await this.#update(row.table, assignments, raise, [row]);
  }

  /** Sets `n` in two rows of one flush, which may also be one statement. */
  async updateBoth([a, b]: readonly [Row, Row], [nOfA, nOfB]: readonly [number, number]) {
    if (a.table === b.table && this.choose(2) === 1) {
      const n = `case when ${whereKey(a)} then ${nOfA} else ${nOfB} end`;
      return this.#update(a.table, { n }, a.table.versioned, [a, b]);
    }
    await this.inEitherOrder(
      () => this.update(a, { n: `${nOfA}` }),
      () => this.update(b, { n: `${nOfB}` }),
    );
  }

  /** The order of the writes of one flush is the engine's to choose. */
  async inEitherOrder(...writes: [() => Promise<unknown>, () => Promise<unknown>]) {
    for (const write of this.choose(2) === 0 ? writes : writes.toReversed()) await write();
  }

  insert(table: Table, values: Assignments) {
    return this.#write(insertion(table, values), 1);
  }

  async insertIfAbsent(table: Table, values: Assignments) {
    return (await this.run(`${insertion(table, values)} on conflict do nothing`)).count === 1;
  }

  remove(row: Row) {
    return this.#write(`delete from ${row.table.name} where ${whereKey(row)}`, 1);
  }

  #update(table: Table, assignments: Assignments, raiseVersion: boolean, rows: Row[]) {
    const all = Object.entries({ ...assignments, ...(raiseVersion && { version: 'version + 1' }) });
    const set = all.map(([name, value]) => `${name} = ${value}`).join(', ');
    const where = rows.map((row) => whereKey(row)).join(' or ');
    return this.#write(`update ${table.name} set ${set} where ${where}`, rows.length);
  }

  async #write(sql: string, rows: number) {
    if ((await this.run(sql)).count !== rows) throw new Refusal(undefined, 'no row was written');
  }
}

function insertion({ name, columns }: Table, values: Assignments) {
  const given = columns.filter((column) => column.name in values);
  const list = given.map((column) => values[column.name]).join(', ');
  return `insert into ${name} (${namesOf(given)}) overriding system value values (${list})`;
}
