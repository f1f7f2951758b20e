import { DEFAULT_DEADLINE_MS } from '../../core/scope.ts';
import { StartupError } from '../../core/startup-error.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { Refusal } from '../refusal.ts';

export interface Limits {
  /** A request's body. */
  readonly bodyBytes: number;
  /** A document's tokens, and its lines. */
  readonly tokens: number;
  /** Fields within fields. Brackets, in a document or in variables, may nest three times as deep. */
  readonly depth: number;
  readonly aliases: number;
  /** A document's fields and spreads, once every fragment is written out. */
  readonly selections: number;
  /** What it takes to validate that repeated fields can merge, which grows with the square of their number. */
  readonly comparisons: number;
  /** A list or object in the variables, and an argument named `first`, `last` or `limit`. */
  readonly listSize: number;
  /** The values that the answer could hold, with each list at its stated size, or else at 10. */
  readonly cost: number;
  /** The text in an answer that uses aliases, as those can repeat one large value many times over. */
  readonly answerCharacters: number;
  /** From a request's first byte to its last. */
  readonly receiveMs: number;
  /** From accepting a request to giving up on its answer. */
  readonly deadlineMs: number;
  /**
   * The subscriptions open at one replica. This limit and the next two also apply to WebSockets, which are counted
   * separately.
   */
  readonly subscriptions: number;
  readonly subscriptionsPerCaller: number;
  /** The subscriptions of all callers without a token together. */
  readonly anonymousSubscriptions: number;
  /** A stream's request or a WebSocket's message, which is kept for as long as its subscription lasts. */
  readonly subscriptionBytes: number;
}

const DEFAULT_LIMITS: Limits = {
  bodyBytes: 2 * 2 ** 20,
  tokens: 15_000,
  depth: 20,
  aliases: 500,
  selections: 10_000,
  comparisons: 100_000,
  listSize: 10_000,
  cost: 250_000,
  answerCharacters: 32 * 2 ** 20,
  receiveMs: 15_000,
  deadlineMs: DEFAULT_DEADLINE_MS,
  subscriptions: LIMIT_DEFAULTS.subscriptions.max,
  subscriptionsPerCaller: LIMIT_DEFAULTS.subscriptions.maxPerCaller,
  anonymousSubscriptions: LIMIT_DEFAULTS.subscriptions.maxAnonymous,
  subscriptionBytes: 64 * 2 ** 10,
};

export function resolveLimits(given: Partial<Limits> = {}): Limits {
  const limits = { ...DEFAULT_LIMITS, ...given };
  const problems = Object.entries(limits).flatMap(([name, value]) => {
    if (!(name in DEFAULT_LIMITS))
      return `limits.${name} is not one of ${Object.keys(DEFAULT_LIMITS).join(', ')}`;
    return Number.isSafeInteger(value) && value > 0
      ? []
      : `limits.${name} must be a whole number above 0, but is ${value}`;
  });
  if (problems.length > 0) throw new StartupError('These options need fixing:', problems);
  return limits;
}

/** Lists, input objects and inline fragments open brackets too. */
export function bracketDepth(limits: Limits): number {
  return limits.depth * 3;
}

export function pastLimit(limit: keyof Limits, problem: string, field?: string): Refusal {
  const status = limit === 'bodyBytes' || limit === 'subscriptionBytes' ? 413 : 400;
  return new Refusal(status, 'BAD_USER_INPUT', `${problem} (the "${limit}" limit).`, {
    details: { limit, field },
  });
}
