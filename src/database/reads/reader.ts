import type { Row, Runner } from '../connections/driver.ts';
import type { RowKey } from '../mapping/row-key.ts';
import type { Selection } from '../mapping/selection.ts';
import type { Fields } from '../mapping/snapshot.ts';
import type { View } from '../mapping/view.ts';
import type { QueryText } from './query-texts.ts';

export interface Found {
  /** As the database gave them. Shared between callers, so only to be read. */
  readonly rows: readonly Row[];
  readonly snapshots: Fields[];
}

/** Reads in batches, or inside a unit of work. */
export interface Reader {
  byKey(selection: Selection, key: RowKey): Promise<Fields | null>;
  bySql(selection: Selection, query: QueryText): Promise<Found>;
  /** For SQL that isn't batched. */
  runner(settings: View['settings']): Runner;
}
