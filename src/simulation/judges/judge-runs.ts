import { UNDO_UNPROVEN } from '../../durable/workflows/steps/call-undo.ts';
import { parseEntryName } from '../../durable/workflows/storage/step-entry.ts';
import type { StoredRun } from '../stored-run.ts';
import type { Failure } from '../history.ts';
import { notDeterministic } from './judge-replays.ts';

const WAY_OUT = 'If that is intended, list its definition in `allow`.';

/** Finds a run that is parked, is a dead letter or never ends. A parent is judged by the children that it waits for. */
export function judgeRuns(
  unfinished: readonly StoredRun[],
  isAllowed: (run: StoredRun) => boolean,
): Failure | undefined {
  const declined = unfinished.find(({ mismatch }) => mismatch);
  if (declined) return notDeterministic(declined.name, declined.mismatch!);
  const runs = unfinished.filter(
    ({ kind, parked, status, problem }) =>
      kind !== 'schedule' && (parked ? problem !== UNDO_UNPROVEN : status === 'pending'),
  );
  const parents = new Set(runs.map(({ parent }) => parent));
  const suspects = runs.filter((run) => !isAllowed(run) && (run.parked || !parents.has(run.id)));
  // A run that waits behind an allowed one, or for a parked one, is not the cause.
  const run = suspects.find(({ parked }) => parked) ?? suspects.find(({ step }) => step) ?? suspects[0];
  if (!run) return undefined;

  const { kind, name, parked, problem, wakesAt, retriesAt } = run;
  const step = parseEntryName(run.step ?? '');
  const subject = `The ${kind} '${name}'`;
  const place = step ? ` at ${step.direction === 'run' ? '' : 'the undo of '}'${step.step}'` : '';
  const failure = (what: string, text: string): Failure => ({
    kind: `${what} ${name}`,
    message: `${text}\n${WAY_OUT}`,
  });
  if (parked && kind === 'task') return failure('dead', `${subject} is a dead letter. ${problem}`);
  if (parked) return failure('parked', `${subject} is parked${place}, and needs an operator. ${problem}`);
  if (problem) return failure('endless', `${subject} never ends: it keeps failing${place}. ${problem}`);
  if (wakesAt !== null || retriesAt !== null)
    return failure(
      'endless',
      `${subject} never ends: it keeps waking up. Let its loop give up at a time, or after a number of rounds.`,
    );
  return failure(
    'endless',
    `${subject} never ends: it waits${place}, and nothing will wake it. Give the wait a timeout.`,
  );
}
