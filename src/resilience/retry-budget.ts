import { RollingCount } from './rolling-count.ts';

const WINDOW_MS = 10_000;

export interface BudgetPolicy {
  /** Retries for each call of the last ten seconds. */
  readonly ratio: number;
  /** Retries that ten seconds may always hold, so that a quiet service gets some too. */
  readonly floor: number;
}

/** Keeps retries from multiplying the load on a service that is already failing. */
export class RetryBudget {
  readonly #policy: BudgetPolicy;
  readonly #calls = new RollingCount(WINDOW_MS);
  readonly #retries = new RollingCount(WINDOW_MS);

  constructor(policy: BudgetPolicy) {
    this.#policy = policy;
  }

  countCall(now: number): void {
    this.#calls.add(now);
  }

  /** Takes one retry from the budget, or returns false if none is left. */
  spend(now: number): boolean {
    const { allowed, used } = this.status(now);
    if (used >= allowed) return false;
    this.#retries.add(now);
    return true;
  }

  status(now: number): { allowed: number; used: number } {
    const { ratio, floor } = this.#policy;
    return {
      allowed: Math.max(floor, Math.floor(this.#calls.total(now) * ratio)),
      used: this.#retries.total(now),
    };
  }
}
