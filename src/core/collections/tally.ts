import { TransientMap } from './transient-map.ts';

/** A counter for each key. A key is deleted when its count reaches zero. */
export class Tally<Key> {
  readonly #counts = new TransientMap<Key, number>();

  of(key: Key): number {
    return this.#counts.get(key) ?? 0;
  }

  /** Returns the new count. */
  add(key: Key, change: number): number {
    const count = this.of(key) + change;
    if (count > 0) this.#counts.set(key, count);
    else this.#counts.delete(key);
    return count;
  }
}
