import type { CatalogSnapshot, Selection } from '../../catalog/catalog-snapshot.ts';
import type { KnownLens } from '../../catalog/lens.ts';
import type { RowSet } from '../../catalog/row-set.ts';
import type { Table } from '../../catalog/table.ts';
import { fitsColumn, keyOfParts, rowName } from '../../mapping/row-key.ts';
import { UncheckableWrite } from '../refusals.ts';
import type { TrackedRow, Workspace } from '../workspace.ts';
import { columnsOf, type Reference, referencesOf } from './references.ts';
import { referenceRefusal, type RowCheck, rowRefusal } from './row-check.ts';
import { type RowValues, surelyMeets } from './row-values.ts';

/** A reference to a table that has a tenant's filter, with the rows that it may point at. */
export interface LimitedReference extends Reference {
  readonly allowed: Selection;
}

/** A row that is being inserted. Others in the same flush may point at it, because it gets a check of its own. */
export interface NewRow {
  readonly table: Table;
  readonly values: RowValues;
}

/** What a tenant's filters demand of the rows that one unit of work writes to one table. */
export class WriteRules {
  readonly table: Table;
  /** The tenant's rows of the table, or undefined if it has no such filter, not even through a parent. */
  readonly own: Selection | undefined;
  readonly references: readonly LimitedReference[];
  readonly #lens: KnownLens;
  readonly #workspace: Workspace;

  /** Evaluates the filters. Gives undefined if they demand nothing. */
  static async of(
    { catalogSnapshot, table }: Pick<Selection, 'catalogSnapshot' | 'table'>,
    lens: KnownLens,
    workspace: Workspace,
  ): Promise<WriteRules | undefined> {
    const own = await tenantRows(catalogSnapshot, table, lens);
    const references: LimitedReference[] = [];
    for (const reference of referencesOf(catalogSnapshot, table)) {
      const allowed = await tenantRows(catalogSnapshot, reference.target, lensFor(reference, lens));
      if (allowed) references.push({ ...reference, allowed });
    }
    return own || references.length > 0 ? new WriteRules(table, own, references, lens, workspace) : undefined;
  }

  private constructor(
    table: Table,
    own: Selection | undefined,
    references: readonly LimitedReference[],
    lens: KnownLens,
    workspace: Workspace,
  ) {
    this.table = table;
    this.own = own;
    this.references = references;
    this.#lens = lens;
    this.#workspace = workspace;
  }

  /** Gives the references that a write to these columns sets. */
  referencesIn(isWritten: (column: string) => boolean): LimitedReference[] {
    return this.references.filter((reference) => columnsOf(reference).some(isWritten));
  }

  /** Tells whether `row` has all that is needed to check the reference before the write. */
  canCheck(reference: Reference, row: RowValues): boolean {
    const { columns, target, targetColumns } = reference;
    // The write itself gives the better error for a value of the wrong type.
    const fits = (name: string, i: number): boolean => {
      const [text, column] = [row.get(name), target.columns.get(targetColumns[i]!)];
      return text == null || !column || fitsColumn(column, text);
    };
    return columnsOf(reference).every((name) => row.has(name)) && columns.every(fits);
  }

  /** Gives no check if the row points at nothing, or at a row that is known to be the tenant's. */
  checkReference(reference: LimitedReference, row: RowValues, newRows: NewRows): RowCheck[] {
    const { allowed, target, targetColumns, when, field } = reference;
    if (!columnsOf(reference).every((name) => row.has(name)))
      throw this.#uncheckable(`a column of ${field} is not mapped or can't be read back`);
    if (reference.isInJson && row.get(reference.columns[0]!) !== null)
      throw this.#uncheckable(`${field} is stored inside JSON`);
    if (when && row.get(when.column) !== when.value) return [];
    const values = reference.columns.map((name) => row.get(name));
    // As in a foreign key, one null makes the whole reference null.
    if (!values.every((value) => value != null) || newRows.has(target, targetColumns, values)) return [];
    const isByKey =
      targetColumns.length === target.keyColumns.length &&
      target.keyColumns.every(({ name }, i) => name === targetColumns[i]);
    const tracked = isByKey ? this.#workspace.named(rowName(target, keyOfParts(values))) : undefined;
    if (tracked?.request.selection.table === target && wasVisible(tracked, this.#lens)) return [];
    return [{ selection: allowed, columns: targetColumns, values, refusal: referenceRefusal(reference) }];
  }

  /**
   * Tells whether the values alone show that a row is the tenant's, provided that its references have been checked, as
   * those cover its parents' filters.
   */
  isSurelyOwn(row: RowValues): boolean {
    const { own, table, references } = this;
    const lacksParent = ({ relation, columns }: Reference): boolean =>
      relation !== undefined && !relation.nullable && columns.some((name) => row.get(name) == null);
    return (
      !own ||
      (own.rows.conditions
        .slice(0, own.ownConditions)
        .every((condition) => surelyMeets(table, row, condition)) &&
        !references.some(lacksParent))
    );
  }

  /** Tells whether a new row with these values needs no check at all. */
  surelyAllows(row: RowValues): boolean {
    const needsNoCheck = (reference: LimitedReference): boolean =>
      this.canCheck(reference, row) && this.checkReference(reference, row, new NewRows()).length === 0;
    return this.isSurelyOwn(row) && this.references.every(needsNoCheck);
  }

  /** Gives the check, for after the write, that the stored row is the tenant's. */
  checkRow(row: RowValues): RowCheck[] {
    const { own, table } = this;
    if (!own) return [];
    const columns = table.keyColumns.map(({ name }) => name);
    const values = columns.map((name) => row.get(name));
    if (columns.length === 0 || !values.every((value) => value != null))
      throw this.#uncheckable(`${table.name} does not give the key of the row`);
    return [{ selection: own, columns, values, refusal: rowRefusal(table) }];
  }

  #uncheckable(reason: string): UncheckableWrite {
    return new UncheckableWrite(
      `This ${this.table.meta.className} can't be checked against the tenant's filters, because ${reason}. Use a row-level security policy for it.`,
    );
  }
}

/** The rows that are inserted together. They are indexed on first use, as a unit may create thousands. */
export class NewRows {
  readonly #list: () => readonly NewRow[];
  readonly #indexes = new Map<string, Set<string>>();

  constructor(list: () => readonly NewRow[] = () => []) {
    this.#list = list;
  }

  has(target: Table, columns: readonly string[], values: readonly string[]): boolean {
    const id = keyOfParts([target.id, ...columns]);
    let index = this.#indexes.get(id);
    if (!index) {
      const own = this.#list().filter(({ table }) => table.facts.oid === target.facts.oid);
      index = new Set(own.map((row) => JSON.stringify(columns.map((name) => row.values.get(name)))));
      this.#indexes.set(id, index);
    }
    return index.has(JSON.stringify(values));
  }
}

/** Tells whether an update of these columns might move a row out of the set. */
export function mayLeave(rows: RowSet, columns: readonly string[]): boolean {
  const { facts } = rows.table;
  return (
    !facts.ordinary ||
    // Raw SQL may read a column that it doesn't name, as when it passes the whole row to a function.
    !rows.isData ||
    columns.some((name) => rows.dependsOn(name)) ||
    facts.columns.some(({ name, generated }) => generated && rows.dependsOn(name))
  );
}

/** Tells whether the unit found the row through this lens's filters. */
export function wasVisible({ entity, request: { selection } }: TrackedRow, lens: KnownLens): boolean {
  return entity !== undefined && selection.lens === lens && selection.rows.conditions.length > 0;
}

export async function tenantRows(
  catalogSnapshot: CatalogSnapshot,
  table: Table,
  lens: KnownLens,
): Promise<Selection | undefined> {
  const selection = await catalogSnapshot.selectForTenant(table.meta.class, lens);
  return selection.rows.conditions.length > 0 ? selection : undefined;
}

/** A relation that turns a filter off by name may point at the rows that it hides. */
export function lensFor({ relation }: Pick<Reference, 'relation'>, lens: KnownLens): KnownLens {
  const off = Object.entries(relation?.filters || {}).filter(([, value]) => value === false);
  return off.length > 0 ? lens.narrow({ filters: Object.fromEntries(off) as Record<string, false> }) : lens;
}
