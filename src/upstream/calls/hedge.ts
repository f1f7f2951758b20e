import { Cancellation } from '../../core/cancellation.ts';
import { OTHER } from '../outcome.ts';
import type { AttemptResult, PreparedRequest } from './attempt.ts';
import type { Call } from './call.ts';
import type { FailoverTarget } from './failover-order.ts';
import type { Provider, Rejection } from './provider.ts';

interface ReadyTarget extends FailoverTarget {
  readonly request: PreparedRequest;
}

interface Attempted {
  readonly result: AttemptResult | Rejection;
  readonly by: Provider;
}

const lost = new Error('The other attempt was quicker.');

/**
 * Makes a read's first attempt, and a second beside it if the first is slower than usual. The first answer wins. If
 * neither answers, the first attempt's failure is returned.
 */
export async function hedged(
  call: Call,
  first: ReadyTarget,
  next: FailoverTarget | undefined,
): Promise<Attempted> {
  const { upstream, operation, runtime, budget, usualTime } = call.context;
  const { clock, events } = runtime;
  const startedAt = clock.now();
  const cancellation = new Cancellation();
  const stopListening = call.cancellation.onCancel((reason) => cancellation.cancel(reason));
  const own = { ...call, cancellation };
  const attempt = async ({ provider, request }: ReadyTarget): Promise<Attempted> => ({
    result: await provider.attempt(own, request),
    by: provider,
  });

  const winner = Promise.withResolvers<Attempted>();
  let second: Promise<void> | undefined;
  let isFirstRunning = true;
  const hedge = (): void => {
    // A hedge never waits for a slot, so it adds no load to a provider that is slow because it is full.
    const target = [next, first].find((each) => isReady(each) && each.provider.isFree(call)) as
      ReadyTarget | undefined;
    if (!target || !budget.spend(clock.now())) return;
    second = attempt(target).then((ended) => {
      const won = !cancellation.reason && isAnswer(ended.result, true);
      events.emit('upstream.hedge', { upstream, operation, provider: target.provider.name, won });
      // The loser's time is recorded too. Otherwise only fast attempts would count, and the latency at which a
      // hedge starts would keep shrinking.
      if (won && isFirstRunning) usualTime.add(clock.now() - startedAt);
      if (won) winner.resolve(ended);
    }, winner.reject);
  };
  const { slowMs } = usualTime;
  const stopTimer = slowMs === undefined ? undefined : clock.after(slowMs, hedge);
  attempt(first).then(async (ended) => {
    isFirstRunning = false;
    stopTimer?.();
    if (!isAnswer(ended.result, false)) await second;
    winner.resolve(ended);
  }, winner.reject);
  try {
    return await winner.promise;
  } finally {
    stopTimer?.();
    stopListening();
    if (second) cancellation.cancel(lost);
  }
}

function isReady(target: FailoverTarget | undefined): target is ReadyTarget {
  return target !== undefined && !(target.request instanceof Promise);
}

/**
 * Whether this result ends the race. The hedge's undeclared refusal, such as a 404, must not beat the first attempt's
 * answer.
 */
function isAnswer(result: Attempted['result'], isSecond: boolean): boolean {
  return result.kind === 'done' || (result.kind === 'refused' && !(isSecond && result.reason === OTHER));
}
