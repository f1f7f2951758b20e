import type { RowSet } from './row-set.ts';
import type { Survey } from './survey.ts';
import type { Table } from './table.ts';
import type { KnownLens } from './lens.ts';

/** The rows of one table that one lens may see. */
export interface Selection {
  readonly survey: Survey;
  readonly table: Table;
  readonly rows: RowSet;
  readonly lens: KnownLens;
  /** Equal where reads may share a pipeline. */
  readonly sharingId: string;
}
