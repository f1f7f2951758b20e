import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/clock.ts';
import { milliseconds } from '../../core/values/duration.ts';
import type { ReadOptions } from '../definition/operation-options.ts';
import type { SharedResponse } from './shared-response.ts';

const MAX_BYTES = 32 * 2 ** 20;

export interface Cached {
  readonly answer: SharedResponse;
  readonly ageMs: number;
}

/** The last good answers of one read, bounded in number and in bytes. */
export class ResponseCache {
  readonly #entries: LRUCache<
    string,
    { readonly answer: SharedResponse; readonly askedAt: number; readonly storedAt: number }
  >;
  readonly #clock: Clock;
  readonly #ttlMs: number;
  readonly #staleMs: number;

  constructor(
    { ttl, staleOnError = 0, maxEntries = 1_000 }: NonNullable<ReadOptions['cache']>,
    clock: Clock,
  ) {
    this.#entries = new LRUCache({ max: maxEntries, maxSize: MAX_BYTES });
    this.#clock = clock;
    this.#ttlMs = milliseconds(ttl);
    this.#staleMs = milliseconds(staleOnError);
  }

  fresh(key: string): Cached | undefined {
    return this.#youngerThan(this.#ttlMs, key);
  }

  stale(key: string): Cached | undefined {
    return this.#youngerThan(this.#ttlMs + this.#staleMs, key);
  }

  /** Stores a response unless the cached one was requested later. A slow call must not overwrite a newer response. */
  store(key: string, answer: SharedResponse, askedAt: number): void {
    if (askedAt < (this.#entries.peek(key)?.askedAt ?? 0)) return;
    this.#entries.set(
      key,
      { answer, askedAt, storedAt: this.#clock.now() },
      { size: key.length + answer.keptBytes },
    );
  }

  drop(key: string): void {
    this.#entries.delete(key);
  }

  #youngerThan(limitMs: number, key: string): Cached | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    const ageMs = this.#clock.now() - entry.storedAt;
    return ageMs < limitMs ? { answer: entry.answer, ageMs: Math.round(ageMs) } : undefined;
  }
}
