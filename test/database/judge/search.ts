import { agree, type CallOutcome, refusalOfSql, showAnswer } from './answers.ts';
import { TENANT_SETTING } from './features.ts';
import type { ObservedCall } from './play.ts';
import { literal } from './table.ts';
import { type RunSql, SqlReference } from './sql-reference.ts';

/** A copy of the tables, on a connection that the engine knows nothing of. */
export interface Oracle {
  readonly run: RunSql;
  /** Owns nothing, and may read and write everything. */
  readonly role: string;
}

export interface Question {
  readonly observedCalls: readonly ObservedCall[];
  /** The rows that the engine left. */
  readonly stored: string;
  readCopy(this: void): Promise<string>;
  readonly codesMatter: boolean;
}

/** The order that got furthest, and what stopped it. */
export interface DeadEnd {
  readonly order: readonly ObservedCall[];
  readonly reasons: readonly string[];
}

/**
 * Looks for an order in which plain SQL gives the same answers and leaves the same rows. No call may come before one
 * that had ended when it began. The order that is found is committed, so that the copy keeps up.
 */
export async function findOrder(oracle: Oracle, question: Question): Promise<DeadEnd | undefined> {
  const { observedCalls, stored, readCopy, codesMatter } = question;
  const visited = new Set<string>();
  let furthest: DeadEnd = { order: [], reasons: [] };

  async function extend(order: readonly ObservedCall[]): Promise<boolean> {
    const left = observedCalls
      .filter((observed) => !order.includes(observed))
      .sort((a, b) => a.ended - b.ended);
    const rows = await readCopy();
    if (left.length === 0 && rows === stored) return true;
    const state = left.map(({ label }) => label).join() + rows;
    if (visited.has(state)) return false;
    visited.add(state);

    const reasons = left.length === 0 ? [`The answers agree, but plain SQL stores:\n${rows}`] : [];
    const savepoint = `before_${order.length}`;
    await oracle.run(`savepoint ${savepoint}`);
    candidates: for (const observed of left.filter(({ began }) => began < left[0]!.ended)) {
      for (const choose of everyWay()) {
        const answer = await replay(oracle, observed, choose, savepoint);
        const agrees = agree(observed.answer, answer, codesMatter);
        if (agrees && (await extend([...order, observed]))) return true;
        await oracle.run(`rollback to ${savepoint}`);
        if (!agrees) reasons.push(`${observed.label} would be ${showAnswer(answer)}`);
        // What changes nothing and fits here would do no better later.
        else if (observed.onlyReads || 'refused' in answer) break candidates;
      }
    }
    if (reasons.length > 0 && order.length >= furthest.order.length) furthest = { order, reasons };
    return false;
  }

  let found = false;
  await oracle.run('begin');
  try {
    found = await extend([]);
  } finally {
    await oracle.run(found ? 'commit' : 'rollback');
  }
  return found ? undefined : furthest;
}

async function replay(
  { run, role }: Oracle,
  observed: ObservedCall,
  choose: SqlReference['choose'],
  savepoint: string,
): Promise<CallOutcome> {
  try {
    await run(`set local role ${role}; set local ${TENANT_SETTING} = ${literal(observed.tenant ?? '')}`);
    const value = await observed.reference(new SqlReference(run, choose), observed.answer);
    // In place of its commit. Every constraint that can be deferred here is deferred at first.
    await run('set constraints all immediate; set constraints all deferred; reset role');
    return { value };
  } catch (error) {
    await run(`rollback to ${savepoint}`);
    return refusalOfSql(error);
  }
}

/** One `choose` for each run of a SQL reference, until the runs have made every combination of the choices that they met. */
function* everyWay(): Generator<SqlReference['choose']> {
  const path: { taken: number; ways: number }[] = [];
  do {
    let depth = 0;
    yield (ways) => (path[depth++] ??= { taken: 0, ways }).taken;
    while (path.length > 0 && ++path.at(-1)!.taken === path.at(-1)!.ways) path.pop();
  } while (path.length > 0);
}
