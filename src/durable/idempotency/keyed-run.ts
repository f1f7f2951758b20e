import type { WriteJournal } from '../../core/write-journal.ts';
import type { Db } from '../../database/db.ts';
import { reportFailure } from '../background/in-background.ts';
import type { Host } from '../host.ts';
import { FieldJournal } from './field-journal.ts';
import type { KeyClaim } from './key-claim.ts';
import { keyedDb } from './keyed-db.ts';

export interface KeyedField {
  db(db: Db): Db;
  readonly journal: WriteJournal;
  /** What to throw when the field's resolver throws. */
  explain(error: unknown): unknown;
}

/** One execution of a request under its key. */
export class KeyedRun {
  readonly #host: Host;
  readonly #claim: KeyClaim;
  readonly #stopRenewing: () => void;
  readonly #journals: FieldJournal[] = [];

  constructor(host: Host, claim: KeyClaim, stopRenewing: () => void) {
    this.#host = host;
    this.#claim = claim;
    this.#stopRenewing = stopRenewing;
  }

  /** Each root field has its own journal, so that a takeover never hands one field's commit to another. */
  field(responseKey: string): KeyedField {
    const journal = new FieldJournal(this.#host, this.#claim, responseKey);
    this.#journals.push(journal);
    return { journal, db: (db) => keyedDb(db, journal), explain: (error) => journal.explain(error) };
  }

  /** Never rejects: if nothing can be stored, the lease runs out and a repeat replays the journals. */
  async finish({ answer, failed }: { answer: string | undefined; failed: boolean }): Promise<void> {
    const { runtime, db } = this.#host;
    const claim = this.#claim;
    try {
      if (answer === undefined || this.#journals.some(({ isInDoubt }) => isInDoubt)) await claim.letGo(db);
      else if (!(failed && (await claim.forgetIfIdle(db)))) await claim.answerWith(db, answer);
    } catch (error) {
      reportFailure(runtime, 'idempotency', error);
    }
    this.#stopRenewing();
  }
}
