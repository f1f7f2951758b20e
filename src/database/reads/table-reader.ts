import type { Selection } from '../catalog/catalog-snapshot.ts';
import { parseRow, type StoredRow } from '../connections/result.ts';
import { converterFor } from '../mapping/row-converter.ts';
import { keyOfRow } from '../mapping/row-key.ts';
import { snapshotOf } from '../mapping/snapshot.ts';
import { type Fields, loadEntity, runLoadHooks } from '../orm/entities.ts';
import type { Condition } from '../orm/filters.ts';
import type { Builder } from '../orm/query-builder.ts';
import { entitiesOf, queryRows } from '../writes/attempt/attempt-reads.ts';
import type { Attempt } from '../writes/attempt/attempt.ts';
import type { BatchedReader } from './batched-reader.ts';
import { type KeyRange, within } from './keyset.ts';
import { matching, matchOf } from './match.ts';
import type { QuerySpec, QueryText, QueryTexts } from './query-texts.ts';
import { type ReadOnlyDependencies, readOnlyManager } from './read-only.ts';

export interface ReadDependencies extends ReadOnlyDependencies {
  readonly texts: QueryTexts;
  readonly reader: BatchedReader;
}

interface PartialQuerySpec extends Pick<QuerySpec, 'id' | 'wrap'> {
  readonly shape: (query: Builder) => Builder;
}

/**
 * Reads one selection for one caller. Outside a unit of work it uses the batched reader, and inside it sees the unit's
 * changes.
 */
export class TableReader {
  readonly selection: Selection;
  readonly #dependencies: ReadDependencies;
  readonly #attempt: Attempt | undefined;

  constructor(dependencies: ReadDependencies, selection: Selection, attempt: Attempt | undefined) {
    this.selection = selection;
    this.#dependencies = dependencies;
    this.#attempt = attempt;
  }

  /** True in a dedicated transaction, where no query can follow one that has failed. */
  get isInTransaction(): boolean {
    return this.#attempt?.isDedicated ?? false;
  }

  /** Runs a query. Rows that a join repeats are given once, unless the query is wrapped. */
  async rows(spec: Omit<QuerySpec, 'selection'>): Promise<readonly StoredRow[]> {
    const found = this.textOf(spec);
    return await this.rowsOf(found instanceof Promise ? await found : found, Boolean(spec.wrap));
  }

  /** Runs the query that `shape` builds on `where` and `range`, as a shared prepared statement where possible. */
  rowsWhere(
    where: Condition,
    { id, shape, wrap }: PartialQuerySpec,
    range?: KeyRange,
  ): Promise<readonly StoredRow[]> {
    const { selection } = this;
    const withValues = (): Promise<readonly StoredRow[]> =>
      this.rows({
        id: [id, where, range?.sql, range?.values],
        build: () => shape(within(selection.rows.query(where), range)),
        wrap,
      });
    const match = this.#attempt ? undefined : matchOf(selection.table, where, range);
    if (!match) return withValues();

    const found = this.#dependencies.texts.get({
      selection,
      id: typeof id === 'string' && !match.rest ? `${id} ${match.id}` : ['match', id, match.id, match.rest],
      build: () => shape(matching(selection.rows.query(match.rest), match)),
      wrap,
    });
    const read = (text: QueryText): Promise<readonly StoredRow[]> =>
      text.repeats ? withValues() : this.#dependencies.reader.byMatch(selection, text, match);
    return found instanceof Promise ? found.then(read) : read(found);
  }

  textOf(spec: Omit<QuerySpec, 'selection'>): QueryText | Promise<QueryText> {
    return this.#dependencies.texts.get({ ...spec, selection: this.selection });
  }

  async rowsOf(text: QueryText, wrapped = false): Promise<readonly StoredRow[]> {
    const { selection } = this;
    const rows = await (this.#attempt
      ? queryRows(this.#attempt, selection, text)
      : this.#dependencies.reader.bySql(selection, text));
    if (!text.repeats || wrapped || selection.table.isKeyless) return rows;
    return [...Map.groupBy(rows, (row) => keyOfRow(selection.table, row)).values()].map(([first]) => first!);
  }

  snapshots(rows: readonly StoredRow[]): Fields[] | Promise<Fields[]> {
    const { selection } = this;
    // A row without a key can't be found again, so a unit of work doesn't track it.
    if (this.#attempt && !selection.table.isKeyless)
      return entitiesOf(this.#attempt, selection, rows).then((entities) => entities.map(snapshotOf));
    if (selection.table.listeners.onLoad) return this.#withHooks(rows);
    return rows.map(converterFor(this.#dependencies.em, selection.table));
  }

  /** Runs the entity's load hooks in the caller's own scope, and not in the batch's. */
  async #withHooks(rows: readonly StoredRow[]): Promise<Fields[]> {
    const { table, lens } = this.selection;
    const { em } = readOnlyManager(this.#dependencies, lens, undefined);
    const entities = rows.map((row) => loadEntity(em, table, parseRow(row)));
    await runLoadHooks(em);
    return entities.map(snapshotOf);
  }
}
