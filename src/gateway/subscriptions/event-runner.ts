import { isDeepStrictEqual } from 'node:util';
import type { ExecutionResult } from 'graphql';
import { forbidden } from '../../core/breakwater-error.ts';
import { Cancellation } from '../../core/cancellation.ts';
import { foreignStoresId } from '../../core/own-storage.ts';
import { ANSWERED, createScope, runInScope, type Scope } from '../../core/scope.ts';
import { noTracer } from '../../core/tracer.ts';
import { objectId } from '../../core/values/object-id.ts';
import { copyData, fingerprint } from '../../core/values/plain-data.ts';
import { originOf } from '../../database/watches/watched-value.ts';
import { tenancyOf } from '../../durable/runs/tenancy.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { Slots } from '../../resilience/slots.ts';
import type { Caller } from '../auth/caller.ts';
import { createRequestState, REQUEST_STATE, type RequestContext } from '../request-state.ts';
import type { OperationPlan } from '../execution/operation-plan.ts';
import type { Variables } from '../limits/operation-cost.ts';
import { Refusal } from '../refusal.ts';
import { EventSender } from './event-sender.ts';
import { andThen, type MaybePromise } from './maybe-promise.ts';
import type { SharedExecution, SharedResult } from './sharing/shared-executions.ts';
import { hasOwnDb, trackedContext, trackedScope } from './sharing/tracked-subscriber.ts';
import type { StreamDependencies } from './stream-dependencies.ts';

export interface ActiveSubscription {
  readonly plan: OperationPlan;
  readonly variables: Variables;
  readonly context: RequestContext;
  /** The scope in which the event source runs. */
  readonly scope: Scope;
}

export interface ArrivedEvent {
  readonly value: unknown;
  /** How many shared executions had started when the source gave the event. */
  readonly startedOnArrival: number;
}

/** The token is no longer valid, or now stands for another caller than the one who subscribed. */
export class StaleToken extends Error {}

/**
 * Limits the events that run at once. An operation gets slots only once one of its events has had to wait for
 * something.
 */
const slotsByPlan = new WeakMap<OperationPlan, Slots>();

/**
 * Runs each event of one subscription as a request of its own, with a new scope, deadline and context. Only the
 * execution may be shared with other subscribers. An event that waits for nothing makes no promise.
 */
export class EventRunner {
  readonly #dependencies: StreamDependencies;
  readonly #subscription: ActiveSubscription;
  readonly #execute: (context: RequestContext, event: unknown) => MaybePromise<ExecutionResult>;
  readonly #sender: EventSender;
  /** Equal for subscriptions with the same document, variables and scopes. */
  readonly #request: string | undefined;
  /** The variables as `#request` has them. A resolver may change the subscription's own. */
  readonly #variables: Variables;
  /** The audience of every event, if nothing can change it and no event has a span. */
  readonly #fixedAudience: string | undefined;
  readonly #authorization: string | undefined;
  #caller: Caller | null;
  #events = 0;

  constructor(
    dependencies: StreamDependencies,
    subscription: ActiveSubscription,
    send: (json: Buffer) => void,
  ) {
    this.#sender = new EventSender(dependencies, subscription.plan, send);
    this.#dependencies = dependencies;
    this.#subscription = subscription;
    this.#execute = dependencies.executor.runner.forEvents(subscription.plan, subscription.variables);
    this.#caller = subscription.context.caller;
    this.#request = fingerprint([objectId(subscription.plan), subscription.variables, this.#caller?.scopes]);
    this.#variables = copyData(subscription.variables);
    const isFixed = !dependencies.service.hasContextHook && dependencies.runtime.tracer === noTracer;
    this.#fixedAudience = isFixed ? this.#audienceOf(subscription.context) : undefined;
    this.#authorization = subscription.scope.headers.authorization as string | undefined;
  }

  /** An error in the event's fields is sent as its result. This throws only errors that end the subscription. */
  run(event: ArrivedEvent): MaybePromise<void> {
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
    return andThen(
      slots.take({ callerId: scope.callerId, cancellation: scope.cancellation }),
      async (grant) => {
        if (typeof grant === 'string') return;
        try {
          await this.#run(event);
        } finally {
          grant();
        }
      },
    );
  }

  cancel(reason: Error): void {
    this.#sender.cancel(reason);
  }

  #run(event: ArrivedEvent): MaybePromise<void> {
    const { runtime, limits } = this.#dependencies;
    const { scope: source } = this.#subscription;
    const { headers, callerId, actor } = source;
    const deadline = runtime.clock.now() + limits.deadlineMs;
    const notices = source.notices.length > 0 ? source.notices.splice(0) : undefined;
    const answered = new Cancellation();
    const id = `${source.id}.${(this.#events += 1)}`;
    const scope = createScope(runtime, { id, deadline, headers, callerId, actor, notices, answered });
    const shared = this.#finishedFor(event, scope);
    return shared ? this.#sender.sendShared(shared, scope) : this.#enter(event, scope);
  }

  /**
   * Gives another subscriber's result if the event can take it at once. Without a `context` hook or a tracer, nothing
   * then runs that needs the event's scope entered or its context made, which would be most of its cost.
   */
  #finishedFor(event: ArrivedEvent, scope: Scope): SharedResult | undefined {
    const audience = this.#fixedAudience;
    const origin = originOf(event.value);
    if (!origin || audience === undefined || scope.notices.length > 0) return undefined;
    const { sharedExecutions, verifier } = this.#dependencies;
    const found = sharedExecutions.find(origin, audience, event.startedOnArrival);
    if (!found?.result || verifier.knownCallerOf(this.#authorization) !== this.#caller) return undefined;
    return found.isUnchanged(event.value) ? found.result : undefined;
  }

  #enter(event: ArrivedEvent, scope: Scope): MaybePromise<void> {
    const { runtime } = this.#dependencies;
    const { plan } = this.#subscription;
    const { headers } = scope;
    const answered = scope.answered!;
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

  #respond(event: ArrivedEvent, scope: Scope): MaybePromise<void> {
    const context = andThen(this.#verifyAgain(), (caller) =>
      this.#dependencies.service.contextFor(caller, createRequestState(scope)),
    );
    return andThen(context, (eventContext) => {
      this.#checkTenant(eventContext);
      return this.#answer(event, eventContext, scope);
    });
  }

  /** Takes the result of another subscriber's execution, or offers its own, or executes for itself alone. */
  #answer(
    { value, startedOnArrival }: ArrivedEvent,
    context: RequestContext,
    scope: Scope,
  ): MaybePromise<void> {
    const { sharedExecutions, runtime, limits } = this.#dependencies;
    const alone = (own = scope): MaybePromise<void> =>
      this.#sender.sendResult(this.#execute(context, value), own);
    const origin = originOf(value);
    // A `context` hook may have replaced the caller, whose scopes then aren't those of the audience.
    const isUsual = context.caller === this.#caller && scope.notices.length === 0;
    const audience = origin && isUsual ? this.#audienceOf(context) : undefined;
    if (!origin || audience === undefined) return alone();

    const found = sharedExecutions.find(origin, audience, startedOnArrival);
    if (!found) {
      const started = sharedExecutions.start(origin, audience, value);
      return started ? this.#executeForAll(started, origin.remake(), context, scope) : alone();
    }
    if (found.isPersonal || !found.isUnchanged(value)) return alone();
    return andThen(found.outcome, (shared) => {
      if (this.#subscription.scope.cancellation.reason) return;
      if (shared) return this.#sender.sendShared(shared, scope);
      // The wait for another's execution must not use up the time for this one.
      const renewed = { ...scope, deadline: runtime.clock.now() + limits.deadlineMs };
      return runInScope(renewed, () => alone(renewed));
    });
  }

  /**
   * Equal for the subscribers that may share an execution. Nothing shows whether a resolver reads the application's own
   * async context, so that must be the same too.
   */
  #audienceOf(context: RequestContext): string | undefined {
    const stores = foreignStoresId();
    if (this.#request === undefined || stores === undefined) return undefined;
    // An execution may read through our `db` unnoticed, so its result is not for a subscriber who has another.
    return `${this.#request}${stores}\0${hasOwnDb(context)}${context[REQUEST_STATE].scope.db?.lens.id ?? ''}`;
  }

  /** `value` and the variables are copies that no other code has held, so nothing in them leads to the subscriber. */
  #executeForAll(
    execution: SharedExecution,
    value: unknown,
    context: RequestContext,
    scope: Scope,
  ): MaybePromise<void> {
    const withdraw = (): void => execution.settle(null);
    let sending: MaybePromise<void> = undefined;
    try {
      const execute = this.#dependencies.executor.runner.forEvents(
        this.#subscription.plan,
        copyData(this.#variables),
      );
      const result = runInScope(trackedScope(scope, withdraw), () =>
        execute(trackedContext(context, withdraw), value),
      );
      sending = this.#sender.sendResult(result, scope, execution);
      return sending?.finally(withdraw);
    } finally {
      if (!sending) withdraw();
    }
  }

  #verifyAgain(): MaybePromise<Caller | null> {
    const verified = this.#dependencies.verifier.callerOf(this.#authorization);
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
}
