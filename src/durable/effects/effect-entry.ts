import type { EffectKind, Entry } from '../runs/journal/entry.ts';
import { digest } from '../storage/digest.ts';

/** The name of an effect. Nothing else decides whether a repeat has asked for the same effect. */
export interface EffectName {
  readonly kind: EffectKind;
  /** `upstream.operation`, or a workflow's name. */
  readonly label: string;
  /** The part of the run that asked: one of a task's functions, such as `run`, or a root field of a request. */
  readonly section: string;
  /** In a request, the response path from the root field to the field that asked. Empty for the root field itself. */
  readonly path: string;
}

/** The journal entry of an effect. Its fields are stored as JSON keys, so their names must never change. */
export interface EffectEntry extends Entry, Omit<EffectName, 'kind'> {
  readonly kind: EffectKind;
  /** How often the write was refused. A provider may remember a refusal by its key, so each one leads to a new key. */
  readonly refusals?: number | undefined;
  /** A hash of the input of a workflow's start. A write has that hash in its intent. */
  readonly input?: string | undefined;
}

export function isEffectEntry(entry: Entry): entry is EffectEntry {
  return 'section' in entry;
}

/** The name is hashed because a client chooses the response path, which could be of any length. */
export function entryNameOf({ kind, label, section, path }: EffectName): string {
  return `${kind}:${digest(JSON.stringify([label, section, path]))}`;
}

export function effectEntry(effect: EffectName, status: Entry['status'], now: number): EffectEntry {
  return { ...effect, name: entryNameOf(effect), status, startedAt: now, updatedAt: now };
}

/** Names the entry which records that this section has made a commit, and so never runs again. */
export function commitEffectOf(section: string): EffectName {
  return { kind: 'commit', label: 'commit', section, path: '' };
}

/** The section of a task's or a schedule's main function. */
export const MAIN_SECTION = 'run';

/** The section of a request's commits. One commit ends the repeats of all its fields. */
export const WHOLE_REQUEST = '';
