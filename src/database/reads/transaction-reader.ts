import type { Runner, Statement } from '../connections/driver.ts';
import type { RowKey } from '../mapping/row-key.ts';
import type { Selection } from '../mapping/selection.ts';
import { type Fields, snapshotOf } from '../mapping/snapshot.ts';
import type { Attempt } from '../writes/attempt.ts';
import type { QueryText } from './query-texts.ts';
import type { Found, Reader } from './reader.ts';

/** Reads that see what their unit of work has changed so far. */
export class TransactionReader implements Reader {
  readonly #attempt: Attempt;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  async byKey(selection: Selection, key: RowKey): Promise<Fields | null> {
    return (await this.#read(selection, selection.byKeys([key], 'none'))).snapshots[0] ?? null;
  }

  bySql(selection: Selection, { sql }: QueryText): Promise<Found> {
    return this.#read(selection, { sql });
  }

  runner(): Runner {
    return this.#attempt.session;
  }

  async #read(selection: Selection, statement: Statement): Promise<Found> {
    await this.#attempt.flushUnlessFlushing();
    const { rows } = await this.#attempt.session.run(statement);
    const snapshots: Fields[] = [];
    for (const row of rows) snapshots.push(snapshotOf(await this.#attempt.load(selection, row)));
    return { rows, snapshots };
  }
}
