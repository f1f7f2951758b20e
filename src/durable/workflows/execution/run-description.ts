import { lineOf, type UndoDescription, type Wording } from '../definitions/description.ts';
import type { Failure } from '../definitions/step-options.ts';

/** An execution's phase, or 'undone' once its last undo has ended. */
export interface DescribedPhase {
  readonly kind: string;
  readonly failure?: Failure;
}

/**
 * What a body has said through `run.describe`. It is no step and has no entry: each replay says it again, and the line
 * that fits the run's phase is stored with the journal's next write.
 */
export class RunDescription {
  #line = '';
  #isLatest = false;
  #ifUndone: UndoDescription | undefined;

  set(wording: Wording, ifUndone: UndoDescription | undefined): void {
    this.#line = lineOf(wording);
    this.#isLatest = true;
    this.#ifUndone = ifUndone ?? this.#ifUndone;
  }

  noteResult(): void {
    this.#isLatest = false;
  }

  /** A line from before the last result describes a moment that has passed, so a finished run doesn't keep it. */
  during({ kind, failure }: DescribedPhase): string {
    if (failure) return lineOf(this.#ifUndone?.[kind === 'undone' ? 'undone' : 'undoing'], failure);
    return kind === 'returned' && !this.#isLatest ? '' : this.#line;
  }
}
