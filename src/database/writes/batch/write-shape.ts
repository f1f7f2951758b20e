import type { Column, Table } from '../../catalog/table.ts';
import { keyArrays, keyValue } from '../../mapping/row-key.ts';
import type { WriteKind } from '../../orm/change-sets.ts';

/**
 * What a write does to a table's unique keys: it takes one, frees one, changes one, or needs one to exist. Writes with
 * the same use can be sent in any order, unless they change keys.
 */
export type KeyUse = 'take' | 'free' | 'change' | 'need';

const shapes = new WeakMap<Table, Map<string, WriteShape>>();
const MAX_SHAPES = 1000;

/** Describes writes to one table that name the same columns, and so can go in one statement. */
export class WriteShape {
  readonly table: Table;
  readonly kind: WriteKind;
  readonly columns: readonly Column[];
  /** The columns of a new row whose values only the database knows. */
  readonly returned: readonly Column[];
  /** What the write does to the keys of its own table and of the tables that it refers to. Tables are named by oid. */
  readonly keyUses: readonly { readonly table: string; readonly use: KeyUse }[];
  /** True if the write may change other rows through a foreign key. */
  readonly cascades: boolean;
  /** True if only the columns' types can refuse the values. */
  readonly unconstrained: boolean;
  /**
   * The statement's parameters are an array for each key column, unless it inserts, and then one for each of `columns`.
   */
  readonly sql: string;

  static of(
    table: Table,
    kind: WriteKind,
    columns: readonly Column[],
    returned: readonly Column[] = [],
  ): WriteShape {
    let id: string = kind;
    for (const { index } of columns) id += ` ${index}`;
    for (const { index } of returned) id += `,${index}`;
    let known = shapes.get(table);
    if (!known || known.size > MAX_SHAPES) shapes.set(table, (known = new Map()));
    let shape = known.get(id);
    if (!shape) known.set(id, (shape = new WriteShape(table, kind, columns, returned)));
    return shape;
  }

  private constructor(
    table: Table,
    kind: WriteKind,
    columns: readonly Column[],
    returned: readonly Column[],
  ) {
    this.table = table;
    this.kind = kind;
    this.columns = columns;
    this.returned = returned;
    const all = [...table.columns.values()];
    const touched = kind === 'update' ? columns : all;
    this.cascades = kind !== 'insert' && touched.some(({ referenced }) => referenced);
    this.unconstrained =
      kind === 'update' &&
      !columns.some(({ constrained }) => constrained) &&
      !all.some(({ generated }) => generated);

    const uses = new Map<string, KeyUse>();
    if (kind !== 'delete')
      for (const parent of touched.flatMap(({ parents }) => parents)) uses.set(parent, 'need');
    const { oid } = table.facts;
    if (touched.some(({ unique }) => unique))
      uses.set(oid, kind === 'update' || uses.has(oid) ? 'change' : kind === 'insert' ? 'take' : 'free');
    this.keyUses = [...uses].map(([oid, use]) => ({ table: oid, use }));
    this.sql = kind === 'insert' ? this.#insert() : this.#changeByKey();
  }

  useOfKeysIn({ facts }: Table): KeyUse | undefined {
    for (const { table, use } of this.keyUses) if (table === facts.oid) return use;
    return undefined;
  }

  #insert(): string {
    const { table, columns, returned } = this;
    const returning =
      returned.length > 0 ? ` returning ${returned.map(({ quoted }) => quoted).join(', ')}` : '';
    if (columns.length === 0)
      return `insert into ${table.name} select from generate_series(1, $1)${returning}`;
    const overriding = columns.some(({ isAlwaysIdentity }) => isAlwaysIdentity)
      ? ' overriding system value'
      : '';
    return `insert into ${table.name} (${columns.map(({ quoted }) => quoted).join(', ')})${overriding}
      select ${columns.map(givenValue).join(', ')} from ${givenRows([], columns)}${returning}`;
  }

  #changeByKey(): string {
    const { table, kind, columns } = this;
    // This uses ANY, because a plain = invites a hash join that scans a small table whole for each row that is written.
    const match = table.keyColumns.map(
      (column, i) => `target.${column.quoted} = any(array[${keyValue(column, `given.k${i}`)}])`,
    );
    const rows = `${givenRows(keyArrays(table), columns)} where ${match.join(' and ')}`;
    if (kind === 'delete') return `delete from ${table.name} as target using ${rows}`;
    const assignments = columns.map((column, i) => `${column.quoted} = ${givenValue(column, i)}`);
    return `update ${table.name} as target set ${assignments.join(', ')} from ${rows}`;
  }
}

/**
 * Casts only to the base type, so that the assignment checks the value as it would a literal, and cuts nothing to fit.
 */
export function givenValue({ type }: Column, index: number): string {
  return `given.c${index}::${type}`;
}

export function givenRows(keys: readonly string[], columns: readonly Column[]): string {
  const arrays = [...keys, ...columns.map((_, i) => `(select $${keys.length + i + 1}::text[])`)];
  const names = [...keys.map((_, i) => `k${i}`), ...columns.map((_, i) => `c${i}`)];
  return `unnest(${arrays.join(', ')}) with ordinality as given(${names.join(', ')}, n)`;
}
