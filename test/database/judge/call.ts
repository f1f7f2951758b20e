import type { Db } from '../../../src/database/db.ts';
import { type CallOutcome, Refusal, THROWN } from './answers.ts';
import type { Named } from './selection.ts';
import type { CallGenerator } from './call-generator.ts';
import type { SqlReference } from './sql-reference.ts';

export interface Statements {
  readonly text: string;
  /** It changes nothing, wherever it comes in the order. */
  readonly onlyReads?: boolean;
  /** `heard` is only for what no order decides, such as a generated key. */
  reference(reference: SqlReference, outcome: CallOutcome): Promise<string>;
}

/** One use of the engine, and the same in plain SQL. Both give their answer as text. */
export interface Call extends Statements {
  run(db: Db): Promise<string>;
}

export interface CallKind extends Named {
  /** Undefined where the schema doesn't allow it. */
  make(generator: CallGenerator): Call | undefined;
}

/** A unit of work that writes nothing isn't checked, so each of its reads may stand at a place of its own. */
export class GaveUp extends Refusal {
  readonly reads: readonly (Statements & { answer: CallOutcome })[];

  constructor(reads: GaveUp['reads'] = []) {
    super(THROWN);
    this.reads = reads;
  }
}
