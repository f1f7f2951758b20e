import { showAnswer } from './answers.ts';
import { type ObservedCall, play, wasBusy } from './play.ts';
import { makeRounds } from './rounds.ts';
import type { GeneratorOptions, Schema } from './schema.ts';
import { type DeadEnd, findOrder } from './search.ts';
import { literal } from './table.ts';
import type { Session } from './database-kinds.ts';

export interface Verdict {
  readonly observedCalls: readonly ObservedCall[];
  /** All that is needed to understand the first round that had no order. */
  readonly failure?: string;
}

/** Plays a schema's rounds, and has each judged. */
export async function tryRounds(
  session: Session,
  generatorOptions: GeneratorOptions,
  schema: Schema,
): Promise<Verdict> {
  const { db, oracle } = session;
  const query = `select line from lines(${literal(schema.everyRow)}) as line`;
  const asText = (rows: { line: string }[]) =>
    rows
      .map(({ line }) => `  ${line}`)
      .sort()
      .join('\n');
  const readCopy = async () => asText((await oracle.run(query)).rows);
  const codesMatter = generatorOptions.selection.allows('error-codes');

  const all: ObservedCall[] = [];
  let sql = schema.sql;
  let before = await readCopy();
  let snapshots: unknown[];
  try {
    snapshots = await takeSnapshots(session, schema);
  } catch (error) {
    return { observedCalls: [], failure: `${sql}\n\nThe rows could not be read: ${(error as Error).stack}` };
  }

  for (const [index, round] of makeRounds(generatorOptions, schema, snapshots).entries()) {
    if (index === 1 && schema.lateSql) {
      await session.asOwner(schema.lateSql);
      await oracle.run(schema.lateSql);
      sql += `\n-- After the first round:\n${schema.lateSql}`;
    }
    const observedCalls = await play(db, round);
    all.push(...observedCalls);
    const stored = asText(await session.asOwner(query));
    const answered = observedCalls.filter((observed) => !wasBusy(observed));
    const deadEnd = await findOrder(oracle, { observedCalls: answered, stored, readCopy, codesMatter });
    if (deadEnd) {
      const parts = [
        sql,
        `Rows before round ${index + 1}:\n${before}`,
        showCalls(observedCalls),
        `Rows after:\n${stored}`,
      ];
      return { observedCalls: all, failure: [...parts, showDeadEnd(deadEnd)].join('\n\n') };
    }
    before = stored;
  }
  return { observedCalls: all };
}

/** The rows of the start differ in `n`, so they can be told apart without their keys. */
async function takeSnapshots({ db }: Session, { main }: Schema) {
  const found: any[] = await db.find(main.entity, {});
  const amounts = main.columns.find(({ name }) => name === 'n')!.seeds!;
  return amounts.map((amount) => found.find(({ n }) => n === Number(amount)));
}

export function showCalls(observedCalls: readonly ObservedCall[]) {
  const show = ({ label, began, ended, tenant, text, answer }: ObservedCall) =>
    `${label} [${began}-${ended}]${tenant ? ` as tenant ${tenant}` : ''} ${text}\n    -> ${showAnswer(answer)}`;
  return observedCalls.map(show).join('\n');
}

function showDeadEnd({ order, reasons }: DeadEnd) {
  const labels = order.map(({ label }) => label).join(' ');
  return `No order fits. After the longest that does (${labels}):\n${[...new Set(reasons)].join('\n')}`;
}
