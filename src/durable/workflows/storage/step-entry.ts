import type { Actor } from '../../../core/actor.ts';
import type { Entry, Intent, Verdict } from '../../runs/journal/entry.ts';
import type { RunLink } from '../../runs/run.ts';

/**
 * An entry is for a step's `run`, for its `undo`, or for the watch for a write that may land `late`, after the undo.
 */
export type Direction = 'run' | 'undo' | 'late';

/** Names the entry that says why the run is being undone. It is stored before the first undo. */
export const FAILURE_ENTRY = 'failure';

/** Begins the name of the entry which says that the run has taken a patch. */
export const PATCH_PREFIX = 'patch ';

export interface PatchEntry extends Entry {
  /** The id of the replica whose code asked for the patch. */
  readonly recordedBy?: string;
}

/** The journal entry of a workflow's step. Its fields are stored as JSON keys, so their names must never change. */
export interface StepEntry extends Entry {
  /**
   * How often the step had to wait, how often it threw an error that isn't known to be transient, and the last
   * reason.
   */
  readonly waits?: number | undefined;
  readonly errors?: number | undefined;
  readonly problem?: string | undefined;
  readonly verdict?: Verdict | undefined;
  /** With the verdict 'done', the step's value according to the operator. */
  readonly vouchedValue?: string | undefined;
  /** Who sent the signal that a wait has received, or who cancelled a child. */
  readonly actor?: Actor | undefined;
  /** Who resumed the step after it was parked. Only release 0.2.0 wrote this, as it had no audit trail. */
  readonly resumed?: string;
  /** Rises when an operator retries a refused call, so that the call gets a new idempotency key. */
  readonly round?: number | undefined;
  /** The error that a call will throw once its write has been undone. */
  readonly failing?: string | undefined;
  /**
   * The `noticedAt` of the last loss after which this step has checked whether it had sent its write. The loss's count
   * would not do, because it stays the same through a failover of a database that is held.
   */
  readonly checkedAfter?: number;
  /** The intent stands for a write that a loss may have erased. The write has not been sent since that loss. */
  readonly presumed?: true | undefined;
  /** Nobody has confirmed the call's write, so an undo may find nothing. */
  readonly unconfirmed?: boolean | undefined;
  /** For a watch: whether the undo may have reversed the write already, and whether it was repeated with its key. */
  readonly mayBeReversed?: boolean | undefined;
  readonly wasUndoRepeated?: boolean;
  /** For an undo or a watch: the unconfirmed write has been found, and the undo that follows is to reverse it. */
  readonly landed?: boolean;
  /** The step had this function when it was tried. Later code that lacks it can then be told from code that never had it. */
  readonly hasUndo?: true | undefined;
  readonly hasConfirm?: true | undefined;
  /** Once such a step is done, its run can't be undone, whatever later code says. */
  readonly pointOfNoReturn?: true | undefined;
  /**
   * The last three fields are only shown to operators. `voidIntent` is of a write that did nothing, such as a refused
   * one.
   */
  readonly voidIntent?: Intent | undefined;
  readonly listensFor?: { readonly signal: string; readonly key: string } | undefined;
  readonly enqueued?: readonly RunLink[] | undefined;
}

/** Whether the step is done, and was a point of no return in the code that ran it. */
export function isPastNoReturn(entry: StepEntry | undefined): boolean {
  return entry?.status === 'done' && entry.pointOfNoReturn === true;
}

export function entryName(direction: Direction, step: string): string {
  return `${direction} ${step}`;
}

export function parseEntryName(name: string): { direction: Direction; step: string } | undefined {
  const [, direction, step] = /^(run|undo|late) (.*)$/s.exec(name) ?? [];
  return direction ? { direction: direction as Direction, step: step! } : undefined;
}
