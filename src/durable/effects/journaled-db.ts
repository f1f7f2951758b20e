import type { EntityName, FilterQuery } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { Runtime } from '../../core/runtime.ts';
import { currentScope, inScopeOf } from '../../core/scope.ts';
import type { KnownLens, Lens } from '../../database/catalog/lens.ts';
import type { Db, WatchRows } from '../../database/db.ts';
import type { Key } from '../../database/mapping/row-key.ts';
import type { Snapshot } from '../../database/mapping/snapshot.ts';
import type { FindOptions } from '../../database/reads/find.ts';
import type { Page, PageRequest } from '../../database/reads/page.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { UnitOptions } from '../../database/writes/unit-of-work.ts';
import { lensOf } from '../runs/tenancy.ts';
import { markAsRows } from '../storage/stored-row.ts';
import { needsOwnTransaction, queryWithoutCommit } from './query-without-commit.ts';
import { journalIn } from './scope-journal.ts';

/**
 * The `db` that the application gets. It looks up the current scope on each call, so a commit in a run goes through
 * that run's journal even if the application has kept the `db` in a variable.
 */
export class JournaledDb implements Db {
  readonly runtime: Runtime;
  readonly #db: Db;

  constructor(runtime: Runtime, db: Db) {
    this.runtime = runtime;
    this.#db = db;
  }

  get lens(): KnownLens {
    return lensOf(this.#db);
  }

  with(lens: Lens): Db {
    return new JournaledDb(this.runtime, this.#db.with(lens));
  }

  get<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity> | null> {
    return readRows('db.get()', () => this.#db.get(entity, id));
  }

  getOrFail<Entity extends object>(entity: EntityName<Entity>, id: Key): Promise<Snapshot<Entity>> {
    return readRows('db.getOrFail()', () => this.#db.getOrFail(entity, id));
  }

  find<Entity extends object>(
    entity: EntityName<Entity>,
    where: FilterQuery<NoInfer<Entity>>,
    options?: FindOptions<NoInfer<Entity>>,
  ): Promise<Snapshot<Entity>[]> {
    return readRows('db.find()', () => this.#db.find(entity, where, options));
  }

  count<Entity extends object>(
    entity: EntityName<Entity>,
    where?: FilterQuery<NoInfer<Entity>>,
  ): Promise<number> {
    journalIn(currentScope(), 'db.count()');
    return this.#db.count(entity, where);
  }

  page<Entity extends object>(
    entity: EntityName<Entity>,
    request: PageRequest<NoInfer<Entity>>,
  ): Promise<Page<Snapshot<Entity>>> {
    return readRows(
      'db.page()',
      () => this.#db.page(entity, request),
      ({ edges }) => edges.map(({ node }) => node),
    );
  }

  /** This needs no check here, because the database layer refuses a watch in a run's scope. */
  get watch(): WatchRows {
    return this.#db.watch;
  }

  read<T>(work: (em: EntityManager) => Promise<T>): Promise<T> {
    journalIn(currentScope(), 'db.read()');
    return this.#db.read(work);
  }

  query<Row>(sql: string, parameters?: readonly unknown[]): Promise<Row[]> {
    return inScopeOf(this.runtime, () => {
      const journal = journalIn(currentScope(), 'db.query()');
      const byItself = (): Promise<Row[]> => this.#db.query<Row>(sql, parameters);
      if (!journal?.commit) return byItself();
      return journal
        .commit({ db: this.#db, work: (tx) => queryWithoutCommit<Row>(tx, sql, parameters) })
        .catch((error: unknown) => {
          if (!needsOwnTransaction(error) || !journal.outsideTransaction) throw error;
          return journal.outsideTransaction(byItself);
        });
    });
  }

  update<Entity extends object>(
    entity: EntityName<Entity>,
    id: Key,
    change: (entity: Entity) => void,
  ): Promise<Snapshot<Entity>> {
    const work = (): Promise<Snapshot<Entity>> => this.#db.update(entity, id, change);
    return inScopeOf(this.runtime, () => {
      const journal = journalIn(currentScope(), 'db.update()');
      return journal?.commit?.({ db: this.#db, work }) ?? readRows('db.update()', work);
    });
  }

  unitOfWork<T>(work: (tx: Transaction) => Promise<T> | T, options?: UnitOptions): Promise<T> {
    return inScopeOf(this.runtime, () => {
      const journal = journalIn(currentScope(), 'db.unitOfWork()');
      return journal?.commit?.({ db: this.#db, work, options }) ?? this.#db.unitOfWork(work, options);
    });
  }
}

/** Marks the rows that a run reads. A step may return them, and they are stored differently from other plain data. */
function readRows<T>(
  action: string,
  read: () => Promise<T>,
  rowsOf = (found: T): unknown[] => [found].flat(),
): Promise<T> {
  const scope = currentScope();
  if (!journalIn(scope, action) && !scope?.transaction?.open) return read();
  return read().then((found) => {
    markAsRows(rowsOf(found));
    return found;
  });
}
