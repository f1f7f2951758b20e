import { LRUCache } from 'lru-cache';
import { fingerprint } from '../../core/plain-data.ts';
import type { Selection } from '../mapping/selection.ts';

export interface QueryText {
  readonly sql: string;
  /** The same for queries that differ only in their values. Only those are combined, so a slow kind delays no other. */
  readonly shape: string;
}

const MAX_CHARACTERS = 2_000_000;
const VALUE = /'[^']*'|\b\d+\b/g;
const LIST_OF_VALUES = /\?[?, ]+/g;

/** Building a query costs more than its share of a batch, so the text is kept for arguments that come again. */
export class QueryTexts {
  readonly #texts = new LRUCache<string, QueryText>({
    maxSize: MAX_CHARACTERS,
    sizeCalculation: ({ sql, shape }, id) => sql.length + shape.length + id.length,
  });

  get(selection: Selection, request: unknown, build: () => string): QueryText {
    const asked = fingerprint(request);
    const known = asked === undefined ? undefined : this.#texts.get(selection.id + asked);
    if (known) return known;
    const sql = build();
    const text = { sql, shape: selection.id + sql.replace(VALUE, '?').replace(LIST_OF_VALUES, '?') };
    if (asked !== undefined) this.#texts.set(selection.id + asked, text);
    return text;
  }
}
