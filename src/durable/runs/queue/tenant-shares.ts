import type { Clock } from '../../../core/clock.ts';
import { Tally } from '../../../core/collections/tally.ts';
import type { QueueHead } from './lanes.ts';

/** A tenant counts as alone once no other has had work for this long. */
const ALONE_AFTER_MS = 60_000;
/** The share of the slots that a tenant leaves free unless it is alone, so that another's next run starts at once. */
const HEADROOM = 0.1;

/** How many runs a worker takes from one tenant's queue. */
export interface Claim extends QueueHead {
  readonly limit: number;
}

interface Candidate {
  readonly head: QueueHead;
  readonly inUse: number;
  readonly most: number;
}

/**
 * Divides a worker's slots among tenants. A free slot goes to the tenant that is using the fewest, and round robin among
 * equals. Round robin alone would let a tenant whose runs are slow collect all slots.
 */
export class TenantShares {
  readonly #clock: Clock;
  readonly #slots: number;
  readonly #inUse = new Tally<string>();
  #total = 0;
  #latest = { tenant: '', at: -Infinity };
  /** When a tenant other than the latest one last had work. */
  #otherAt = -Infinity;

  constructor(clock: Clock, slots: number) {
    this.#clock = clock;
    this.#slots = slots;
  }

  get inUse(): number {
    return this.#total;
  }

  use(tenant: string, change: 1 | -1): void {
    this.#total += change;
    this.#inUse.add(tenant, change);
    if (tenant !== this.#latest.tenant) this.#otherAt = this.#latest.at;
    this.#latest = { tenant, at: this.#clock.now() };
  }

  /** The slots in use by the tenant that is next among `heads`. Infinity if none of them may have another. */
  fewestInUse(heads: Iterable<QueueHead>): number {
    const [first] = this.#candidates(heads, 1);
    return first?.inUse ?? Infinity;
  }

  /** Divides `free` slots among `heads`, which are in round-robin order. */
  divide(heads: Iterable<QueueHead>, free: number): Claim[] {
    const candidates = this.#candidates(heads, free).map((each) => ({ ...each, limit: 0 }));
    let left = free;
    for (let level = candidates[0]?.inUse ?? this.#slots; level < this.#slots && left > 0; level += 1) {
      for (const candidate of candidates) {
        if (left === 0 || candidate.inUse > level) break;
        if (level >= candidate.most) continue;
        candidate.limit += 1;
        left -= 1;
      }
    }
    return candidates.flatMap(({ head, limit }) => (limit > 0 ? { ...head, limit } : []));
  }

  #mostFor(tenant: string): number {
    const otherAt = tenant === this.#latest.tenant ? this.#otherAt : this.#latest.at;
    const isAlone = this.#inUse.of(tenant) === this.#total && this.#clock.now() >= otherAt + ALONE_AFTER_MS;
    return isAlone ? this.#slots : this.#slots - Math.round(this.#slots * HEADROOM);
  }

  /** Least busy first. It stops after `count` idle tenants, so its cost doesn't grow with the number of tenants. */
  #candidates(heads: Iterable<QueueHead>, count: number): Candidate[] {
    const candidates = [];
    let idle = 0;
    for (const head of heads) {
      const inUse = this.#inUse.of(head.tenant);
      const most = this.#mostFor(head.tenant);
      if (inUse < most) candidates.push({ head, inUse, most });
      if (inUse === 0) idle += 1;
      if (idle >= count) break;
    }
    return candidates.sort((a, b) => a.inUse - b.inUse);
  }
}
