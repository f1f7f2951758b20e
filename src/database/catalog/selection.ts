import type { RowSet } from './row-set.ts';
import type { CatalogSnapshot } from './catalog-snapshot.ts';
import type { Table } from './table.ts';
import type { KnownLens } from './lens.ts';

/** The rows of one table that one lens may see. */
export interface Selection {
  readonly catalogSnapshot: CatalogSnapshot;
  readonly table: Table;
  readonly rows: RowSet;
  readonly lens: KnownLens;
  /** Equal where reads may share a pipeline. */
  readonly sharingId: string;
}
