import { setImmediate } from 'node:timers/promises';
import type { Transaction } from '../../../src/database/transaction.ts';
import { showRow } from './answers.ts';
import { GaveUp } from './call.ts';
import type { CallGenerator, Target } from './call-generator.ts';
import { showTexts, type Texts, type SqlReference } from './sql-reference.ts';

export interface Loaded<Each> {
  readonly rows: Each[];
  /** The rows as they were read. */
  readonly seen: string;
  /** For a unit of work that has written nothing. */
  giveUp(this: void): never;
}

/** The reads of a unit of work, each by `get` or by `lock`. It gives up if a row is missing. */
export function loading({ random }: CallGenerator, ...targets: Target[]) {
  const reads = targets.map((row, i) => {
    // A second lock could wait in a circle, and then DATABASE_BUSY would be a fair answer.
    const how = i === 0 && random.chance(35) ? ('lock' as const) : ('get' as const);
    const reference = async (sql: SqlReference) => showTexts(row.table, await sql[how](row));
    return { row, how, text: `${how} ${row.text}`, onlyReads: true, reference, pauses: random.chance(30) };
  });

  return {
    text: reads.map(({ text }) => text).join(', '),

    /** After a write, reads see the unit's own changes, and so can't be judged apart from it. */
    async run(tx: Transaction, { afterWrite = false } = {}): Promise<Loaded<any>> {
      const rows: unknown[] = [];
      const done: ((typeof reads)[number] & { answer: { value: string } })[] = [];
      const giveUp = (): never => {
        throw new GaveUp(afterWrite ? [] : done);
      };
      for (const read of reads) {
        const entity = await tx[read.how](read.row.entity, read.row.id());
        done.push({ ...read, answer: { value: showRow(read.row.table, entity) } });
        rows.push(entity ?? giveUp());
        if (read.pauses) await setImmediate();
      }
      return { rows, seen: done.map(({ answer }) => answer.value).join(', '), giveUp };
    },

    async reference(reference: SqlReference): Promise<Loaded<Texts>> {
      const rows: Texts[] = [];
      const giveUp = (): never => {
        throw new GaveUp();
      };
      for (const { how, row } of reads) rows.push((await reference[how](row)) ?? giveUp());
      return { rows, seen: rows.map((texts, i) => showTexts(targets[i]!.table, texts)).join(', '), giveUp };
    },
  };
}
