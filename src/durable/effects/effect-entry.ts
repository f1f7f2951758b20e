import { digest } from '../storage/digest.ts';
import type { EffectKind, Entry } from '../runs/journal/entry.ts';

/** What an effect is known by. Nothing else decides whether a repeat has asked for the same one. */
export interface EffectName {
  readonly kind: EffectKind;
  /** `upstream.operation`, or a workflow's name. */
  readonly label: string;
  /** The function of a task, such as `run`, or the root field of a request. */
  readonly section: string;
  /** In a request, the response path from the root field to the field that asked. Empty for the root field itself. */
  readonly path: string;
}

/** An entry of work that names no steps. It is stored, so later releases must be able to read it. */
export interface EffectEntry extends Entry, Omit<EffectName, 'kind'> {
  readonly kind: EffectKind;
  /** How often the write was refused. A provider may remember a refusal by its key, so each one leads to a new key. */
  readonly refusals?: number | undefined;
  /** A hash of a start's input. That of a write is in its intent. */
  readonly input?: string | undefined;
}

export function isEffectEntry(entry: Entry): entry is EffectEntry {
  return 'section' in entry;
}

/** A hash, as a client chooses a response path and so its length. */
export function entryNameOf({ kind, label, section, path }: EffectName): string {
  return `${kind}:${digest(JSON.stringify([label, section, path]))}`;
}

export function effectEntry(effect: EffectName, status: Entry['status'], now: number): EffectEntry {
  return { ...effect, name: entryNameOf(effect), status, startedAt: now, updatedAt: now };
}

/** The entry with this name says that the work has made a commit, and so never runs again. */
export function commitEffectOf(section: string): EffectName {
  return { kind: 'commit', label: 'commit', section, path: '' };
}

/** The section of a task's or a schedule's main function. */
export const MAIN_SECTION = 'run';

/** The section of a request's commits. One commit ends the repeats of all its fields. */
export const WHOLE_REQUEST = '';
