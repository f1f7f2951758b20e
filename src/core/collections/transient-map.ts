/** The map is replaced after this many deletions beyond its size, so copying it costs little for each of them. */
const DELETIONS_PER_MAP = 64;

/**
 * A long-lived map of short-lived entries. Each hash table that a `Map` discards refers to the next one. Once one of them
 * is in V8's old generation, all later ones survive until a full collection, and keep their deleted entries alive. Moving
 * to a new `Map` now and then ends that chain.
 */
export class TransientMap<Key, Value> {
  #entries = new Map<Key, Value>();
  #deletions = 0;

  get size(): number {
    return this.#entries.size;
  }

  has(key: Key): boolean {
    return this.#entries.has(key);
  }

  get(key: Key): Value | undefined {
    return this.#entries.get(key);
  }

  set(key: Key, value: Value): void {
    this.#entries.set(key, value);
  }

  delete(key: Key): void {
    this.#entries.delete(key);
    this.#deletions += 1;
    if (this.#deletions < DELETIONS_PER_MAP + this.#entries.size) return;
    this.#entries = new Map(this.#entries);
    this.#deletions = 0;
  }

  /** A copy, in the order of insertion. */
  values(): Value[] {
    return [...this.#entries.values()];
  }
}
