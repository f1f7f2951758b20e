import { standIn, type StandInAnswer } from 'breakwater';
import { invalid } from './invalid.ts';
import { Ledger, Movement } from './ledger.ts';

const CARD_LIMIT = 1_000_000;

function charge(movement: Movement, ledger: Ledger): StandInAnswer {
  const declined = movement.memberId.startsWith('declined') || movement.amount > CARD_LIMIT;
  return declined ? { status: 402, body: { error: 'The charge was declined.' } } : ledger.apply(movement);
}

export const paymentsStandIn = standIn('payments', {
  providers: 2,
  state: () => ({ ledger: new Ledger(), answersByKey: new Map<string, StandInAnswer>() }),
  routes: {
    'POST /charges': ({ body, headers, inProgress, state }) => {
      const { data: movement, error } = Movement.safeParse(body);
      if (error) return invalid(error);
      const key = headers['idempotency-key'];
      if (typeof key !== 'string') return charge(movement, state.ledger);

      const earlier = state.answersByKey.get(key);
      if (earlier) return earlier;
      if (inProgress('idempotency-key')) return { status: 409, body: { error: 'This key is in progress.' } };
      const answer = charge(movement, state.ledger);
      state.answersByKey.set(key, answer);
      return answer;
    },

    'GET /charges': (request) => request.state.ledger.list(request),
    'GET /charges/{reference}': ({ params, state }) => state.ledger.lookUp(params.reference),
    'POST /charges/{reference}/cancel': ({ params, state }) => state.ledger.cancel(params.reference),
  },
});
