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
  /** Gets any failure of the read. */
  readonly recover: (error: unknown) => Promise<Found>;
}

type Found = Fields | null;

/** Reads one row's snapshot. A GraphQL list calls this for each of its items, so it makes as few closures as it can. */
export function getRow(dependencies: ReadDependencies, lookup: Lookup): Promise<Found> {
  const { selection, id, tx } = lookup;
  if (tx) return tx.snapshot(selection, id).then((found) => answer(lookup, found), lookup.recover);
  const key = parseKey(selection.table, id);
  if (key === undefined) return Promise.resolve().then(() => answer(lookup, null));

  const { rows, keys } = dependencies.reader.joinKeyRead(selection, key);
  const index = keys.length - 1;
  const nullIfBadKey = async (error: unknown): Promise<Found> =>
    (await dependencies.reader.isBadKey(error, lookup.selection, key))
      ? answer(lookup, null)
      : lookup.recover(error);
  return rows.then((found) => {
    const row = found[index] ?? null;
    if (row instanceof Promise)
      return row.then((later) => convert(dependencies, lookup, later), nullIfBadKey);
    return convert(dependencies, lookup, row);
  }, nullIfBadKey);
}

function convert(
  dependencies: ReadDependencies,
  lookup: Lookup,
  row: StoredRow | null,
): Found | Promise<Found> {
  const { selection, recover } = lookup;
  const { table } = selection;
  if (!row || !table.listeners.onLoad)
    return answer(lookup, row && converterFor(dependencies.em, table)(row));
  const snapshots = new TableReader(dependencies, selection, undefined).snapshots([row]);
  return Promise.resolve(snapshots).then(([snapshot]) => snapshot!, recover);
}

function answer({ selection, required }: Lookup, found: Found): Found {
  if (required && !found) throw notFound(selection.table.meta.className);
  return found;
}
