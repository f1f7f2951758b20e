import type { SendResult } from '../../../core/write-journal.ts';
import { epochMs, type Queryable } from '../../storage/sql.ts';
import type { WriteInput } from './write-input.ts';

export type StepKind = 'transaction' | 'call' | 'step' | 'sleep' | 'signal' | 'child';

/** The kinds of entry for tasks, schedules and keyed requests, whose code names no steps. */
export type EffectKind = 'commit' | 'write' | 'start';

/**
 * The record of an upstream write, stored before it is sent. An intent without a result means that it may have been
 * sent.
 */
export interface Intent extends Partial<WriteInput> {
  readonly upstream: string;
  readonly provider: string;
  /** The hash of the tenant's account that the write may have reached, if its upstream has an `account` function. */
  readonly account?: string | undefined;
  readonly key: string | undefined;
  readonly idempotent: boolean;
  /** How long the provider keeps the key. Undefined is for ever. */
  readonly keyLifetimeMs?: number | undefined;
}

/** One send of a write. It has no `outcome` while it is in flight, or if a crash lost that. */
export interface Send extends Pick<SendResult, 'provider' | 'status'>, Partial<Pick<SendResult, 'outcome'>> {
  /** Counts from 1. There is a gap where sends were dropped to bound the list. */
  readonly number: number;
  readonly at: number;
}

/** An operator's or a reconciliation's decision on whether a step's work has happened. */
export type Verdict = 'done' | 'not-done';

/** One step or effect in a run's journal: a row of `breakwater.entry`. Later releases must be able to read it. */
export interface Entry {
  readonly name: string;
  /** Undefined for a step that an earlier format stored. */
  readonly kind?: StepKind | EffectKind | undefined;
  readonly status: 'started' | 'done' | 'failed';
  /** A replay hands results back in this order. */
  readonly position?: number | undefined;
  /** Its result, or its error. */
  readonly value?: string | undefined;
  readonly intent?: Intent | undefined;
  /** The address of the signal, or the id of the run, that the step waits for. */
  readonly awaits?: string | undefined;
  /** The id of the signal that the step has consumed. */
  readonly signal?: string | undefined;
  readonly startedAt: number;
  readonly updatedAt: number;
  /** When its write was first sent. */
  readonly sentAt?: number | undefined;
  readonly sends?: readonly Send[] | undefined;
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

// The provider must still know the idempotency key when the call arrives, so the end of its lifetime isn't used.
const USABLE_SHARE_OF_LIFETIME = 0.95;

/** Whether sending this write once more is sure to have no second effect. */
export function mayResend({ intent, sentAt = 0 }: Entry, now: number): boolean {
  return intent?.idempotent === true && isKeyStillKept(intent.keyLifetimeMs, now - sentAt);
}

/** Whether the provider still remembers an idempotency key of this age. An undefined lifetime means for ever. */
export function isKeyStillKept(lifetimeMs: number | undefined, ageMs: number): boolean {
  return ageMs < (lifetimeMs ?? Infinity) * USABLE_SHARE_OF_LIFETIME;
}

/** The entries that have a position, in replay order. */
export function inOrder<Each extends Entry>(entries: Iterable<Each>): Each[] {
  return [...entries]
    .filter(({ position }) => position !== undefined)
    .sort((a, b) => a.position! - b.position!);
}
