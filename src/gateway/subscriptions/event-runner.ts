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
import { createRequestState, type RequestContext } from '../request-state.ts';
import type { OperationPlan } from '../execution/operation-plan.ts';
import { DEADLINE_GRACE_MS } from '../http/graphql-endpoint.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { checkAnswer } from '../limits/value-sizes.ts';
import { noRoomForResponse, Refusal } from '../refusal.ts';
import type { StreamDependencies } from './stream-dependencies.ts';

export interface ActiveSubscription {
  readonly plan: OperationPlan;
  readonly variables: Variables;
  readonly context: RequestContext;
  /** The scope in which the event source runs. */
  readonly scope: Scope;
}

/** The token is no longer valid, or now stands for another caller than the one who subscribed. */
export class StaleToken extends Error {}

type MaybePromise<T> = T | Promise<T>;

/**
 * Limits the events that run at once. An operation gets slots only once one of its events has had to wait for
 * something.
 */
const slotsByPlan = new WeakMap<OperationPlan, Slots>();

/**
 * Runs each event of one subscription as a request of its own, with a new scope, deadline and context. Subscribers
 * share no execution, because nothing shows whether a resolver has read a clock, a counter or its async context. An
 * event that waits for nothing makes no promise.
 */
export class EventRunner {
  readonly #dependencies: StreamDependencies;
  readonly #subscription: ActiveSubscription;
  readonly #execute: (context: RequestContext, event: unknown) => MaybePromise<ExecutionResult>;
  readonly #send: (json: Buffer) => void;
  #caller: Caller | null;
  #events = 0;
  #runningEvent: Cancellation | undefined;

  constructor(
    dependencies: StreamDependencies,
    subscription: ActiveSubscription,
    send: (json: Buffer) => void,
  ) {
    this.#send = send;
    this.#dependencies = dependencies;
    this.#subscription = subscription;
    this.#execute = dependencies.executor.runner.forEvents(subscription.plan, subscription.variables);
    this.#caller = subscription.context.caller;
  }

  /** An error in the event's fields is sent as its result. This throws only errors that end the subscription. */
  run(event: unknown): MaybePromise<void> {
    const { plan, scope } = this.#subscription;
    const slots = slotsByPlan.get(plan);
    if (!slots) {
      const running = this.#run(event);
      if (running)
        slotsByPlan.set(
          plan,
          new Slots(this.#dependencies.runtime.clock, LIMIT_DEFAULTS.subscriptions.eventsAtOnce),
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
    this.#runningEvent?.cancel(reason);
  }

  #run(event: unknown): MaybePromise<void> {
    const { runtime, limits } = this.#dependencies;
    const { plan, scope: source } = this.#subscription;
    const { headers, callerId, actor } = source;
    const deadline = runtime.clock.now() + limits.deadlineMs;
    const notices = source.notices.length > 0 ? source.notices.splice(0) : undefined;
    const answered = new Cancellation();
    const id = `${source.id}.${(this.#events += 1)}`;
    const scope = createScope(runtime, { id, deadline, headers, callerId, actor, notices, answered });
    const running = runInScope(scope, () =>
      runtime.tracer === noTracer
        ? this.#respond(event, scope)
        : runtime.tracer.span(`event ${plan.label}`, { kind: 'consumer', parent: headers }, async () =>
            this.#respond(event, scope),
          ),
    );
    if (running) return running.finally(() => answered.cancel(ANSWERED));
    answered.cancel(ANSWERED);
  }

  #respond(event: unknown, scope: Scope): MaybePromise<void> {
    const { service, responseBuffer } = this.#dependencies;
    const context = then(this.#verifyAgain(), (caller) =>
      service.contextFor(caller, createRequestState(scope)),
    );
    const result = then(context, (eventContext) => {
      this.#checkTenant(eventContext);
      return this.#execute(eventContext, event);
    });
    return then(result instanceof Promise ? this.#withinDeadline(result, scope) : result, (settled) =>
      then(responseBuffer.roomFor(settled.data, scope), (hasRoom) =>
        this.#send(this.#encode(hasRoom ? settled : failed(noRoomForResponse(false)), scope)),
      ),
    );
  }

  #verifyAgain(): MaybePromise<Caller | null> {
    const header = this.#subscription.scope.headers.authorization as string | undefined;
    const verified = this.#dependencies.verifier.callerOf(header);
    if (verified === this.#caller) return verified;
    return Promise.resolve(verified).then(
      (caller) => {
        if (!isDeepStrictEqual(caller, this.#caller)) throw new StaleToken();
        return (this.#caller = caller);
      },
      (error: unknown) => Promise.reject(error instanceof Refusal ? new StaleToken() : (error as Error)),
    );
  }

  /**
   * The source keeps reading as the tenant that subscribed, so its events must not go to a caller who has since
   * changed tenant.
   */
  #checkTenant({ db }: RequestContext): void {
    const first = this.#subscription.context.db;
    if (db !== first && tenancyOf(db).tenant !== tenancyOf(first).tenant)
      throw forbidden("The caller's tenant has changed since it subscribed.");
  }

  #withinDeadline(result: Promise<ExecutionResult>, { cancellation }: Scope): Promise<ExecutionResult> {
    const { runtime, limits } = this.#dependencies;
    this.#runningEvent = cancellation;
    return new Promise((resolve, reject) => {
      const stopTimer = runtime.clock.after(limits.deadlineMs + DEADLINE_GRACE_MS, () => {
        const error = new Error(`The event had no answer after ${limits.deadlineMs} ms.`);
        resolve(failed(error));
        cancellation.cancel(error);
      });
      cancellation.onCancel((reason) => {
        stopTimer();
        resolve(failed(reason));
      });
      void result.then(resolve, reject).then(() => {
        stopTimer();
        if (this.#runningEvent === cancellation) this.#runningEvent = undefined;
      });
    });
  }

  #encode(result: ExecutionResult, scope: Scope): Buffer {
    const { runtime, presenter, limits, encoder } = this.#dependencies;
    const { plan } = this.#subscription;
    const { data, errors } = plan.hasAliases ? this.#withinSizeLimit(result) : result;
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
    return encoder.encode(shown);
  }

  #withinSizeLimit(result: ExecutionResult): ExecutionResult {
    try {
      checkAnswer(result.data, this.#dependencies.limits);
      return result;
    } catch (error) {
      return failed(error);
    }
  }
}

function failed(error: unknown): ExecutionResult {
  return { errors: [error as never], data: null };
}

function then<T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}
