import { standIn } from 'breakwater';
import { invalid } from './invalid.ts';
import { Ledger, Movement } from './ledger.ts';

/** The start of a member's id decides what they begin with. */
function startingBalance(memberId: string): number {
  if (memberId.startsWith('rich')) return 1_000_000_000;
  return memberId.startsWith('poor') ? 0 : 10_000;
}

function balanceOf(memberId: string, ledger: Ledger): number | undefined {
  return memberId.startsWith('unknown') ? undefined : startingBalance(memberId) - ledger.spentBy(memberId);
}

export const pointsStandIn = standIn('points', {
  state: () => ({ ledger: new Ledger() }),
  restore: (saved) => ({ ...saved, ledger: new Ledger(saved.ledger.entries) }),
  routes: {
    'GET /balances/{memberId}': ({ params, state }) => {
      const balance = balanceOf(params.memberId, state.ledger);
      return balance === undefined
        ? { status: 404, body: { error: 'No such member.' } }
        : { body: { balance } };
    },

    // Not idempotent: sent twice, it deducts twice.
    'POST /deductions': ({ body, state }) => {
      const { data: deduction, error } = Movement.safeParse(body);
      if (error) return invalid(error);
      const balance = balanceOf(deduction.memberId, state.ledger) ?? 0;
      if (balance < deduction.amount) return { status: 422, body: { error: 'Too few points.' } };
      return state.ledger.apply(deduction);
    },

    'GET /deductions': (request) => request.state.ledger.list(request),
    'GET /deductions/{reference}': ({ params, state }) => state.ledger.lookUp(params.reference),
    'POST /deductions/{reference}/cancel': ({ params, state }) => state.ledger.cancel(params.reference),
  },
});
