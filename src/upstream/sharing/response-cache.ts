import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/clock.ts';
import { milliseconds } from '../../core/values/duration.ts';
import type { ReadOptions } from '../definition/operation-options.ts';
import type { SharedResponse } from './shared-response.ts';

const MAX_BYTES = 32 * 2 ** 20;
/** An estimate of what an entry takes besides its key and its answer. */
const ENTRY_BYTES = 500;
/** Node's timers can't wait for much longer than this. */
const LONGEST_KEPT_MS = 24 * 86_400_000;

export interface Cached {
  readonly answer: SharedResponse;
  readonly ageMs: number;
}

interface Entry {
  readonly answer: SharedResponse;
  readonly askedAt: number;
  readonly storedAt: number;
  readonly tenant: string | undefined;
}

/**
 * The last good answers of one read, bounded in number and in bytes. On a `perTenant` upstream the number is each
 * tenant's own, and the bytes are those of all tenants together.
 */
export class ResponseCache {
  readonly #entries: LRUCache<string, Entry>;
  /** Each tenant's keys, with the least recently used first. */
  readonly #keysByTenant = new Map<string | undefined, Set<string>>();
  readonly #maxEntries: number;
  readonly #clock: Clock;
  readonly #ttlMs: number;
  readonly #staleMs: number;

  constructor(
    { ttl, staleOnError = 0, maxEntries = 1_000 }: NonNullable<ReadOptions['cache']>,
    clock: Clock,
    perTenant: boolean,
  ) {
    this.#maxEntries = maxEntries;
    this.#clock = clock;
    this.#ttlMs = milliseconds(ttl);
    this.#staleMs = milliseconds(staleOnError);
    const keptMs = Math.min(Math.ceil(this.#ttlMs + this.#staleMs) + 1, LONGEST_KEPT_MS);
    this.#entries = new LRUCache({
      maxSize: MAX_BYTES,
      // Expired entries are purged, so that a tenant who has gone idle costs no memory.
      ...(perTenant ? { ttl: keptMs, ttlAutopurge: true } : { max: maxEntries }),
      dispose: ({ tenant }, key) => {
        const keys = this.#keysByTenant.get(tenant);
        if (keys?.delete(key) && keys.size === 0) this.#keysByTenant.delete(tenant);
      },
    });
  }

  fresh(key: string): Cached | undefined {
    return this.#youngerThan(this.#ttlMs, key);
  }

  stale(key: string): Cached | undefined {
    return this.#youngerThan(this.#ttlMs + this.#staleMs, key);
  }

  /** Stores a response unless the cached one was requested later. A slow call must not overwrite a newer response. */
  store(key: string, answer: SharedResponse, askedAt: number, tenant: string | undefined): void {
    if (askedAt < (this.#entries.peek(key)?.askedAt ?? 0)) return;
    this.#entries.set(
      key,
      { answer, askedAt, storedAt: this.#clock.now(), tenant },
      { size: ENTRY_BYTES + key.length + answer.keptBytes },
    );
    if (tenant === undefined || !this.#entries.has(key)) return;
    const keys = this.#keysByTenant.get(tenant) ?? new Set<string>();
    this.#keysByTenant.set(tenant, keys.add(key));
    if (keys.size > this.#maxEntries) this.drop(keys.values().next().value!);
  }

  drop(key: string): void {
    this.#entries.delete(key);
  }

  #youngerThan(limitMs: number, key: string): Cached | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    const keys = this.#keysByTenant.get(entry.tenant);
    if (keys?.delete(key)) keys.add(key);
    const ageMs = this.#clock.now() - entry.storedAt;
    return ageMs < limitMs ? { answer: entry.answer, ageMs: Math.round(ageMs) } : undefined;
  }
}
