import type { Selection } from '../catalog/selection.ts';
import type { StoredRow } from '../connections/result.ts';
import { keyOfRow } from '../mapping/row-key.ts';
import { converterFor } from '../mapping/row-converter.ts';
import { snapshotOf } from '../mapping/snapshot.ts';
import { parseRow } from '../connections/result.ts';
import { type Fields, loadEntity, runLoadHooks } from '../orm/entities.ts';
import type { Condition } from '../orm/filters.ts';
import type { Builder } from '../orm/query-builder.ts';
import type { Resources } from '../resources.ts';
import { entitiesOf, queryRows } from '../writes/attempt/attempt-reads.ts';
import type { Attempt } from '../writes/attempt/attempt.ts';
import { type KeyRange, within } from './keyset.ts';
import { matching, matchOf } from './match.ts';
import type { QueryText, QuerySpec } from './query-texts.ts';
import { readOnlyManager } from './read-only.ts';

interface PartialQuerySpec extends Pick<QuerySpec, 'id' | 'wrap'> {
  readonly shape: (query: Builder) => Builder;
}

/** Reads one selection for one caller: in batches, or as its unit of work sees it. */
export class TableReader {
  readonly selection: Selection;
  readonly #resources: Resources;
  readonly #attempt: Attempt | undefined;

  constructor(resources: Resources, selection: Selection, attempt: Attempt | undefined) {
    this.selection = selection;
    this.#resources = resources;
    this.#attempt = attempt;
  }

  /** There, nothing can be read after a query that failed. */
  get isInTransaction(): boolean {
    return this.#attempt?.isDedicated ?? false;
  }

  /** Each row once, unless the question wraps them. */
  async rows(spec: Omit<QuerySpec, 'selection'>): Promise<readonly StoredRow[]> {
    const found = this.textOf(spec);
    return await this.rowsOf(found instanceof Promise ? await found : found, Boolean(spec.wrap));
  }

  /** The rows of the query that `shape` makes from that of `where` and `stretch`. */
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

    const found = this.#resources.texts.get({
      selection,
      id: typeof id === 'string' && !match.rest ? `${id} ${match.id}` : ['match', id, match.id, match.rest],
      build: () => shape(matching(selection.rows.query(match.rest), match)),
      wrap,
    });
    const read = (text: QueryText): Promise<readonly StoredRow[]> =>
      text.repeats ? withValues() : this.#resources.reader.byMatch(selection, text, match);
    return found instanceof Promise ? found.then(read) : read(found);
  }

  textOf(spec: Omit<QuerySpec, 'selection'>): QueryText | Promise<QueryText> {
    return this.#resources.texts.get({ ...spec, selection: this.selection });
  }

  async rowsOf(text: QueryText, wrapped = false): Promise<readonly StoredRow[]> {
    const { selection } = this;
    const rows = await (this.#attempt
      ? queryRows(this.#attempt, selection, text)
      : this.#resources.reader.bySql(selection, text));
    if (!text.repeats || wrapped || selection.table.isKeyless) return rows;
    return [...Map.groupBy(rows, (row) => keyOfRow(selection.table, row)).values()].map(([first]) => first!);
  }

  snapshots(rows: readonly StoredRow[]): Fields[] | Promise<Fields[]> {
    const { selection } = this;
    // A row without a key can't be found again, so a unit of work doesn't check it.
    if (this.#attempt && !selection.table.isKeyless)
      return entitiesOf(this.#attempt, selection, rows).then((entities) => entities.map(snapshotOf));
    if (selection.table.listeners.onLoad) return this.#withHooks(rows);
    return rows.map(converterFor(this.#resources.em, selection.table));
  }

  /** In the caller's own scope. */
  async #withHooks(rows: readonly StoredRow[]): Promise<Fields[]> {
    const { table, lens } = this.selection;
    const { em } = readOnlyManager(this.#resources, lens, undefined);
    const entities = rows.map((row) => loadEntity(em, table, parseRow(row)));
    await runLoadHooks(em);
    return entities.map(snapshotOf);
  }
}
