import type { Row, Runner } from '../connections/driver.ts';
import { asBusy, DatabaseBusy } from '../connections/failures.ts';
import { type RowKey, rowName } from '../mapping/row-key.ts';
import type { Selection } from '../mapping/selection.ts';
import type { Resources } from '../resources.ts';
import type { Turn } from './row-turns.ts';
import type { Session } from './session.ts';

// Short at first, so that many locked rows can't fill the pool; longer later, to keep a place in the row's queue.
const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 800;

/** Takes one transaction's row locks. */
export class RowLocks {
  readonly #resources: Resources;
  readonly #session: Session;
  readonly #deadline: number;
  #turn: Turn | undefined;
  #gotRow = false;

  constructor(resources: Resources, session: Session, deadline: number) {
    this.#resources = resources;
    this.#session = session;
    this.#deadline = deadline;
  }

  /** A transaction's first lock costs no connection while others in this process are ahead of it. */
  async lock(selection: Selection, key: RowKey): Promise<Row | undefined> {
    if (!this.#session.fresh) return (await this.#session.run(selection.byKeys([key], 'wait'))).rows[0];
    const { runtime, turns, timeouts } = this.#resources;
    return this.#session.exclusively(async (send, startOver) => {
      const limitMs = Math.max(this.#deadline - runtime.clock.now(), timeouts.lock);
      const turn = (this.#turn = await turns.take(rowName(selection.table, key), limitMs));
      const free = (await send(selection.byKeys([key], 'skip'))).rows[0];
      const row =
        free ?? (await this.#waitFor(selection, key, turn.stuckSince + timeouts.lock, send, startOver));
      this.#gotRow = true;
      return row;
    });
  }

  /** Once the transaction has ended. */
  release(): void {
    this.#turn?.end({ gotRow: this.#gotRow });
  }

  async #waitFor(
    selection: Selection,
    key: RowKey,
    giveUpAt: number,
    send: Runner['run'],
    startOver: () => Promise<void>,
  ): Promise<Row | undefined> {
    const { runtime, turns, timeouts } = this.#resources;
    const remainingMs = (): number => Math.ceil(giveUpAt - runtime.clock.now());

    for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
      const long = waitMs > FIRST_WAIT_MS;
      if (long && !(await turns.longWaits.acquire(remainingMs()))) throw new DatabaseBusy('lock');
      try {
        await send({ sql: `set local lock_timeout = ${Math.max(1, Math.min(waitMs, remainingMs()))}` });
        const { rows } = await send(selection.byKeys([key], 'wait'));
        await send({ sql: `set local lock_timeout = ${timeouts.lock}` });
        return rows[0];
      } catch (error) {
        if (asBusy(error)?.reason !== 'lock' || remainingMs() <= 0) throw error;
        await startOver();
      } finally {
        if (long) turns.longWaits.release();
      }
    }
  }
}
