import type { EffectEntry } from '../effects/effect-entry.ts';
import { describeRefusal, reasonOf } from '../failure.ts';
import { decodeError } from '../storage/stored-error.ts';
import { decode } from '../storage/stored-value.ts';
import { parseEntryName, type StepEntry } from '../workflows/storage/step-entry.ts';
import { displayStoredValue, type StoredOrSize } from './display-value.ts';
import { writeReport } from './read-summaries.ts';
import type { RunSummary, StepReport } from './run-reports.ts';

const RESULT_CHARACTERS = 1_500;
const PREFIXES = { run: '', undo: 'undo ', late: 'watch ' };

export interface EntryRow
  extends Pick<StepReport, 'startedAt' | 'durationMs' | 'undone'>, Pick<StepEntry, 'name' | 'status'> {
  readonly facts: Partial<StepEntry & Pick<EffectEntry, 'label'>>;
  readonly value: StoredOrSize;
  readonly awaits: string | null;
  readonly updatedAt: string;
  readonly dueAt: string | null;
  readonly inDoubt: boolean;
  readonly parked: boolean;
}

type RunState = Pick<RunSummary, 'running' | 'endedAt' | 'failure' | 'pendingUndo'>;

export function stepReport(row: EntryRow, run: RunState): StepReport {
  const {
    kind = null,
    intent,
    voidIntent,
    listensFor,
    label,
    resumed = null,
    waits = 0,
    sends = [],
  } = row.facts;
  const named = label === undefined ? parseEntryName(row.name) : undefined;
  const direction = named?.direction ?? 'run';
  const outcome = outcomeOf(row, run, direction === 'late');
  const isWaiting = isWait(row) && outcome !== 'abandoned';
  const write = intent ?? voidIntent;
  const name = named?.step ?? label ?? row.name;
  const isLookedFor = direction === 'run' && outcome === 'unknown' && !row.parked && !intent!.idempotent;
  return {
    id: row.name,
    name,
    title: PREFIXES[direction] + name,
    direction,
    kind,
    outcome,
    startedAt: row.startedAt,
    durationMs: row.durationMs,
    endedAt: row.status === 'started' ? null : row.updatedAt,
    waitsFor: waitsFor(row, outcome),
    until: row.status === 'started' && (isWaiting || isLookedFor || direction === 'late') ? row.dueAt : null,
    write: write ? writeReport(write) : null,
    sends: sends.map((send) => ({ ...send, at: new Date(send.at).toISOString() })),
    undone: row.undone,
    mayBeForgotten: row.facts.presumed ?? false,
    problem: (row.status === 'failed' ? whyFailed(row) : undefined) ?? row.facts.problem ?? null,
    waits,
    resumed,
    signal: listensFor
      ? {
          name: listensFor.signal,
          key: listensFor.key,
          address: row.awaits,
          received: row.facts.signal !== undefined,
        }
      : null,
    child: kind === 'child' ? row.awaits : null,
    enqueued: row.facts.enqueued ?? [],
    pointOfNoReturn: row.facts.pointOfNoReturn ?? false,
    // A task's or a request's write is not shown: its outcome is the provider's whole answer, which may hold secrets.
    result: named && row.status === 'done' ? displayStoredValue(row.value, RESULT_CHARACTERS) : undefined,
  };
}

function isWait({ facts: { kind } }: EntryRow): boolean {
  return kind === 'sleep' || kind === 'signal';
}

function outcomeOf(row: EntryRow, run: RunState, outlivesRun: boolean): StepReport['outcome'] {
  const { status, inDoubt, parked, facts } = row;
  if (inDoubt) return 'unknown';
  if (status !== 'started') return status;
  if (parked) return 'parked';
  if (run.endedAt && !outlivesRun) return 'abandoned';
  if (isWait(row)) return run.failure || run.pendingUndo ? 'abandoned' : 'waiting';
  return run.running && !facts.waits && facts.kind !== 'child' ? 'running' : 'waiting';
}

function waitsFor({ name, facts, parked }: EntryRow, outcome: StepReport['outcome']): string | null {
  const { kind, intent, listensFor } = facts;
  const provider = intent && `${intent.upstream} at ${intent.provider}`;
  if (outcome === 'unknown')
    return `${parked ? "an operator's word" : 'word'} on whether its write to ${provider} happened`;
  if (parked) return 'an operator';
  if (outcome === 'running') return provider ? `an answer from ${provider}` : 'its own code';
  if (outcome !== 'waiting') return null;
  if (listensFor) return `the signal ${listensFor.signal} with the key "${listensFor.key}"`;
  if (name.startsWith('late ') && !facts.landed)
    return 'its next look for a write that may land after its undo';
  if (facts.failing) return 'its undo';
  return kind === 'sleep' ? 'its time' : kind === 'child' ? 'its child' : 'its next try';
}

/** Returns only a refusal's name or an error's code, because a message or a body may hold secrets. */
function whyFailed({ value, facts: { kind } }: EntryRow): string | undefined {
  if (typeof value !== 'string') return undefined;
  try {
    const error: { reason?: string; status?: number } =
      kind === 'write' ? decode(value) : (decodeError(value) as object);
    const reason = kind === 'write' ? error.reason : reasonOf(error);
    return reason && describeRefusal({ reason, status: error.status }).slice(0, 300);
  } catch {
    return undefined;
  }
}
