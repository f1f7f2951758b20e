import type { EntityManager } from '@mikro-orm/postgresql';
import { copyData } from '../../core/plain-data.ts';
import { Batcher } from '../batcher.ts';
import { bindEntityManager } from '../bind-entity-manager.ts';
import type { Row, Runner, Statement } from '../connections/driver.ts';
import { asBusy } from '../connections/failures.ts';
import type { View } from '../mapping/view.ts';
import { isolateFailures, type Waiter } from '../isolate-failures.ts';
import type { RowKey } from '../mapping/row-key.ts';
import { POSITION, type Selection } from '../mapping/selection.ts';
import { type Fields, snapshotOf } from '../mapping/snapshot.ts';
import type { Resources } from '../resources.ts';
import { Session } from '../writes/session.ts';
import type { QueryText } from './query-texts.ts';
import type { Found, Reader } from './reader.ts';

interface WaitingRead extends Waiter {
  readonly selection: Selection;
  /** A key, or a query's text. Equal ones are asked once. */
  readonly question: string;
  resolve(found: Found): void;
}

type Ask = (selection: Selection, questions: readonly string[]) => Statement;

/** Reads that wait together, from any requests, share one query. Nothing is kept afterwards. */
export class BatchedReader implements Reader {
  readonly #resources: Resources;
  readonly #byKey: Batcher<string, WaitingRead>;
  readonly #bySql: Batcher<string, WaitingRead>;

  constructor(resources: Resources) {
    this.#resources = resources;
    this.#byKey = this.#batcher({ maxSize: 2000, concurrency: 2 }, (selection, keys) =>
      selection.byKeys(keys, 'none'),
    );
    this.#bySql = this.#batcher({ maxSize: 200, concurrency: 2 }, (_, queries) => ({ sql: union(queries) }));
  }

  byKey(selection: Selection, key: RowKey): Promise<Fields | null> {
    return this.#read(this.#byKey, selection.id, selection, key, firstSnapshot);
  }

  bySql(selection: Selection, { sql, shape }: QueryText): Promise<Found> {
    return this.#read(this.#bySql, shape, selection, sql, (found) => found);
  }

  runner(settings: View['settings']): Runner {
    return {
      run: (statement) => {
        // Settings last for one transaction, which is the only reason for a read to have one.
        const session = settings && new Session(this.#resources, { settings, readOnly: true });
        const answer = session
          ? session.transact(() => session.run(statement))
          : this.#resources.pool.read(statement);
        return answer.catch((error: unknown) => Promise.reject(asBusy(error) ?? error));
      },
    };
  }

  #read<T>(
    batcher: Batcher<string, WaitingRead>,
    group: string,
    selection: Selection,
    question: string,
    pick: (found: Found) => T,
  ): Promise<T> {
    if (!selection.hasHooks) {
      return new Promise((resolve, reject) =>
        batcher.add(group, { selection, question, resolve: (found) => resolve(pick(found)), reject }),
      );
    }
    const found = new Promise<Found>((resolve, reject) =>
      batcher.add(group, { selection, question, resolve, reject }),
    );
    return found.then(({ rows }) => this.#loadWithHooks(selection, rows)).then(pick);
  }

  #batcher(limits: { maxSize: number; concurrency: number }, ask: Ask): Batcher<string, WaitingRead> {
    return new Batcher({
      ...limits,
      run: (reads) => {
        const [{ selection }] = reads as [WaitingRead];
        this.#resources.runtime.events.emit('database.batch', { kind: 'read', size: reads.length });
        return isolateFailures(reads, (part) => this.#answer(selection, part, ask));
      },
    });
  }

  async #answer(selection: Selection, reads: readonly WaitingRead[], ask: Ask): Promise<void> {
    const byQuestion = Map.groupBy(reads, ({ question }) => question);
    const { rows } = await this.runner(selection.view.settings).run(ask(selection, [...byQuestion.keys()]));
    const byPosition = Map.groupBy(rows, (row) => row[POSITION] ?? 0);

    const convert = selection.convert ?? this.#throughEntities(selection);
    let position = 0;
    for (const askers of byQuestion.values()) {
      const answer = byPosition.get(position++) ?? [];
      const snapshots = selection.hasHooks ? [] : answer.map(convert);
      const copy = (snapshot: Fields, i: number): Fields =>
        copyIfPlain(snapshot) ?? convert(copyData(answer[i] as Row));
      // Nobody resumes before all have their copies.
      askers.forEach((read, i) =>
        read.resolve({ rows: answer, snapshots: i === 0 ? snapshots : snapshots.map(copy) }),
      );
    }
  }

  #throughEntities(selection: Selection): (row: Row) => Fields {
    const em = this.#resources.em.fork({ disableContextResolution: true });
    return (row) => snapshotOf(selection.hydrate(em, row));
  }

  /** In the caller's own scope, on a copy of the rows. */
  async #loadWithHooks(selection: Selection, rows: readonly Row[]): Promise<Found> {
    const { view } = selection;
    const em: EntityManager = bindEntityManager(this.#resources.guardedEm, this.runner(view.settings), view);
    const entities = rows.map((row) => selection.hydrate(em, copyData(row)));
    await em.getUnitOfWork().dispatchOnLoadEvent();
    return { rows, snapshots: entities.map(snapshotOf) };
  }
}

function firstSnapshot({ snapshots }: Found): Fields | null {
  return snapshots[0] ?? null;
}

/** Undefined where an instance of a class is inside, which only its own type can make again. */
function copyIfPlain(snapshot: Fields): Fields | undefined {
  let plain = true;
  const copy = copyData(snapshot, () => (plain = false));
  return plain ? copy : undefined;
}

/** Several queries of one table as one statement, each keeping its own order. */
function union(queries: readonly string[]): string {
  if (queries.length === 1) return queries[0] as string;
  const parts = queries.map(
    (sql, i) =>
      `select ${i} as ${POSITION}, row_number() over () as breakwater_rank, found.* from (${sql}) as found`,
  );
  return `${parts.join(' union all ')} order by 1, 2`;
}
