import { randomUUID } from 'node:crypto';
import { v5 as uuidV5 } from 'uuid';
import type { PendingWrite, WriteJournal, WriteOutcome } from '../../core/write-journal.ts';
import { takenOver } from '../background/job-queue.ts';
import type { Queryable } from '../host.ts';
import {
  inputOf,
  labelOf,
  replayedOutcome,
  sendRecorded,
  type WriteEntry,
  type WriteRecord,
} from '../journal/recorded-write.ts';
import { Replay } from '../journal/replay.ts';

/** The upstream writes of one delivery of a task. A later delivery takes its entries over, and fences it out. */
export class TaskJournal implements WriteJournal {
  /** A write may have worked and can't be sent again, so no retry can help. */
  isStuck = false;
  /** An open breaker kept a write from being sent again, which its unknown outcome doesn't show. */
  wasTurnedAway = false;
  readonly #db: Queryable;
  readonly #taskId: string;
  readonly #prefix: string;
  readonly #delivery = randomUUID();
  readonly #sent = new Set<string>();
  #replay: Promise<Replay<WriteEntry>> | undefined;

  constructor(db: Queryable, taskId: string, prefix: string, isFirstDelivery = false) {
    this.#db = db;
    this.#taskId = taskId;
    this.#prefix = prefix;
    if (isFirstDelivery) this.#replay = Promise.resolve(new Replay({}, prefix));
  }

  async write(write: PendingWrite): Promise<WriteOutcome> {
    const input = inputOf(write);
    const { position, earlier } = (await (this.#replay ??= this.#takeOver())).next(labelOf(write), input);
    const mayResend = write.idempotent && earlier?.kind === 'intent' && earlier.input === input;
    if (earlier && !mayResend) {
      const outcome = replayedOutcome(write, input, earlier);
      this.isStuck ||= outcome.kind === 'unknown';
      return outcome;
    }

    const outcome = await sendRecorded(write, input, this.#recordAt(position), {
      idempotencyKey: write.idempotencyKey ?? uuidV5(position, this.#taskId),
      ...(earlier && { provider: earlier.provider, unknownBefore: true }),
    });
    if (outcome.kind === 'unknown') {
      this.isStuck ||= !write.idempotent;
      this.wasTurnedAway ||= !this.#sent.has(position);
    }
    return outcome;
  }

  async #takeOver(): Promise<Replay<WriteEntry>> {
    const rows = await this.#db.query<{ position: string; entry: WriteEntry }>(
      'update breakwater.task_write set delivery = $2 where task_id = $1 returning position, entry',
      [this.#taskId, this.#delivery],
    );
    return new Replay(Object.fromEntries(rows.map(({ position, entry }) => [position, entry])), this.#prefix);
  }

  #recordAt(position: string): WriteRecord {
    const key = [this.#taskId, position, this.#delivery];
    return {
      put: async (entry) => {
        const stored = await this.#db.query(
          `insert into breakwater.task_write as stored (task_id, position, delivery, entry)
           values ($1, $2, $3, $4::text::jsonb)
           on conflict (task_id, position) do update set entry = excluded.entry
           where stored.delivery = excluded.delivery returning 1`,
          [...key, JSON.stringify(entry)],
        );
        if (stored.length === 0) throw takenOver();
        this.#sent.add(position);
      },
      remove: async () => {
        await this.#db.query(
          'delete from breakwater.task_write where task_id = $1 and position = $2 and delivery = $3',
          key,
        );
      },
    };
  }
}
