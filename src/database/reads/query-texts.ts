import { LRUCache } from 'lru-cache';
import { fingerprint } from '../../core/plain-data.ts';
import type { Selection } from '../mapping/selection.ts';

const MAX_CHARACTERS = 2_000_000;

/** Building a query costs more than its share of a batch, so the text is kept for arguments that come again. */
export class QueryTexts {
  readonly #texts = new LRUCache<string, string>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: (sql, id) => sql.length + id.length,
  });

  get(selection: Selection, request: unknown, build: () => string): string {
    const asked = fingerprint(request);
    if (asked === undefined) return build();
    const id = selection.id + asked;
    let sql = this.#texts.get(id);
    if (sql === undefined) this.#texts.set(id, (sql = build()));
    return sql;
  }
}
