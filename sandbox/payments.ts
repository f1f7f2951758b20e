import { standIn, type StandInAnswer, type StandInRequest } from 'breakwater';
import { approvalPage } from './approval-page.ts';
import { invalid } from './invalid.ts';
import { Ledger, Movement } from './ledger.ts';

const CARD_LIMIT = 1_000_000;
/** The price of the demo's dinghy. */
const NEEDS_APPROVAL = 250_000;

type Request = Pick<StandInRequest<{ ledger: Ledger }>, 'state' | 'url' | 'sendWebhook'>;

function charge(movement: Movement, request: Request): StandInAnswer {
  const { memberId, amount, reference } = movement;
  if (memberId.startsWith('declined') || amount > CARD_LIMIT)
    return { status: 402, body: { error: 'The charge was declined.' } };
  const settlesItself = /^(later|bounced)/.test(memberId);
  const isPending = settlesItself || memberId.startsWith('pending') || amount === NEEDS_APPROVAL;
  const actionUrl = isPending ? `${request.url}/approvals/${encodeURIComponent(reference)}` : undefined;
  const answer = request.state.ledger.apply(movement, actionUrl);
  if (settlesItself) settle(reference, memberId.startsWith('later'), request);
  return answer;
}

function settle(reference: string, approved: boolean, { state, sendWebhook }: Request): void {
  const status = approved ? 'APPLIED' : 'FAILED';
  if (state.ledger.settle(reference, status)) sendWebhook({ type: 'charge.settled', reference, status });
}

function page(reference: string, ledger: Ledger): StandInAnswer {
  const entry = ledger.find(reference);
  return entry ? { html: approvalPage(entry) } : ledger.lookUp(reference);
}

export const paymentsStandIn = standIn('payments', {
  providers: 2,
  webhook: { scheme: 'standard-webhooks' },
  state: () => ({ ledger: new Ledger(), answersByKey: new Map<string, StandInAnswer>() }),
  restore: (saved) => ({ ...saved, ledger: new Ledger(saved.ledger.entries) }),
  routes: {
    'POST /charges': (request) => {
      const { body, headers, inProgress, state } = request;
      const { data: movement, error } = Movement.safeParse(body);
      if (error) return invalid(error);
      const key = headers['idempotency-key'];
      if (typeof key !== 'string') return charge(movement, request);

      const earlier = state.answersByKey.get(key);
      if (earlier) return earlier;
      if (inProgress('idempotency-key')) return { status: 409, body: { error: 'This key is in progress.' } };
      const answer = charge(movement, request);
      state.answersByKey.set(key, answer);
      return answer;
    },

    'GET /charges': (request) => request.state.ledger.list(request),
    'GET /charges/{reference}': ({ params, state }) => state.ledger.lookUp(params.reference),
    'POST /charges/{reference}/cancel': ({ params, state }) => state.ledger.cancel(params.reference),

    'GET /approvals/{reference}': ({ params, state }) => page(params.reference, state.ledger),
    'POST /approvals/{reference}': (request) => {
      const { params, body, state } = request;
      settle(params.reference, (body as { choice?: string } | undefined)?.choice === 'approve', request);
      return page(params.reference, state.ledger);
    },
  },
});
