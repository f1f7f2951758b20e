import { notFound } from '../../core/breakwater-error.ts';
import type { Selection } from '../catalog/catalog-snapshot.ts';
import type { StoredRow } from '../connections/result.ts';
import { converterFor } from '../mapping/row-converter.ts';
import { type Key, parseKey } from '../mapping/row-key.ts';
import type { Fields } from '../orm/entities.ts';
import type { UnitTransaction } from '../writes/unit-transaction.ts';
import { type ReadDependencies, TableReader } from './table-reader.ts';

interface Lookup {
  readonly selection: Selection;
  readonly id: Key;
  readonly required: boolean;
  readonly tx: UnitTransaction | undefined;
}

type Found = Fields | null;

/** Reads one row's snapshot. Any failure of the read is passed to `recover`. */
export function getRow(
  dependencies: ReadDependencies,
  { selection, id, required, tx }: Lookup,
  recover: (error: unknown) => Promise<Found>,
): Promise<Found> {
  const { table } = selection;
  const answer = (found: Found): Found => {
    if (required && !found) throw notFound(table.meta.className);
    return found;
  };
  if (tx) return tx.snapshot(selection, id).then(answer, recover);
  const key = parseKey(table, id);
  if (key === undefined) return Promise.resolve(null).then(answer);

  const convert = (row: StoredRow | null): Found | Promise<Found> => {
    if (!row || !table.listeners.onLoad) return answer(row && converterFor(dependencies.em, table)(row));
    const snapshots = new TableReader(dependencies, selection, undefined).snapshots([row]);
    return Promise.resolve(snapshots).then(([snapshot]) => snapshot!, recover);
  };
  const nullIfBadKey = async (error: unknown): Promise<Found> =>
    (await dependencies.reader.isBadKey(error, selection, key)) ? answer(null) : recover(error);
  return dependencies.reader.byKey(selection, key).then(convert, nullIfBadKey);
}
