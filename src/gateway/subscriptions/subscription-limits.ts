import type { Events } from '../../core/events/events.ts';
import { Tally } from '../../core/collections/tally.ts';
import type { Release } from '../../resilience/slots.ts';
import type { Caller } from '../auth/caller.ts';
import type { Limits } from '../limits/limits.ts';
import { Refusal } from '../refusal.ts';

const RETRY_AFTER_MS = 5_000;

/** Bounds what stays open, for each caller and in all. Those without a token can't be told apart, and share one bound. */
export class SubscriptionLimits {
  readonly #events: Events;
  readonly #limits: Limits;
  readonly #what: string;
  readonly #byCaller = new Tally<string | undefined>();
  #total = 0;

  constructor(events: Events, limits: Limits, what: string) {
    this.#events = events;
    this.#limits = limits;
    this.#what = what;
  }

  takeFromTotal(): Release {
    if (this.#total >= this.#limits.subscriptions) throw this.#full(503, 'This replica has', 'subscriptions');
    this.#total += 1;
    return () => void (this.#total -= 1);
  }

  takeFor(caller: Caller | null): Release {
    const id = caller?.id;
    const limit = caller ? 'subscriptionsPerCaller' : 'anonymousSubscriptions';
    if (this.#byCaller.of(id) >= this.#limits[limit])
      throw this.#full(429, caller ? 'This caller has' : 'Callers without a token have', limit);
    this.#byCaller.add(id, 1);
    return () => void this.#byCaller.add(id, -1);
  }

  #full(status: number, whoHas: string, limit: keyof Limits): Refusal {
    this.#events.emit('subscription.refused', { limit });
    const message = `${whoHas} ${this.#limits[limit]} ${this.#what} open already (the "${limit}" limit).`;
    return new Refusal(status, 'OVERLOADED', message, { retryAfterMs: RETRY_AFTER_MS, details: { limit } });
  }
}
