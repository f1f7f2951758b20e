import { epochMs, type Queryable } from '../../storage/sql.ts';
import type { WriteInput } from './write-input.ts';

export type StepKind = 'transaction' | 'call' | 'step' | 'sleep' | 'signal' | 'child';

/** For work that names no steps. */
export type EffectKind = 'commit' | 'write' | 'start';

/** An upstream write that may have been sent. */
export interface Intent extends Partial<WriteInput> {
  readonly upstream: string;
  readonly provider: string;
  readonly key: string | undefined;
  readonly idempotent: boolean;
  /** How long the provider keeps the key. Undefined is for ever. */
  readonly keyLifetimeMs?: number | undefined;
}

/** Word from an operator or a reconciliation on whether a step's work has happened. */
export type Verdict = 'done' | 'not-done';

/** One line of a run's journal. It is stored, so later releases must be able to read it. */
export interface Entry {
  readonly name: string;
  /** Unknown for a step that an earlier format stored. */
  readonly kind?: StepKind | EffectKind | undefined;
  readonly status: 'started' | 'done' | 'failed';
  /** A replay hands results back in this order. */
  readonly position?: number | undefined;
  /** Its result, or its error. */
  readonly value?: string | undefined;
  readonly intent?: Intent | undefined;
  /** The address of the signal or the id of the run that it waits for, and the id of the signal that it took. */
  readonly awaits?: string | undefined;
  readonly signal?: string | undefined;
  readonly startedAt: number;
  readonly updatedAt: number;
  /** When its write was first sent. */
  readonly sentAt?: number | undefined;
  /** When its wait ends. */
  readonly dueAt?: number | undefined;
}

export async function readEntries(db: Queryable, runs: readonly string[]): Promise<Map<string, Entry[]>> {
  const rows = await db.query<{ run: string; value: string | null; entry: Entry }>(
    `select run, value, facts || jsonb_strip_nulls(jsonb_build_object('name', name, 'status', status, 'awaits', awaits,
       'startedAt', ${epochMs('started_at')}, 'updatedAt', ${epochMs('updated_at')},
       'sentAt', ${epochMs('sent_at')}, 'dueAt', ${epochMs('due_at')})) as entry
     from breakwater.entry where run = any ($1::uuid[])`,
    [runs],
  );
  const entries = new Map(runs.map((run) => [run, [] as Entry[]]));
  for (const { run, value, entry } of rows) entries.get(run)!.push({ ...entry, value: value ?? undefined });
  return entries;
}

// A key must outlive the call that carries it.
const USABLE_SHARE_OF_LIFETIME = 0.95;

/** Whether sending this write once more is sure to have no second effect. */
export function mayResend({ intent, sentAt = 0 }: Entry, now: number): boolean {
  return intent?.idempotent === true && isKeyStillKept(intent.keyLifetimeMs, now - sentAt);
}

/** A lifetime that is undefined is for ever. */
export function isKeyStillKept(lifetimeMs: number | undefined, ageMs: number): boolean {
  return ageMs < (lifetimeMs ?? Infinity) * USABLE_SHARE_OF_LIFETIME;
}

export function inOrder<Each extends Entry>(entries: Iterable<Each>): Each[] {
  return [...entries]
    .filter(({ position }) => position !== undefined)
    .sort((a, b) => a.position! - b.position!);
}
