import type { TraceCarrier } from '../../core/tracer.ts';
import { type RequestPart, runIdOfKey } from '../idempotency/key-table.ts';
import { laneOf, queueOf } from '../runs/queue/lanes.ts';
import { withDefaults } from '../runs/run.ts';
import { runOfSchedule, type ScheduleFacts } from '../schedules/schedule-runs.ts';
import { decode } from '../storage/stored-value.ts';
import type { ConvertedRun } from './converted-run.ts';
import type { Format2Entry } from './format-2-journals.ts';
import { derivedId } from '../storage/digest.ts';

/** Its keys are positions, of the form `section/label#ordinal`. */
type Format1Journal = Record<
  string,
  | {
      readonly kind: 'intent' | 'done' | 'refused';
      readonly input: string;
      readonly provider: string;
      readonly outcome?: string;
      readonly sentAt?: number;
    }
  | { readonly kind: 'committed'; readonly result: string }
  | { readonly kind: 'failed'; readonly error: string }
>;

export interface JobRow {
  readonly id: string;
  readonly kind: 'task' | 'schedule';
  readonly name: string;
  readonly job: unknown;
  /** Set only for a dead letter. */
  readonly problem: string | null;
  readonly journal: Format1Journal | null;
  readonly createdAt: number;
  readonly dueAt: number | null;
}

export interface KeyRow {
  readonly id: string;
  readonly fingerprint: string;
  readonly part: RequestPart | null;
  readonly journal: Format1Journal;
  readonly answer: string | null;
  readonly expiry: string;
  readonly createdAt: number;
}

export function convertJob(
  { id, kind, name, job, problem, journal, createdAt, dueAt }: JobRow,
  now: number,
): ConvertedRun {
  const wakeAt = dueAt ?? now;
  if (kind === 'schedule')
    return { run: runOfSchedule(name, job as ScheduleFacts), entries: [], release: { wakeAt } };

  const {
    attempt,
    payload: input,
    trace,
  } = job as { attempt: number; payload: string; trace?: TraceCarrier };
  const queue = queueOf(kind, name);
  const run = withDefaults({ id, kind, name, queue, input, createdAt, facts: { attempt, trace } });
  const entries = convertJournal(journal ?? {}, createdAt, (position) => derivedId(position, id));
  if (problem !== null) return { run, entries, release: { parked: true, problem }, updatedAt: createdAt };
  const retry = { lane: laneOf(queue, ''), delayMs: wakeAt - now };
  return { run, entries, release: attempt > 1 ? { retry } : { wakeAt } };
}

/** Format 1 had no tenants, and did not store the idempotency keys that it generated for a request's writes. */
export function convertKey({
  id,
  fingerprint: input,
  part,
  journal,
  answer,
  expiry,
  createdAt,
}: KeyRow): ConvertedRun {
  const facts = { anyTenant: true, part: part ?? undefined };
  return {
    run: withDefaults({
      id: runIdOfKey(id),
      kind: 'request',
      name: '',
      queue: null,
      input,
      createdAt,
      facts,
    }),
    entries: convertJournal(journal, createdAt, () => undefined),
    release: answer === null ? {} : { status: 'done', result: answer },
    expiry,
  };
}

/** Returns entries of format 2, which the next stage of the upgrade converts like any others. */
function convertJournal(
  journal: Format1Journal,
  at: number,
  keyOf: (position: string) => string | undefined,
): Format2Entry[] {
  return Object.entries(journal).map(([name, entry]): Format2Entry => {
    const [, section, label, ordinal] = /^([^/]*)\/(.*)#(\d+)$/s.exec(name)!;
    const common = {
      name,
      section: section!,
      label: label!,
      ordinal: Number(ordinal),
      startedAt: at,
      updatedAt: at,
    };
    if (entry.kind === 'failed') return { ...common, kind: 'read', status: 'failed', value: entry.error };
    if (entry.kind === 'committed') {
      const saga = sagaOf(entry.result);
      if (saga === undefined) return { ...common, kind: 'commit', status: 'done', value: entry.result };
      return { ...common, kind: 'start', status: 'started', value: saga, awaits: saga };
    }
    const { kind, input, provider, outcome: value, sentAt = at } = entry;
    // This is marked idempotent for now. In the repeat, the operation's declaration decides whether it is sent again.
    const intent = { upstream: label!.split('.')[0]!, provider, key: keyOf(name), idempotent: true };
    const write = { ...common, kind: 'write', input, intent, sentAt, startedAt: sentAt } as const;
    if (kind === 'intent') return { ...write, status: 'started' };
    return { ...write, status: kind === 'done' ? 'done' : 'failed', value };
  });
}

function sagaOf(result: string): string | undefined {
  const { id, progress } = Object(decode(result)) as { id?: string; progress?: { timeline?: unknown } };
  return Array.isArray(progress?.timeline) ? id : undefined;
}
