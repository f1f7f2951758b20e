import type { Events } from '../../core/events/events.ts';
import { Limiter, type Release } from '../../resilience/limiter.ts';
import type { Caller } from '../auth/caller.ts';
import type { Limits } from '../limits/limits.ts';
import { Refusal } from '../refusal.ts';

const RETRY_AFTER_MS = 5_000;

/** Limits the subscriptions or the WebSockets that stay open. Callers without a token can't be told apart, so they share one limit. */
export class SubscriptionLimits {
  readonly #events: Events;
  readonly #limits: Limits;
  readonly #what: string;
  readonly #total: Limiter;
  readonly #signedIn: Limiter;
  readonly #anonymous: Limiter;

  /** `what` names the things that are counted, for the refusal's message. */
  constructor(events: Events, limits: Limits, what: string) {
    this.#events = events;
    this.#limits = limits;
    this.#what = what;
    this.#total = new Limiter({ max: limits.subscriptions });
    this.#signedIn = new Limiter({ maxPerCaller: limits.subscriptionsPerCaller });
    this.#anonymous = new Limiter({ max: limits.anonymousSubscriptions });
  }

  /** The total is taken separately, because a WebSocket is open before its caller is known. */
  takeFromTotal(): Release {
    if (this.#total.hasRoomFor({})) return this.#total.enter({});
    throw this.#full(503, 'This replica has', 'subscriptions');
  }

  takeFor(caller: Caller | null): Release {
    const limiter = caller ? this.#signedIn : this.#anonymous;
    const holder = { callerId: caller?.id };
    if (limiter.hasRoomFor(holder)) return limiter.enter(holder);
    throw caller
      ? this.#full(429, 'This caller has', 'subscriptionsPerCaller')
      : this.#full(429, 'Callers without a token have', 'anonymousSubscriptions');
  }

  #full(status: number, whoHas: string, limit: keyof Limits): Refusal {
    this.#events.emit('subscription.refused', { limit });
    const message = `${whoHas} ${this.#limits[limit]} ${this.#what} open already (the "${limit}" limit).`;
    return new Refusal(status, 'OVERLOADED', message, { retryAfterMs: RETRY_AFTER_MS, details: { limit } });
  }
}
