const BUCKETS = 10;

/** How often something happened lately, in constant memory. It forgets a tenth of its span at a time. */
export class RollingCount {
  readonly #buckets = new Uint32Array(BUCKETS);
  readonly #bucketMs: number;
  #newest = 0;
  #total = 0;

  constructor(spanMs: number) {
    this.#bucketMs = spanMs / BUCKETS;
  }

  add(now: number): void {
    this.#advance(now);
    this.#buckets[this.#newest % BUCKETS]! += 1;
    this.#total += 1;
  }

  total(now: number): number {
    this.#advance(now);
    return this.#total;
  }

  #advance(now: number): void {
    const current = Math.floor(now / this.#bucketMs);
    for (let bucket = Math.max(this.#newest, current - BUCKETS) + 1; bucket <= current; bucket++) {
      this.#total -= this.#buckets[bucket % BUCKETS]!;
      this.#buckets[bucket % BUCKETS] = 0;
      this.#newest = bucket;
    }
  }
}
