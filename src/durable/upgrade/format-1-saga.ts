import type { TraceCarrier } from '../../core/tracer.ts';
import { USUAL_KEY_LIFETIME_MS } from '../../core/write-journal.ts';
import type { LegacyTimelineEvent } from '../inspection/run-reports.ts';
import type { Intent, Verdict } from '../runs/journal/entry.ts';
import { laneOf, queueOf } from '../runs/queue/lanes.ts';
import { withDefaults } from '../runs/run.ts';
import { encodeError, StepFailure } from '../storage/stored-error.ts';
import { decode, encodeLoosely, storableText } from '../storage/stored-value.ts';
import type { Failure } from '../workflows/definitions/step-options.ts';
import { DEFAULT_RETENTION_MS } from '../workflows/definitions/workflow.ts';
import { entryName, FAILURE_ENTRY, type StepEntry } from '../workflows/storage/step-entry.ts';
import type { ConvertedRun } from './converted-run.ts';

type Timeline = readonly LegacyTimelineEvent<number>[];

export interface SagaRow {
  readonly id: string;
  readonly name: string;
  readonly version: number;
  readonly status: 'pending' | 'parked' | 'done' | 'undone';
  readonly progress: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  /** The time of the next try, or the end of the lease. */
  readonly dueAt: number | null;
}

interface Progress {
  readonly state: object;
  /** The step to run next or, if there is a `failure`, the step to undo next. */
  readonly step: string | null;
  readonly failure?: Failure;
  /** The finished steps that have not been undone. */
  readonly finished: readonly {
    name: string;
    write?: Pick<Intent, 'upstream' | 'provider'>;
    value?: unknown;
    unconfirmed?: boolean;
  }[];
  readonly intent?: Intent;
  readonly verdict?: Verdict;
  readonly timeline: Timeline;
  readonly trace?: TraceCarrier;
}

/**
 * Format 1 kept one merged state, and not what each step added. That state becomes both the input and each
 * transaction's result. So the run can go on as a saga, or as a workflow with the same names for its steps and
 * values.
 */
export function convertSaga(
  { id, name, version, status, createdAt, updatedAt, ...row }: SagaRow,
  now: number,
): ConvertedRun {
  const progress = decode<Progress>(row.progress);
  const { state, step, failure, intent, trace } = progress;
  const queue = queueOf('workflow', name, version);
  const input = encodeLoosely(state);
  const run = withDefaults({
    id,
    reference: id,
    kind: 'workflow',
    name,
    version,
    queue,
    input,
    createdAt,
    facts: { trace },
  });
  if (step === null) {
    const ending = failure
      ? ({ status: 'undone', result: encodeLoosely(failure) } as const)
      : ({ status: 'done', result: input } as const);
    return { run, entries: [], release: { ...ending, keepMs: updatedAt + DEFAULT_RETENTION_MS - now } };
  }

  const timeline = progress.timeline.map((line) => ({
    ...line,
    detail: line.detail && storableText(line.detail, 500),
  }));
  const last = timeline.at(-1);
  const at = {
    step: entryName(failure ? 'undo' : 'run', step),
    problem: last?.event === 'parked' || last?.event === 'waiting' ? last.detail : undefined,
  };
  const unsettled = {
    run: { ...run, facts: { trace, timeline } },
    entries: entriesOf(progress, input, createdAt),
  };
  if (status === 'parked') return { ...unsettled, release: { ...at, parked: true }, updatedAt };
  const lane = laneOf(queue, intent ? `${intent.upstream} ${intent.provider}` : step);
  return { ...unsettled, release: { ...at, retry: { lane, delayMs: (row.dueAt ?? now) - now } } };
}

function entriesOf(progress: Progress, state: string, createdAt: number): StepEntry[] {
  const { step, failure, finished, intent, verdict, timeline } = progress;
  // The entries are dated no later than the stored timeline, which already has events for them.
  const at = timeline.at(-1)?.at ?? createdAt;
  const entry = (name: string, facts: Partial<StepEntry>): StepEntry => ({
    name,
    status: 'started',
    startedAt: at,
    updatedAt: at,
    ...facts,
  });

  const entries = finished.map(({ name: of, write, value, unconfirmed }, position) => {
    const name = entryName('run', of);
    const call = { kind: 'call', intent: write && { ...write, key: undefined, idempotent: false } } as const;
    if (unconfirmed)
      return entry(name, {
        ...call,
        unconfirmed,
        failing: encodeError(new StepFailure(of, failure!.reason), of),
      });
    if (!write && value === undefined) return entry(name, { status: 'done', position, value: state });
    return entry(name, { ...call, status: 'done', position, value: encodeLoosely(value) });
  });
  if (failure) entries.push(entry(FAILURE_ENTRY, { status: 'done', value: encodeLoosely(failure) }));

  // A step that has sent nothing gets no entry, as its `when` may not have been asked yet.
  const current = entryName(failure ? 'undo' : 'run', step!);
  if (intent) {
    const { upstream, provider, key, idempotent } = intent;
    const sent = { upstream, provider, key, idempotent, keyLifetimeMs: USUAL_KEY_LIFETIME_MS };
    entries.push(
      entry(current, { verdict, intent: sent, sentAt: beforeFirstSending(timeline) ?? createdAt }),
    );
  } else if (verdict) entries.push(entry(current, { verdict }));
  return entries;
}

/**
 * Returns a time that is no later than the current step's first sending. The 'sending' event itself won't do, because
 * an event has the time of its last repeat. Undefined if a long wait has pushed the earlier events out of the
 * timeline.
 */
function beforeFirstSending(timeline: Timeline): number | undefined {
  const stepBegan = timeline.findLastIndex(({ event }) => ['done', 'failed', 'undone'].includes(event));
  if (stepBegan < 0) return undefined;
  return timeline[timeline.findIndex(({ event }, index) => index > stepBegan && event === 'sending') - 1]?.at;
}
