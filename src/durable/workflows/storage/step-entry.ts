import type { Entry, Intent, Verdict } from '../../runs/journal/entry.ts';
import type { RunLink } from '../../runs/run.ts';

/** A step's `run`, its `undo`, or the watch for a write that may land `late`, after its undo. */
export type Direction = 'run' | 'undo' | 'late';

/** Holds why the run is being undone, from before the first undo. */
export const FAILURE_ENTRY = 'failure';

export interface StepEntry extends Entry {
  /** How often it had to wait, how many of those were for an error that may never pass, and the last reason. */
  readonly waits?: number | undefined;
  readonly errors?: number | undefined;
  readonly problem?: string | undefined;
  readonly verdict?: Verdict | undefined;
  /** With the verdict 'done': what the operator says that the step gave. */
  readonly vouchedValue?: string | undefined;
  /** Who let it go on after it was parked. */
  readonly resumed?: string;
  /** Rises when an operator has a refused call tried again, which needs a new key. */
  readonly round?: number | undefined;
  /** The error that a call will throw once its write has been undone. */
  readonly failing?: string | undefined;
  /** The count of the database's last loss after which this step has made sure that it had not sent its write. */
  readonly checkedAfter?: number;
  /** Its intent stands for a write that the database may have forgotten. It was not sent since. */
  readonly presumed?: true | undefined;
  /** Nobody has confirmed the call's write, so an undo may find nothing. */
  readonly unconfirmed?: boolean | undefined;
  /** Of a watch: whether the undo may have reversed the write already, and whether it has landed since. */
  readonly mayBeReversed?: boolean | undefined;
  readonly landed?: boolean;
  /** These four are only for an operator. The first is of a write that certainly did nothing, such as a refused one. */
  readonly voidIntent?: Intent | undefined;
  readonly listensFor?: { readonly signal: string; readonly key: string } | undefined;
  readonly pointOfNoReturn?: true | undefined;
  readonly enqueued?: readonly RunLink[] | undefined;
}

export function entryName(direction: Direction, step: string): string {
  return `${direction} ${step}`;
}

export function parseEntryName(name: string): { direction: Direction; step: string } | undefined {
  const [, direction, step] = /^(run|undo|late) (.*)$/s.exec(name) ?? [];
  return direction ? { direction: direction as Direction, step: step! } : undefined;
}
