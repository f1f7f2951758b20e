import type { Db } from '../../../src/database/db.ts';
import { type CallOutcome, refusalOfEngine } from './answers.ts';
import { GaveUp, type Statements } from './call.ts';
import { TENANT_SETTING } from './features.ts';
import type { PlannedCall, Round } from './rounds.ts';

/** What the engine answered. `began` and `ended` count the starts and ends of a round's calls. */
export interface ObservedCall extends Statements {
  readonly label: string;
  readonly tenant: string | undefined;
  readonly answer: CallOutcome;
  readonly began: number;
  readonly ended: number;
}

// Longer than any of the engine's own limits.
const PATIENCE_MS = 60_000;

export const wasBusy = ({ answer }: ObservedCall) =>
  'refused' in answer && answer.refused === 'DATABASE_BUSY';

/** Sends a round's calls to the engine. */
export async function play(db: Db, { calls }: Round): Promise<ObservedCall[]> {
  let clock = 0;
  const running: Promise<ObservedCall[]>[] = [];

  async function send({ call, tenant, after }: PlannedCall, label: string): Promise<ObservedCall[]> {
    if (after !== undefined) await running[after];
    const began = clock++;
    const outcome = await call.run(tenant ? db.with({ settings: { [TENANT_SETTING]: tenant } }) : db).then(
      (value) => [{ ...call, answer: { value } }],
      (error) =>
        error instanceof GaveUp && error.reads.length > 0
          ? error.reads.map((read) => ({ ...read, text: `${read.text}, in a unit that gave up` }))
          : [{ ...call, answer: refusalOfEngine(error) }],
    );
    const ended = clock++;
    return outcome.map((each, i) => ({ ...each, label: label + "'".repeat(i), tenant, began, ended }));
  }

  for (const [index, call] of calls.entries()) running.push(send(call, `#${index + 1}`));
  const unanswered = new Set(calls);
  for (const [index, call] of calls.entries()) void running[index]!.then(() => unanswered.delete(call));
  const stuck = Promise.withResolvers<never>();
  const describe = (call: PlannedCall) => `${unanswered.has(call) ? 'stuck' : 'ended'}: ${call.call.text}`;
  const timer = setTimeout(() => stuck.reject(new Error(calls.map(describe).join('\n'))), PATIENCE_MS);
  return (
    await Promise.race([Promise.all(running), stuck.promise]).finally(() => clearTimeout(timer))
  ).flat();
}
