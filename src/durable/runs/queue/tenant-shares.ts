import type { Clock } from '../../../core/clock.ts';
import { Tally } from '../../../core/collections/tally.ts';
import type { QueueHead } from './lanes.ts';

/** For this long after two tenants had work at once, neither may take all slots. */
const CONTENDED_MS = 5_000;
/** The share of the slots that one tenant then leaves free, so that another's next run starts at once. */
const HEADROOM = 0.1;

/** How many runs a worker takes from one tenant's queue. */
export interface Claim extends QueueHead {
  readonly limit: number;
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
  #contendedUntil = -Infinity;

  constructor(clock: Clock, slots: number) {
    this.#clock = clock;
    this.#slots = slots;
  }

  get inUse(): number {
    return this.#total;
  }

  use(tenant: string, change: 1 | -1): void {
    this.#total += change;
    const own = this.#inUse.add(tenant, change);
    if (change > 0 && own < this.#total) this.#contendedUntil = this.#clock.now() + CONTENDED_MS;
  }

  /** The slots in use by the tenant that is next among `heads`. Infinity if none of them may have another. */
  fewestInUse(heads: Iterable<QueueHead>): number {
    const [first] = this.#candidates(heads, 1);
    return first?.inUse ?? Infinity;
  }

  /** Divides `free` slots among `heads`, which are in round-robin order. */
  divide(heads: Iterable<QueueHead>, free: number): Claim[] {
    const most = this.#mostForOne;
    const candidates = this.#candidates(heads, free).map((each) => ({ ...each, limit: 0 }));
    let left = free;
    for (let level = candidates[0]?.inUse ?? most; level < most && left > 0; level += 1) {
      for (const candidate of candidates) {
        if (left === 0 || candidate.inUse > level) break;
        candidate.limit += 1;
        left -= 1;
      }
    }
    return candidates.flatMap(({ head, limit }) => (limit > 0 ? { ...head, limit } : []));
  }

  get #mostForOne(): number {
    if (this.#clock.now() >= this.#contendedUntil) return this.#slots;
    return Math.max(1, this.#slots - Math.ceil(this.#slots * HEADROOM));
  }

  /** Least busy first. It stops after `count` idle tenants, so its cost doesn't grow with the number of tenants. */
  #candidates(heads: Iterable<QueueHead>, count: number): { head: QueueHead; inUse: number }[] {
    const most = this.#mostForOne;
    const candidates = [];
    let idle = 0;
    for (const head of heads) {
      const inUse = this.#inUse.of(head.tenant);
      if (inUse < most) candidates.push({ head, inUse });
      if (inUse === 0) idle += 1;
      if (idle >= count) break;
    }
    return candidates.sort((a, b) => a.inUse - b.inUse);
  }
}
