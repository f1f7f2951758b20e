import { describeActor } from '../../core/actor.ts';
import type { SendReport, StepReport } from '../../durable/inspection/run-reports.ts';
import type { AuditEntry } from '../../durable/operator/read-audit.ts';
import { problemInWords, type Tone } from '../wording.ts';

export interface ShownStep extends StepReport {
  /** The step's outcome in a word or two. */
  readonly label: string;
  readonly tone: Tone | 'accent';
  /** Each send of its write, and each decision of an operator on it, oldest first. */
  readonly history: readonly StepEvent[];
}

export interface StepEvent {
  readonly at: string;
  readonly says: string;
}

const TONES: Record<StepReport['outcome'], ShownStep['tone']> = {
  done: 'good',
  failed: 'bad',
  running: 'accent',
  waiting: 'accent',
  unknown: 'warn',
  parked: 'bad',
  abandoned: 'plain',
};

const SEND_OUTCOMES: Record<NonNullable<SendReport['outcome']>, string> = {
  done: 'accepted',
  refused: 'refused',
  nothingDone: 'turned away, with nothing done',
  unknown: 'outcome unknown',
};

/** `trail` is the part of the audit trail that is about the step's run. */
export function explainedStep(step: StepReport, trail: readonly AuditEntry[]): ShownStep {
  const [label, tone] = outcomeOf(step);
  const events = [...trail.flatMap((entry) => decisionOn(step, entry) ?? []), ...step.sends.map(sendEvent)];
  const history = events.toSorted((a, b) => a.at.localeCompare(b.at));
  // Release 0.2.0 stored only a step's last verdict, without its time.
  const resumed = step.resumed?.replace(
    /^(not-)?done, says (.*)/,
    (_, not, who) => `by ${who}, who said that ${verdictOf(!not)}`,
  );
  return { ...step, label, tone, history, problem: problemInWords(step.problem), resumed: resumed ?? null };
}

function verdictOf(happened: boolean): string {
  return happened ? 'it happened' : 'it did not happen';
}

function decisionOn(
  step: StepReport,
  { at, actor, action, details, run }: AuditEntry,
): StepEvent | undefined {
  const who = details.reconciliation ? `the reconciliation ${details.reconciliation}` : describeActor(actor);
  // A resend rules on each of a task's writes whose last send had left it in doubt.
  const lastSend = step.sends.findLast((send) => send.at <= at);
  if (action === 'retry' && details.resend && lastSend && (lastSend.outcome ?? 'unknown') === 'unknown')
    return { at, says: `Verdict by ${who}: ${verdictOf(false)}.` };
  if (run?.step !== step.name || run.direction !== step.direction) return undefined;
  if (action === 'resolve')
    return { at, says: `Verdict by ${who}: ${verdictOf(details.verdict === 'done')}.` };
  return action === 'resume' ? { at, says: `Resumed by ${who}.` } : undefined;
}

function outcomeOf(step: StepReport): [label: string, ShownStep['tone']] {
  const { outcome, direction, signal, write, undone } = step;
  if (outcome !== 'done') return [outcome, TONES[outcome]];
  if (undone) return ['undone', 'plain'];
  if (signal && !signal.received) return ['timed out', 'warn'];
  // A provider may accept a charge that it has yet to settle. Only the workflow knows what the answer means.
  return write && direction === 'run' ? ['accepted', 'plain'] : ['done', 'good'];
}

function sendEvent(
  { number, at, provider, outcome, status }: SendReport,
  index: number,
  all: readonly SendReport[],
): StepEvent {
  const dropped = number - (all[index - 1]?.number ?? 0) - 1;
  const ending = `${outcome ? SEND_OUTCOMES[outcome] : 'no answer is recorded'}${status ? ` (status ${status})` : ''}`;
  const gap = dropped > 0 ? ` The ${dropped} before it are not listed.` : '';
  return { at, says: `Send ${number} to ${provider}: ${ending}.${gap}` };
}
