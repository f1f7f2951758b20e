import type { RunOverview, StepReport } from '../../durable/inspection/run-reports.ts';
import { UNDO_UNPROVEN } from '../../durable/workflows/steps/call-undo.ts';
import { type Explanation, noCodeFor, pendingUndoOf } from './explain-run.ts';
import { type ValueField, valueFieldOf } from './value-fields.ts';
import { listOf, sentences } from '../wording.ts';

export type RecoveryActionName =
  'resume' | 'done' | 'not-done' | 'cancel' | 'signal' | 'retry' | 'resend' | 'discard';

/** An action that an operator can take on a run in its present state, with the text that explains its effect. */
export interface RecoveryAction {
  readonly name: RecoveryActionName;
  readonly label: string;
  readonly question: string;
  readonly consequence: string;
  readonly warning: string | null;
  /** The signal to send. Only the `signal` action has it. */
  readonly signal?: { readonly name: string; readonly key: string };
  /** The form for the value that goes with the action, if one does. */
  readonly value?: ValueField;
}

type ExplainedRun = RunOverview & Pick<Explanation, 'stranded'>;
type Effect = [consequence: string, warning?: string | false];

const NEVER_RUNS = 'It will never run, and what it has done so far stays done.';

export function recoveryActionsFor(run: ExplainedRun): RecoveryAction[] {
  const ofKind = { workflow: forWorkflow, task: forTask, request: forRequest, schedule: undefined }[run.kind];
  const usual = ofKind?.(run) ?? [];
  if (!run.stranded || !ofKind) return usual;
  const withWarning = (each: RecoveryAction): RecoveryAction =>
    each.name === 'discard' ? each : { ...each, warning: sentences(noCodeFor(run), each.warning) };
  const further = forStranded(run).filter(({ name }) => !usual.some((each) => each.name === name));
  return [...usual.map(withWarning), ...further];
}

function forStranded({ kind, name, declined, endedAt }: ExplainedRun): RecoveryAction[] {
  const resume = action('resume', 'Try again', 'Try this run again?', [
    'Every replica replays it again. That helps only if its code depends on something that has changed since.',
  ]);
  const ofWorkflow: Effect = endedAt
    ? [
        'It no longer looks for the write that may land after its undo.',
        "Check the upstream's records first.",
      ]
    : [
        'It ends now and counts as undone, but no undo runs, and its children go on. Use this only if no code will ever continue it.',
        'Reverse or finish its steps by hand first.',
      ];
  const discard = action(
    'discard',
    'Discard',
    `Discard this ${name} ${kind === 'task' ? 'task' : 'run'}?`,
    kind === 'task' ? [NEVER_RUNS] : ofWorkflow,
  );
  return kind === 'workflow' && declined ? [resume, discard] : [discard];
}

/** Explains why `recoveryActionsFor` doesn't offer this action for the run. */
export function whyNot(name: RecoveryActionName, run: RunOverview & Explanation): string {
  if (name === 'discard' && run.kind === 'workflow')
    return `That is for a dead letter, or for a run that no live code can continue. ${run.says}`;
  const isForTask = name === 'retry' || name === 'resend' || name === 'discard';
  if (isForTask !== (run.kind === 'task') || !['task', 'workflow'].includes(run.kind))
    return `That is for a ${isForTask ? 'dead letter' : 'workflow'}, and this run is a ${run.kind}.`;
  const isOpen = run.endedAt === null;
  if (name === 'cancel' && isOpen && run.pastNoReturn !== null)
    return `It has passed its point of no return, "${run.pastNoReturn}", and can't be cancelled.`;
  if (name === 'cancel') return `It ${isOpen ? 'is being undone' : 'has ended'} already. ${run.says}`;
  if (name === 'signal') return `It is not waiting for a signal. ${run.says}`;
  if (run.status === 'parked') return `It is parked at no step, so there is none to rule on. ${run.says}`;
  return `It is not ${isForTask ? 'a dead letter' : 'parked'}. ${run.says}`;
}

function action(
  name: RecoveryActionName,
  label: string,
  question: string,
  [consequence, warning]: Effect,
): RecoveryAction {
  return { name, label, question, consequence, warning: warning || null };
}

function forTask({ status, name, openSteps, hasCommitted }: ExplainedRun): RecoveryAction[] {
  if (status !== 'parked') return [];
  const upstreams = listOf([...new Set(openSteps.flatMap((step) => upstreamInDoubt(step) ?? []))]);
  const isStuck = openSteps.some((step) => upstreamInDoubt(step) && !step.write!.idempotent);
  const retry = action('retry', 'Retry', `Retry this ${name} task?`, [
    'It is queued again. What it has committed or sent already is not repeated.',
    isStuck &&
      `Its write to ${upstreams} is not sent again, and stays unknown. If that is what ended the task, it will be a dead letter again at once.`,
  ]);
  const retryIfIdempotent = action('retry', 'Retry', `Retry this ${name} task?`, [
    'It is queued again. It has made its commit, so it runs only if its code now says `idempotent: true`.',
    'It then runs from its start. Otherwise it will be a dead letter again at once.',
  ]);
  const resend = action('resend', 'Retry and resend', 'Send its writes again?', [
    'It is queued again, and its writes of unknown outcome are sent anew.',
    `One that did happen will happen twice. Check the records of ${upstreams} first.`,
  ]);
  const discard = action('discard', 'Discard', `Discard this ${name} task?`, [
    NEVER_RUNS,
    upstreams && `The only record that a write to ${upstreams} may have happened is deleted with it.`,
  ]);
  if (hasCommitted) return [retryIfIdempotent, discard];
  return upstreams ? [retry, resend, discard] : [retry, discard];
}

function forRequest({ status }: ExplainedRun): RecoveryAction[] {
  if (status !== 'parked') return [];
  return [
    action('discard', 'Discard', 'Discard this request?', [
      'What it has done stays done. The list of that is deleted.',
    ]),
  ];
}

function forWorkflow(run: ExplainedRun): RecoveryAction[] {
  const mayCancel = run.endedAt === null && run.pastNoReturn === null && !run.failure;
  const upstream = run.inDoubt?.upstream;
  const cancel = action('cancel', 'Cancel run', `Cancel this ${run.name} run?`, [
    'It starts no further step, and the steps that it has finished are undone, last first.',
    run.status === 'parked' && (upstream || run.undoing)
      ? 'It must first settle the step that it is parked at, and will park there again unless that has been mended.'
      : upstream && `Nothing is undone until its write to ${upstream} has been settled.`,
  ]);
  return [
    ...(run.status === 'parked' ? forParked(run) : []),
    ...(run.endedAt === null && !run.failure ? forWaits(run) : []),
    ...(mayCancel && !run.cancelled ? [cancel] : []),
  ];
}

function forWaits({ openSteps, status }: ExplainedRun): RecoveryAction[] {
  const waits = new Map(openSteps.map((step) => [JSON.stringify(step.signal), step]));
  return [...waits.values()].flatMap(({ name: step, signal }) => {
    if (!signal) return [];
    const send = action('signal', `Send ${signal.name}`, `Send the signal ${signal.name}?`, [
      `The wait "${step}" ends with this value, as if the application had sent it. No other run gets it.`,
      status === 'parked' && 'The run is parked, and takes the signal only once it is resumed.',
    ]);
    return { ...send, signal: { name: signal.name, key: signal.key } };
  });
}

function forParked(run: ExplainedRun): RecoveryAction[] {
  const step = run.openSteps.find(({ id }) => id === run.parkedAt);
  if (step?.outcome === 'parked' && step.problem === UNDO_UNPROVEN) return forUnprovenUndo(step);
  const [consequence, warning] = resuming(step);
  const pending = pendingUndoOf(run);
  const thenUndone = pending && `${pending}, so the run is undone once this is settled.`;
  const resume = action('resume', 'Resume', 'Resume this run?', [
    sentences(consequence, thenUndone),
    warning,
  ]);
  if (run.parkedAt === null) return [resume];
  const subject = `${run.undoing ? 'The undo of' : 'The step'} "${run.step}"`;
  const value = run.undoing ? undefined : valueFieldOf(undefined);
  return [
    resume,
    { ...action('done', 'It happened', `${subject} happened?`, happened(run, step)), value },
    action('not-done', 'It did not happen', `${subject} did not happen?`, didNotHappen(run, step)),
  ];
}

function forUnprovenUndo({ name }: StepReport): RecoveryAction[] {
  const check = "Check the upstream's records first.";
  return [
    action('resume', 'Resume', 'Resume this run?', [
      'It looks for the write again, and parks again if that is still found.',
    ]),
    action('done', 'It is reversed', `The write of "${name}" is reversed?`, [
      'The run no longer looks for the write, and sends nothing.',
      `If the write still stands, nothing will reverse it. ${check}`,
    ]),
    action('not-done', 'It still stands', `The write of "${name}" still stands?`, [
      'Its undo is sent again, with a new key.',
      `If the write is reversed already, it may be reversed twice. ${check}`,
    ]),
  ];
}

function upstreamInDoubt(step: StepReport | undefined): string | undefined {
  return step?.outcome === 'unknown' ? step.write!.upstream : undefined;
}

function resuming(step: StepReport | undefined): Effect {
  const upstream = upstreamInDoubt(step);
  if (!step)
    return ['Its code runs again from the journal. Unless the cause has been mended, it parks again.'];
  if (step.outcome === 'failed') return ['The step is tried anew, and a call gets a new key.'];
  if (!upstream) return ['The step is tried again. Unless the cause has been mended, it parks again.'];
  if (step.write!.idempotent)
    return [
      `The write is sent to ${upstream} again with the same key, if that still keeps the key. If not, it parks again.`,
    ];
  const unless =
    step.direction === 'run'
      ? ", unless the step's confirm now finds the write, or it can now be undone"
      : '';
  return [
    `The write to ${upstream} is not sent again, as it may have happened.`,
    `The run will park again${unless}. To settle it, say whether the write happened.`,
  ];
}

function afterItHappened(run: ExplainedRun, step: StepReport | undefined): string {
  if (run.undoing) return 'The run goes on with its next undo.';
  const pending = pendingUndoOf(run);
  const gives = 'The step gives the value that you enter, or else what its confirm finds.';
  if (pending && step?.pointOfNoReturn)
    return `${pending}, but this step is the point of no return, so the run goes on past it and nothing is undone. ${gives}`;
  if (pending || run.failure) {
    const why = pending ?? 'The run is being undone';
    return `${why}, so it does not go on: this step is undone, and then the earlier ones. ${gives}`;
  }
  return `The run goes on past it. ${gives} Its undo runs if the run is undone later.`;
}

function happened(run: ExplainedRun, step: StepReport | undefined): Effect {
  const upstream = upstreamInDoubt(step);
  const goesOn = afterItHappened(run, step);
  if (upstream) return [goesOn, `The gateway takes your word. Check the records of ${upstream} first.`];
  const work = {
    transaction:
      'This is a database step, and it has committed nothing. Its work will be skipped: make its changes by hand first.',
    step: 'This step only reads. Its work will be skipped, and the code that follows gets only the value that you enter.',
    child: 'Its work will be skipped, and the child stays as it is.',
  }[step?.kind as string];
  return [
    goesOn,
    work ?? 'No write of this step is in doubt. Its work will be skipped: do it by hand first.',
  ];
}

function didNotHappen(run: ExplainedRun, step: StepReport | undefined): Effect {
  const { undoing, pastNoReturn } = run;
  const upstream = upstreamInDoubt(step);
  const check = (risk: string): string | undefined =>
    upstream && `If it did happen, ${risk}. Check the records of ${upstream} first.`;
  if (undoing) return [`The undo is ${upstream ? 'sent' : 'tried'} again.`, check('it will happen twice')];
  const pending = pendingUndoOf(run);
  if (pending && !step?.mayBeForgotten)
    return [`The step fails. ${pending}, so the earlier steps are undone.`, check('nothing will reverse it')];
  if (step?.mayBeForgotten)
    return [
      sentences('The write is sent now.', pending && `${pending}, so the run is then undone.`),
      check('it will happen twice'),
    ];
  const skipped =
    step?.kind === 'transaction' && 'This is a database step. Its work will be skipped, not tried again.';
  return [
    pastNoReturn === null
      ? 'The step fails. Unless its code catches that, the earlier steps are undone.'
      : `The step fails. Nothing is undone past "${pastNoReturn}", so unless its code catches that, the run parks again.`,
    check('nothing will reverse it') ?? skipped,
  ];
}
