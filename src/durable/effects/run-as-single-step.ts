import { Cancellation } from '../../core/cancellation.ts';
import { callerOfRun } from '../../core/requester.ts';
import { asScopeDb, type Scope } from '../../core/scope.ts';
import type { Db } from '../../database/db.ts';
import { runWithin } from '../background/run-within.ts';
import type { EngineContext } from '../engine-context.ts';
import { describeFailure } from '../failure.ts';
import type { Journal } from '../runs/journal/journal.ts';
import { dbOf } from '../runs/tenancy.ts';
import { rejectionsReported, UnhandledRejections } from '../unhandled-rejections.ts';
import { MAIN_SECTION } from './effect-entry.ts';
import { hasCommitted, SingleStep } from './single-step.ts';
import { stableKeys } from './stable-keys.ts';
import { UnknownWrites } from './unknown-writes.ts';

export interface SingleStepCode {
  readonly section: string;
  /**
   * Distinguishes the idempotency keys where a run has the same section many times, as a schedule has in each tick.
   */
  readonly seed?: string;
  readonly timeoutMs: number;
  readonly idempotent: boolean;
  run(scope: Scope, db: Db): Promise<unknown>;
}

export interface AttemptFailure {
  readonly error: unknown;
  readonly unknownWrites: UnknownWrites;
  /** The function has made its commit or broken a rule, so another attempt can't help. */
  readonly isFinal: boolean;
  /** Describes the failure for an operator. */
  readonly problem: string;
}

const REMEDY = 'Use a workflow, or enqueue a task for the rest from the commit';

export const COMMITTED_NOTICE = 'It has made its commit, and so never runs again.';

/** Makes one attempt of a task's or a schedule's function. Returns undefined if it succeeded, and never rejects. */
export async function runAsSingleStep(
  engine: EngineContext,
  journal: Journal,
  code: SingleStepCode,
): Promise<AttemptFailure | undefined> {
  const { section, seed = '', timeoutMs, idempotent } = code;
  if (!idempotent && hasCommitted(journal, section)) return undefined;
  const remedy =
    section === MAIN_SECTION
      ? `${REMEDY}, or set \`idempotent: true\` if it is safe to run again.`
      : `${REMEDY}.`;
  const step = idempotent ? undefined : new SingleStep(engine, journal, { section, seed, remedy });
  const cancellation = new Cancellation();
  const stopListening = journal.lost.onCancel((reason) => cancellation.cancel(reason));
  const given = {
    id: journal.run.id,
    callerId: callerOfRun(journal.run),
    background: true,
    cancellation,
    journal: step ?? stableKeys(journal, seed, () => engine.time.now()),
  };
  try {
    const db = dbOf(engine.db, journal.run);
    await runWithin(engine.runtime, timeoutMs, { ...given, db: asScopeDb(db) }, (scope) =>
      step ? runToEnd(step, journal, code, scope, db) : code.run(scope, db),
    );
    if (journal.stoppedBy) throw journal.stoppedBy;
    return undefined;
  } catch (thrown) {
    step?.effects.end('repeatable');
    const { violation, unknownWrites = new UnknownWrites() } = step?.effects ?? {};
    const error = violation ?? thrown;
    const isCommitted = step !== undefined && hasCommitted(journal, section);
    const problem = isCommitted ? `${COMMITTED_NOTICE} ${describeFailure(error)}` : describeFailure(error);
    return { error, unknownWrites, isFinal: isCommitted || violation !== undefined, problem };
  } finally {
    stopListening();
  }
}

async function runToEnd(
  step: SingleStep,
  journal: Journal,
  code: SingleStepCode,
  scope: Scope,
  db: Db,
): Promise<void> {
  const { effects } = step;
  const unhandled = new UnhandledRejections(step);
  try {
    await code.run(scope, db);
    await rejectionsReported();
  } catch (error) {
    effects.end('repeatable');
    // The outcome of a write that is still in flight must be stored before the next attempt.
    return effects.whenIdle(() => Promise.reject(error as Error));
  }
  await effects.whenIdle(() => {
    effects.assertOpen();
    if (journal.stoppedBy) throw journal.stoppedBy;
    // Code that wasn't awaited has failed, and that is the attempt's failure.
    for (const error of unhandled.errors.values()) throw error;
    effects.assertCaughtUp(code.section, 'returned');
    effects.end('final');
    // This is closed only on success. After a failed attempt, errors from its leftover code are ignored.
    unhandled.close();
  });
}
