import { isDeepStrictEqual } from 'node:util';
import type { ExecutionResult, FormattedExecutionResult } from 'graphql';
import { forbidden } from '../../core/breakwater-error.ts';
import { Cancellation } from '../../core/cancellation.ts';
import { ANSWERED, createScope, runInScope, type Scope } from '../../core/scope.ts';
import { noTracer } from '../../core/tracer.ts';
import { tenancyOf } from '../../durable/runs/tenancy.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { Slots } from '../../resilience/slots.ts';
import type { Caller } from '../auth/caller.ts';
import { createExchange, type RequestContext } from '../exchange.ts';
import type { OperationPlan } from '../execution/operation-plan.ts';
import { DEADLINE_GRACE_MS } from '../http/graphql-endpoint.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { checkAnswer } from '../limits/value-sizes.ts';
import { noRoomForResponse, Refusal } from '../refusal.ts';
import type { SubscriptionDependencies } from './stream-dependencies.ts';

export interface ActiveSubscription {
  readonly plan: OperationPlan;
  readonly variables: Variables;
  readonly context: RequestContext;
  /** The source's. */
  readonly scope: Scope;
}

/** The token is no longer valid, or now stands for another caller than the one who subscribed. */
export class StaleToken extends Error {}

type Soon<T> = T | Promise<T>;

/** For each operation whose events have had to wait for something. */
const slotsByPlan = new WeakMap<OperationPlan, Slots>();

/**
 * Answers each event of one subscription as a request of its own, with a new scope, deadline and context. No
 * execution is shared, as any resolver may look at its caller. An event that waits for nothing makes no promise.
 */
export class EventRunner {
  readonly #parts: SubscriptionDependencies;
  readonly #subscribed: ActiveSubscription;
  readonly #execute: (context: RequestContext, event: unknown) => Soon<ExecutionResult>;
  readonly #send: (json: string) => void;
  #caller: Caller | null;
  #waiting: Cancellation | undefined;

  constructor(parts: SubscriptionDependencies, subscribed: ActiveSubscription, send: (json: string) => void) {
    this.#send = send;
    this.#parts = parts;
    this.#subscribed = subscribed;
    this.#execute = parts.executor.runner.forEvents(subscribed.plan, subscribed.variables);
    this.#caller = subscribed.context.caller;
  }

  /** Throws only what ends the subscription. */
  run(event: unknown): Soon<void> {
    const { plan, scope } = this.#subscribed;
    const slots = slotsByPlan.get(plan);
    if (!slots) {
      const running = this.#run(event);
      if (running)
        slotsByPlan.set(
          plan,
          new Slots(this.#parts.runtime.clock, LIMIT_DEFAULTS.subscriptions.eventsAtOnce),
        );
      return running;
    }
    return then(slots.take({ callerId: scope.callerId, cancellation: scope.cancellation }), async (grant) => {
      if (typeof grant === 'string') return;
      try {
        await this.#run(event);
      } finally {
        grant();
      }
    });
  }

  cancel(reason: Error): void {
    this.#waiting?.cancel(reason);
  }

  #run(event: unknown): Soon<void> {
    const { runtime, limits } = this.#parts;
    const { plan, scope: source } = this.#subscribed;
    const { headers, callerId } = source;
    const deadline = runtime.clock.now() + limits.deadlineMs;
    const notices = source.notices.length > 0 ? source.notices.splice(0) : undefined;
    const answered = new Cancellation();
    const scope = createScope(runtime, { deadline, headers, callerId, notices, answered });
    const running = runInScope(scope, () =>
      runtime.tracer === noTracer
        ? this.#answer(event, scope)
        : runtime.tracer.span(`event ${plan.label}`, { kind: 'consumer', parent: headers }, async () =>
            this.#answer(event, scope),
          ),
    );
    if (running) return running.finally(() => answered.cancel(ANSWERED));
    answered.cancel(ANSWERED);
  }

  #answer(event: unknown, scope: Scope): Soon<void> {
    const { service, responseBuffer } = this.#parts;
    const context = then(this.#verifyAgain(), (caller) => service.contextFor(caller, createExchange(scope)));
    const result = then(context, (made) => {
      this.#checkTenant(made);
      return this.#execute(made, event);
    });
    return then(result instanceof Promise ? this.#inTime(result, scope) : result, (settled) =>
      then(responseBuffer.roomFor(settled.data, scope), (hasRoom) =>
        this.#send(this.#encode(hasRoom ? settled : failed(noRoomForResponse(false)), scope)),
      ),
    );
  }

  #verifyAgain(): Soon<Caller | null> {
    const header = this.#subscribed.scope.headers.authorization as string | undefined;
    const verified = this.#parts.verifier.callerOf(header);
    if (verified === this.#caller) return verified;
    return Promise.resolve(verified).then(
      (caller) => {
        if (!isDeepStrictEqual(caller, this.#caller)) throw new StaleToken();
        return (this.#caller = caller);
      },
      (error: unknown) => Promise.reject(error instanceof Refusal ? new StaleToken() : (error as Error)),
    );
  }

  /** The source still reads as the tenant that subscribed. */
  #checkTenant({ db }: RequestContext): void {
    const first = this.#subscribed.context.db;
    if (db !== first && tenancyOf(db).tenant !== tenancyOf(first).tenant)
      throw forbidden("The caller's tenant has changed since it subscribed.");
  }

  #inTime(result: Promise<ExecutionResult>, { cancellation }: Scope): Promise<ExecutionResult> {
    const { runtime, limits } = this.#parts;
    this.#waiting = cancellation;
    return new Promise((resolve, reject) => {
      const stopTimer = runtime.clock.after(limits.deadlineMs + DEADLINE_GRACE_MS, () => {
        const error = new Error(`The event had no answer after ${limits.deadlineMs} ms.`);
        resolve(failed(error));
        cancellation.cancel(error);
      });
      cancellation.onCancel((reason) => (stopTimer(), resolve(failed(reason))));
      void result.then(resolve, reject).then(() => {
        stopTimer();
        if (this.#waiting === cancellation) this.#waiting = undefined;
      });
    });
  }

  #encode(result: ExecutionResult, scope: Scope): string {
    const { runtime, presenter, limits } = this.#parts;
    const { plan } = this.#subscribed;
    const { data, errors } = plan.hasAliases ? this.#measured(result) : result;
    const { id: requestId, notices, deadline } = scope;
    const shown: FormattedExecutionResult = {
      errors: errors?.map((error) => presenter.present(error)),
      data,
      extensions: notices.length > 0 ? { notices } : undefined,
    };
    runtime.events.emit('subscription.event', {
      requestId,
      field: plan.label,
      code: shown.errors?.[0]?.extensions?.code as string | undefined,
      durationMs: runtime.clock.now() - (deadline - limits.deadlineMs),
    });
    return JSON.stringify(shown);
  }

  #measured(result: ExecutionResult): ExecutionResult {
    try {
      checkAnswer(result.data, this.#parts.limits);
      return result;
    } catch (error) {
      return failed(error);
    }
  }
}

function failed(error: unknown): ExecutionResult {
  return { errors: [error as never], data: null };
}

function then<T, U>(value: Soon<T>, next: (value: T) => Soon<U>): Soon<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}
