import { idempotentWrite, read, upstream, write } from 'breakwater';

/** What the bank does with one reference. A `void` payment is booked, and says so in an answer that counts as done. */
export type BankBehaviour =
  'pays' | 'declines' | 'void' | 'loses the answer' | 'loses the request' | 'is late';

export interface Payment {
  reference: string;
  conduct?: BankBehaviour;
  note?: string;
}

export interface Booking extends Payment {
  provider: string;
  /** A tick for each reversal that came with a new key. */
  reversals: number[];
}

class Declined extends Error {}
class Down extends Error {}

let ticks = 0;
/** Orders effects in the database and at banks. */
export const tick = () => ++ticks;

/** A bank with an SDK, whose books a test can read. */
export function bank(name = 'bank', providers?: Record<string, {}>) {
  const state = {
    bookings: [] as Booking[],
    /** Requests that are still on their way. */
    late: [] as (() => unknown)[],
    /** Providers, or true for all. */
    down: false as boolean | string,
    requests: 0,
    answers: new Map<string, Payment>(),
    seen: new Set<string>(),
    reset() {
      Object.assign(state, { bookings: [], late: [], down: false, requests: 0 });
      for (const each of [state.answers, state.seen]) each.clear();
    },
    standing: () =>
      state.bookings.filter((each) => each.reversals.length === 0).map((each) => each.reference),
  };
  const reach = (provider: string) => {
    state.requests += 1;
    if (state.down === true || state.down === provider) throw new Down();
  };
  const find = (reference: string, provider: string) =>
    state.bookings.find((each) => each.reference === reference && each.provider === provider);

  function pay(payment: Payment, provider: string, key?: string) {
    reach(provider);
    const { reference, conduct } = payment;
    if (conduct === 'declines') throw new Declined();
    const book = () => {
      if (key && state.answers.has(key)) return;
      if (key) state.answers.set(key, payment);
      state.bookings.push({ ...payment, provider, reversals: [] });
    };
    const mishap = !state.seen.has(reference) && state.seen.add(reference) && conduct;
    if (mishap === 'is late') state.late.push(book);
    else if (mishap !== 'loses the request') book();
    if (mishap && mishap !== 'pays' && mishap !== 'void') throw new Error('The connection was reset.');
    return payment;
  }

  const classifyError = (error: unknown) =>
    error instanceof Declined ? { refused: 'declined' } : error instanceof Down ? 'notSent' : 'unknown';
  const options = { refusals: { declined: 402 }, classifyError } as const;
  const api = upstream(name, {
    providers,
    retry: { retries: 0 },
    breaker: { minimumCalls: 1e6, lastCalls: 1000 },
    operations: {
      pay: idempotentWrite(async (p: Payment, c) => pay(p, c.provider, c.idempotencyKey), options),
      payPlainly: write(async (p: Payment, c) => pay(p, c.provider), options),
      find: read(async (reference: string, { provider }) => {
        reach(provider);
        const found = find(reference, provider);
        return found ? { reference, conduct: found.conduct, note: found.note } : null;
      }, options),
      reverse: idempotentWrite(
        async (reference: string, { provider, idempotencyKey }) => {
          reach(provider);
          const found = find(reference, provider);
          if (!found) throw new Declined();
          if (!state.seen.has(idempotencyKey!)) found.reversals.push(tick());
          state.seen.add(idempotencyKey!);
        },
        { ...options, keyLifetime: Infinity },
      ),
    },
  });

  /** The options of a call. */
  const payment = (
    reference: string,
    conduct: BankBehaviour = 'pays',
    { plain = false, provider = undefined as any } = {},
  ) => ({
    run: () => api[plain ? 'payPlainly' : 'pay']({ reference, conduct }, { provider }),
    confirm: () => api.find(reference),
    undo: () => api.reverse(reference),
  });
  return Object.assign(state, { api, payment });
}
