import { describeActor } from '../../core/actor.ts';
import { reasonInWords } from '../../durable/failure.ts';
import type { RunDetail, RunOverview, RunSummary } from '../../durable/inspection/run-reports.ts';
import { queueOf } from '../../durable/runs/queue/lanes.ts';
import type { Fleet } from '../../fleet/fleet.ts';
import { counted, problemInWords, sentences, type Tone } from '../wording.ts';

export interface Explanation {
  /** The run's status in a word. `says` describes what the run is doing in a sentence or two. */
  readonly label: string;
  readonly tone: Tone;
  readonly says: string;
  /** The workflow's own line, which goes above the rest. */
  readonly headline: string | null;
  /** True if the run is unfinished and no live replica has code that can continue it. */
  readonly stranded: boolean;
}

export function explained<Run extends RunSummary>(
  run: Run,
  fleet: Pick<Fleet, 'workersByQueue'>,
): Run & Explanation {
  const { kind, name, version, status } = run;
  const { declined, openSteps = [] } = run as RunSummary & Partial<RunOverview>;
  // A run that has ended still needs its code while it watches for a late write.
  const isWatching = declined !== null || openSteps.some(({ direction }) => direction === 'late');
  const isUnfinished = kind !== 'request' && (status === 'pending' || status === 'parked' || isWatching);
  const workers = fleet.workersByQueue().get(queueOf(kind, name, version)) ?? [];
  const stranded = isUnfinished && workers.every((id) => declined?.by.includes(id));
  const aboutCode = stranded
    ? noCodeFor(run)
    : declined && `Some replicas have code that can't continue it. ${declined.problem}`;
  const [label, tone, says] = describe(run, stranded);
  const holdsUp = run.holdsUp > 0 && `It holds up ${counted(run.holdsUp, 'later run')} with the same key.`;
  // The code didn't expect to be parked, so its line may no longer be the whole truth.
  const headline =
    run.description && (status === 'parked' ? `Before it was parked: ${run.description}` : run.description);
  return {
    ...run,
    label,
    tone,
    headline,
    says: sentences(says, holdsUp, aboutCode),
    stranded,
  };
}

export function explainedGone(
  run: RunDetail['gone'][number],
): typeof run & Omit<Explanation, 'stranded' | 'headline'> {
  const by = `The step "${run.step}" enqueued it.`;
  return run.done
    ? { ...run, label: 'done', tone: 'good', says: `${by} It has finished, and so is no longer kept.` }
    : { ...run, label: 'ended', tone: 'plain', says: `${by} It has ended, and is no longer kept.` };
}

export function noCodeFor({ kind, name, version, declined }: RunSummary): string {
  if (declined)
    return `No live replica's code can continue it, so nothing happens until such code is deployed. ${declined.problem}`;
  const code = kind === 'workflow' ? `version ${version} of ${name}` : `the ${kind} ${name}`;
  return `No replica has ${code}, so nothing happens until one does.`;
}

/** Says that a cancel or the deadline is about to undo the run. */
export function pendingUndoOf({ pendingUndo }: RunSummary): string | null {
  return pendingUndo && (pendingUndo === 'cancel' ? 'A cancel is waiting' : 'Its deadline has passed');
}

function failureInWords({ step, reason, by }: NonNullable<RunSummary['failure']>): string {
  const at = step && ` at "${step}"`;
  if (reason === 'cancelled') return `cancelled${at}${by ? ` by ${describeActor(by)}` : ''}`;
  return `failed${at} (${reasonInWords(reason)})`;
}

function describe(run: RunSummary, stranded: boolean): [label: string, Tone, says: string] {
  const { kind, status, step, failure, inDoubt } = run;
  const problem = problemInWords(run.problem);
  const at = step === null ? '' : ` at ${run.undoing ? 'the undo of ' : ''}"${step}"`;
  const doubt = inDoubt && `A write to ${inDoubt.upstream} may have happened.`;
  const why = failure && failureInWords(failure);
  const pending = pendingUndoOf(run);
  const once = status === 'parked' ? 'once this is settled' : 'once its open steps have ended';
  const undoNotice = pending
    ? `${pending}: the run is undone ${once}.`
    : why && run.endedAt === null && `It is being undone: ${why}.`;

  if (run.erasedAt) {
    const label = status === 'undone' && kind !== 'workflow' ? 'discarded' : status;
    return [
      label,
      'plain',
      'Its data has been erased, or is past its retention. Only its id and status are kept.',
    ];
  }
  if (status === 'done' && kind === 'request' && problem)
    return ['in doubt', 'warn', sentences('Answered.', problem)];
  if (status === 'done') return ['done', 'good', kind === 'request' ? 'Answered.' : 'Finished.'];
  if (status === 'undone' && kind !== 'workflow') return ['discarded', 'plain', 'An operator discarded it.'];
  if (failure?.reason === 'discarded' && status === 'undone')
    return [
      'discarded',
      'plain',
      'It was discarded, or its child was. The steps of a discarded run are not undone.',
    ];
  if (status === 'undone') return ['undone', 'plain', why ? `Undone: ${why}.` : 'Undone.'];
  if (status === 'parked' && kind === 'task') return ['dead letter', 'bad', sentences(problem, doubt)];
  if (status === 'parked') return ['parked', 'bad', sentences(`Parked${at}.`, problem, undoNotice)];

  if (run.running)
    return [
      doubt ? 'in doubt' : 'running',
      doubt ? 'warn' : 'good',
      sentences(`Running${at}.`, doubt, undoNotice),
    ];
  if (stranded) return ['no code', 'bad', sentences(`Stopped${at}.`, doubt, undoNotice)];
  if (kind === 'request')
    return [
      'unanswered',
      'warn',
      sentences(doubt, problem ?? 'It goes on only if its client repeats it with the same key.'),
    ];
  if (kind === 'schedule' && problem) return ['failed', 'bad', sentences('Its last run failed.', problem)];
  if (kind === 'schedule') return ['scheduled', 'plain', 'Waiting for its next time.'];
  if (run.waitsForKey)
    return ['queued', 'plain', sentences('Waiting for an earlier run with the same key.', undoNotice)];
  if (doubt) return ['in doubt', 'warn', sentences(`Waiting${at}.`, doubt, undoNotice)];
  if (problem) return ['waiting', 'warn', sentences(`Waiting to try again${at}.`, problem, undoNotice)];
  if (run.resting) return ['resting', 'plain', sentences(`Resting${at}.`, undoNotice)];
  return ['queued', 'plain', sentences(`Waiting for a worker${at}.`, undoNotice)];
}
