import type { Clock } from '../../core/clock.ts';
import type { BreakerMode } from '../../core/events/upstream-events.ts';
import { AdaptiveLimit } from '../../resilience/adaptive-limit.ts';
import { Bulkhead } from '../../resilience/bulkhead.ts';
import type { UpstreamPolicy } from '../definition/policy.ts';

/** This replica's position among the live replicas, counted from 0. It decides the replica's share of each limit. */
export interface FleetShare {
  readonly index: number;
  readonly replicas: number;
}

export interface CapacityStatus {
  readonly name: string;
  /** `limit` is this replica's share of `fleetLimit`. It is less while the adaptive limit is lowered. */
  readonly bulkhead: { limit: number; fleetLimit: number; inUse: number; waiting: number };
  readonly perSecond: number | undefined;
}

/** What all tenants share of one provider: its bulkhead, this replica's share of its limits, and an operator's choice. */
export class ProviderCapacity {
  readonly name: string;
  readonly bulkhead: Bulkhead;
  readonly adaptive: AdaptiveLimit | undefined;
  /** This replica's share of the rate limit. */
  perSecond: number | undefined;
  mode: BreakerMode = 'automatic';
  readonly #limits: UpstreamPolicy['bulkhead'];
  readonly #clock: Clock;

  constructor(name: string, limits: UpstreamPolicy['bulkhead'], clock: Clock) {
    this.name = name;
    this.bulkhead = new Bulkhead(limits.limit, limits.queue, clock);
    this.adaptive = limits.adaptive ? new AdaptiveLimit(limits.limit) : undefined;
    this.perSecond = limits.perSecond;
    this.#limits = limits;
    this.#clock = clock;
  }

  setShare(share: FleetShare): void {
    const { limit, perSecond } = this.#limits;
    if (this.adaptive) this.adaptive.max = shareOf(limit, share);
    else this.bulkhead.resize(shareOf(limit, share));
    this.adapt();
    this.perSecond = perSecond && shareOf(perSecond, share);
  }

  adapt(): void {
    if (this.adaptive) this.bulkhead.resize(this.adaptive.limitAt(this.#clock.now()));
  }

  status(): CapacityStatus {
    this.adapt();
    const { name, perSecond } = this;
    return { name, bulkhead: { ...this.bulkhead.status(), fleetLimit: this.#limits.limit }, perSecond };
  }
}

/** The first replicas take the remainder, so that the shares add up to the limit. */
function shareOf(limit: number, { index, replicas }: FleetShare): number {
  return Math.max(1, Math.floor(limit / replicas) + (index < limit % replicas ? 1 : 0));
}
