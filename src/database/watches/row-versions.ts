import type { Selection } from '../catalog/catalog-snapshot.ts';
import type { Statement } from '../connections/driver.ts';
import { asBusy } from '../connections/failures.ts';
import type { BatchedReader } from '../reads/batched-reader.ts';
import type { WatchTarget } from './watch-target.ts';

/**
 * Gives the selection whose row versions (`xmin`) reveal every change to this one, or undefined if the table has none.
 * A filter that reads only its own row is left out, so that all tenants with such filters share one statement.
 */
export function versionedBy(selection: Selection): Selection | undefined {
  const { catalogSnapshot, table, rows, lens } = selection;
  if (!table.hasRowVersions) return undefined;
  return rows.isData && !rows.dependsOnOtherRows
    ? catalogSnapshot.selectAll(table.meta.class, lens)
    : selection;
}

/** Finds which of many rows were written, with one statement that fetches none of their values. */
export class RowVersions {
  readonly #selection: Selection;
  readonly #targets = new Set<WatchTarget>();
  #query: { readonly targets: WatchTarget[]; readonly statement: Statement; answer?: string } | undefined;

  constructor(selection: Selection) {
    this.#selection = selection;
  }

  get size(): number {
    return this.#targets.size;
  }

  add(target: WatchTarget): void {
    this.#targets.add(target);
    this.#query = undefined;
  }

  delete(target: WatchTarget): void {
    this.#targets.delete(target);
    this.#query = undefined;
  }

  /** Gives the targets that may have changed, and so must be read. Never rejects. */
  async staleTargets(reader: BatchedReader): Promise<WatchTarget[]> {
    if (!this.#query) {
      const targets = [...this.#targets];
      const statement = this.#selection.rows.versionsByKeys(targets.map(({ source }) => source.key!));
      this.#query = { targets, statement };
    }
    const query = this.#query;
    const { targets, statement } = query;
    try {
      const answer = (await reader.byStatement(this.#selection, statement))[0]!.texts[0] ?? '';
      if (answer !== query.answer) noteVersions(targets, (query.answer = answer));
      return targets.filter(({ mayBeStale }) => mayBeStale);
    } catch (error) {
      return asBusy(error) ? [] : targets;
    }
  }
}

function noteVersions(targets: readonly WatchTarget[], answer: string): void {
  const words = answer.split(' ');
  const versions = targets.map((): string | null => null);
  for (let i = 1; i < words.length; i += 2) versions[Number(words[i - 1])] = words[i]!;
  for (const [position, target] of targets.entries()) {
    if (target.version !== versions[position]) target.mayBeStale = true;
    target.version = versions[position];
  }
}
