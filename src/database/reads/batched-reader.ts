import { sharedRequester } from '../../core/requester.ts';
import type { Runtime } from '../../core/runtime.ts';
import { currentScope } from '../../core/scope.ts';
import { Batcher, type Entering } from '../batcher.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { KnownLens } from '../catalog/lens.ts';
import { positionOf } from '../catalog/row-set.ts';
import type { Statement } from '../connections/driver.ts';
import { asBusy } from '../connections/failures.ts';
import type { Pool } from '../connections/pool/pool.ts';
import type { StoredRow } from '../connections/result.ts';
import { isolateFailures, type Waiter } from '../isolate-failures.ts';
import { forSharing } from '../mapping/row-converter.ts';
import type { RowKey } from '../mapping/row-key.ts';
import { PipelinePlan } from '../pipeline-plan.ts';
import { isBadKey } from './bad-key.ts';
import { type KeyRead, KeyReads, planKeys } from './key-reads.ts';
import { forEachMatch, type Match } from './match.ts';
import type { QueryText } from './query-texts.ts';
import { readCancellation } from './read-cancellation.ts';

interface SqlRead extends Waiter {
  readonly selection: Selection;
  readonly text: QueryText;
  resolve(rows: readonly StoredRow[]): void;
}

interface MatchRead extends SqlRead {
  readonly match: Match;
}

interface StatementRead extends Waiter {
  readonly selection: Selection;
  readonly statement: Statement;
  resolve(rows: readonly StoredRow[]): void;
}

interface ReaderDependencies {
  readonly runtime: Runtime;
  readonly pool: Pool;
  readonly catalog: Catalog;
}

type Plan<Read> = (plan: PipelinePlan, reads: readonly Read[]) => void;

/**
 * Combines reads that wait together, from any requests, into one query. Each tenant gets a query of its own, in the
 * same round trip. No result is cached.
 */
export class BatchedReader {
  readonly #dependencies: ReaderDependencies;
  readonly #byKey: KeyReads;
  readonly #bySql: Batcher<string, SqlRead>;
  readonly #byMatch: Batcher<string, MatchRead>;
  readonly #byStatement: Batcher<string, StatementRead>;
  #lastGroup = { sharingId: '', shape: '', id: '' };

  constructor(dependencies: ReaderDependencies) {
    this.#dependencies = dependencies;
    const byKey = this.#batcher(400, planKeys, (reads) => this.#byKey.begin(reads));
    this.#byKey = new KeyReads((read) =>
      byKey.add(read.selection.sharingId, read, this.#entering(read.selection, read.scope)),
    );
    this.#bySql = this.#batcher(200, planQueries);
    this.#byMatch = this.#batcher(1000, planMatches);
    this.#byStatement = this.#batcher(200, planStatements);
  }

  byKey(selection: Selection, key: RowKey): Promise<StoredRow | null> {
    const { rows, keys } = this.joinKeyRead(selection, key);
    const index = keys.length - 1;
    return rows.then((found) => found[index] ?? null);
  }

  /** Gives a read whose last key is this one. That takes one promise fewer than `byKey`. */
  joinKeyRead(selection: Selection, key: RowKey): KeyRead {
    return this.#byKey.join(selection, key);
  }

  /** Tells whether `error`, from a read of this key, only means that no row can have the key. */
  isBadKey(error: unknown, selection: Selection, key: RowKey): Promise<boolean> {
    return isBadKey(error, selection.table, key, (cast) => this.byStatement(selection, cast));
  }

  bySql(selection: Selection, text: QueryText): Promise<readonly StoredRow[]> {
    return new Promise((resolve, reject) =>
      this.#bySql.add(
        this.#groupOf(selection, text),
        { selection, text, resolve, reject },
        this.#entering(selection),
      ),
    );
  }

  /** Runs queries that differ only in their matched values as one prepared statement. */
  byMatch(selection: Selection, text: QueryText, match: Match): Promise<readonly StoredRow[]> {
    return new Promise((resolve, reject) =>
      this.#byMatch.add(
        this.#groupOf(selection, text),
        { selection, text, match, resolve, reject },
        this.#entering(selection),
      ),
    );
  }

  /** Runs a statement as it is, sharing only the round trip with other reads. */
  byStatement(selection: Selection, statement: Statement): Promise<readonly StoredRow[]> {
    return new Promise((resolve, reject) =>
      this.#byStatement.add(
        selection.sharingId,
        { selection, statement, resolve, reject },
        this.#entering(selection),
      ),
    );
  }

  /** A list asks the same query for each item. The last id is reused, as a new string of this length is slow to look up. */
  #groupOf({ sharingId }: Selection, { shape }: QueryText): string {
    if (this.#lastGroup.sharingId !== sharingId || this.#lastGroup.shape !== shape)
      this.#lastGroup = { sharingId, shape, id: sharingId + shape };
    return this.#lastGroup.id;
  }

  /** How a scope waits for a read of this table. */
  #entering({ table }: Selection, requester = currentScope()): Entering {
    return {
      waiters: this.#dependencies.pool.waitersFor(table.meta),
      requester,
      cancellation: readCancellation(requester),
    };
  }

  #batcher<Read extends KeyRead | SqlRead | StatementRead>(
    maxSize: number,
    planReads: Plan<Read>,
    /** Called as a batch begins. Gives its size, for the metrics. */
    begin = (reads: readonly Read[]): number => reads.length,
  ): Batcher<string, Read> {
    const { runtime, pool, catalog } = this.#dependencies;
    const answer = async (reads: readonly Read[]): Promise<void> => {
      const plan = new PipelinePlan();
      planReads(plan, reads);
      const { catalogSnapshot, table } = reads[0]!.selection;
      const pipeline = [...catalogSnapshot.security.opening, ...plan.pipeline];
      plan.deliver(
        await pool
          .readAll(pipeline, sharedRequester(table.name))
          .catch((error: unknown) => Promise.reject(asBusy(error) ?? error)),
      );
    };
    return new Batcher({
      clock: runtime.clock,
      maxSize,
      run(reads) {
        const size = begin(reads);
        const { lens, catalogSnapshot } = reads[0]!.selection;
        catalog.renewIfOld(lens, catalogSnapshot, pool);
        runtime.events.emit('database.batch', { kind: 'read', size });
        return isolateFailures(reads, answer);
      },
    });
  }
}

function planQueries(plan: PipelinePlan, reads: readonly SqlRead[]): void {
  for (const [lens, own] of Map.groupBy(reads, ({ selection }): KnownLens => selection.lens.unfiltered)) {
    const requesters = [...Map.groupBy(own, ({ text }) => text.sql).values()];
    const texts = requesters.map(([first]) => first!.text);
    plan.add(texts.length === 1 ? texts[0]!.statement : union(texts), lens, ({ stored }) =>
      resolveReads(Map.groupBy(stored, texts.length === 1 ? () => 0 : positionOf), requesters),
    );
  }
}

function planMatches(plan: PipelinePlan, reads: readonly MatchRead[]): void {
  for (const [lens, own] of Map.groupBy(reads, ({ selection }): KnownLens => selection.lens.unfiltered)) {
    for (const alike of Map.groupBy(own, ({ text }) => text.sql).values()) {
      const { text, match } = alike[0]!;
      const byKey = Map.groupBy(alike, (read) => read.match.key);
      plan.add(forEachMatch(text.statement, match, [...byKey.keys()]), lens, ({ stored }) =>
        resolveReads(Map.groupBy(stored, positionOf), [...byKey.values()]),
      );
    }
  }
}

/** Resolves each read with its rows. The reads at one position of `requesters` all asked the same query. */
function resolveReads(
  found: ReadonlyMap<number, readonly StoredRow[]>,
  requesters: readonly (readonly SqlRead[])[],
): void {
  for (const [position, same] of requesters.entries()) {
    const rows = found.get(position) ?? [];
    const shared = same.length > 1 ? rows.map(forSharing) : rows;
    for (const read of same) read.resolve(shared);
  }
}

function planStatements(plan: PipelinePlan, reads: readonly StatementRead[]): void {
  for (const read of reads)
    plan.add(read.statement, read.selection.lens, ({ stored }) => read.resolve(stored));
}

/** Combines several queries of one table into one statement, in which each keeps its own order. */
function union(texts: readonly QueryText[]): Statement {
  const parts = texts.map(
    ({ sql }, i) =>
      `select found.*, row_number() over () as breakwater_rank, ${i} as breakwater_position from (${sql}) as found`,
  );
  return {
    sql: `${parts.join(' union all ')} order by breakwater_position, breakwater_rank`,
    table: texts[0]!.statement.table,
  };
}
