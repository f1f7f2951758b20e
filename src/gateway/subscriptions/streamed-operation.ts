import type { IncomingHttpHeaders } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { createSourceEventStream, type ExecutionResult, locatedError } from 'graphql';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { GatewayEvents } from '../../core/events/gateway-events.ts';
import { createScope, runInScope } from '../../core/scope.ts';
import type { Release } from '../../resilience/limiter.ts';
import { createRequestState, type RequestState } from '../request-state.ts';
import { type GatewayResponse, failureResponse } from '../http/gateway-response.ts';
import { DEADLINE_GRACE_MS } from '../http/graphql-endpoint.ts';
import type { GraphQLParameters } from '../http/read-parameters.ts';
import { noRoomForResponse } from '../refusal.ts';
import { EventRunner, StaleToken, type ActiveSubscription } from './event-runner.ts';
import type { ResultSink, StreamDependencies } from './stream-dependencies.ts';

type EndReason = GatewayEvents['subscription.ended']['reason'];
type ReadParameters = () => GraphQLParameters | Promise<GraphQLParameters>;

const EVENTS_IN_A_ROW = 100;
const SETTLED = Promise.resolve();
const ENDED = new BreakwaterError('CLIENT_LEFT', 'The subscription has ended.');

/** One operation on either transport. It begins as a request does, and a subscription then sends events to its end. */
export class StreamedOperation {
  readonly #dependencies: StreamDependencies;
  readonly #sink: ResultSink;
  readonly #headers: IncomingHttpHeaders;
  readonly #releases: Release[] = [];
  #state: RequestState | undefined;
  #source: { readonly events: AsyncIterator<unknown>; readonly subscribed: ActiveSubscription } | undefined;
  #runner: EventRunner | undefined;
  #answered = false;
  #ended = false;

  constructor(dependencies: StreamDependencies, sink: ResultSink, headers: IncomingHttpHeaders) {
    this.#dependencies = dependencies;
    this.#sink = sink;
    this.#headers = headers;
  }

  /** Resolves when the operation has been answered or has begun to stream, and never rejects. */
  async open(read: ReadParameters): Promise<void> {
    if (this.#ended) return;
    const { runtime, limits, responseBuffer } = this.#dependencies;
    const headers = this.#headers;
    const scope = createScope(runtime, { deadline: runtime.clock.now() + limits.deadlineMs, headers });
    const state = (this.#state = createRequestState(scope, (plan, variables, context) =>
      this.#subscribe({ plan, variables, context, scope: this.#dependencies.sourceScope(scope) }),
    ));
    await runInScope(scope, () =>
      runtime.tracer.span('graphql request', { kind: 'server', parent: headers }, async () => {
        const stopTimer = runtime.clock.after(limits.deadlineMs + DEADLINE_GRACE_MS, () =>
          this.#reply(this.#failure(new Error(`The request had no answer after ${limits.deadlineMs} ms.`))),
        );
        const response = await this.#admit(read, state).catch((error: unknown) => this.#failure(error));
        const room = responseBuffer.roomFor(response.result.data, scope);
        this.#reply(room === true || (await room) ? response : this.#failure(noRoomForResponse(false)));
        stopTimer();
      }),
    );
  }

  /** Releases everything, and sends nothing more to the client. */
  end(reason: EndReason, code?: string): void {
    if (this.#ended) return;
    this.#ended = true;
    const { runtime, running } = this.#dependencies;
    for (const release of this.#releases) release();
    this.#state?.scope.cancellation.cancel(ENDED);
    this.#runner?.cancel(ENDED);
    this.#closeSource();
    if (!running.delete(this)) return;
    const { scope, plan } = this.#source!.subscribed;
    const { transport } = this.#sink;
    runtime.events.emit('subscription.ended', {
      requestId: scope.id,
      field: plan.label,
      transport,
      reason,
      code,
    });
  }

  async #admit(read: ReadParameters, state: RequestState): Promise<GatewayResponse> {
    const { verifier, subscriptionLimits, service } = this.#dependencies;
    const headers = this.#headers;
    const given = await read();
    // The libraries' clients must send some text, even with a persisted query's id.
    const parameters = given.query === '' ? { ...given, query: undefined } : given;
    const caller = await verifier.callerOf(headers.authorization);
    if (this.#ended) throw ENDED;
    this.#releases.push(subscriptionLimits.takeFor(caller));
    this.#releases.push(subscriptionLimits.takeFromTotal());
    // Apollo Server takes only queries by GET, and here a mutation is refused whatever the method.
    return service.run(parameters, caller, { method: 'POST', headers }, '', state);
  }

  async #subscribe(subscribed: ActiveSubscription): Promise<ExecutionResult> {
    const { plan, variables, context, scope } = subscribed;
    const source = await runInScope(scope, async () => {
      const events = await createSourceEventStream({
        schema: this.#dependencies.schema,
        document: plan.document,
        operationName: plan.operation.name?.value,
        variableValues: variables,
        contextValue: context,
      });
      return Symbol.asyncIterator in events ? events[Symbol.asyncIterator]() : events;
    });
    if (!('next' in source)) return source;
    this.#source = { events: source, subscribed };
    if (this.#ended) this.#closeSource();
    return { data: null };
  }

  #reply(response: GatewayResponse): void {
    if (this.#answered) return;
    this.#answered = true;
    const { runtime, limits, running, encoder } = this.#dependencies;
    const { scope, plan } = this.#state!;
    if (this.#ended) return runtime.events.emit('request.abandoned', { requestId: scope.id });
    const { errors, data } = response.result;
    runtime.events.emit('request.finished', {
      requestId: scope.id,
      operation: plan?.kind ?? 'none',
      field: plan?.label ?? 'none',
      status: response.status,
      code: codeOf(response),
      durationMs: runtime.clock.now() - (scope.deadline - limits.deadlineMs),
    });
    if (errors && !data) return this.#fail(response);
    this.#sink.begin();
    if (!this.#source) {
      this.#sink.send(encoder.encode(response.result));
      return this.#complete();
    }
    running.add(this);
    const { events, subscribed } = this.#source;
    this.#runner = new EventRunner(this.#dependencies, subscribed, (json) =>
      this.#ended ? undefined : this.#sink.send(json),
    );
    void runInScope(subscribed.scope, () => this.#forward(events, this.#runner!));
  }

  /**
   * Asks for the next event only when the last has been sent. That is what makes a watch skip states for a slow
   * reader.
   */
  async #forward(events: AsyncIterator<unknown>, runner: EventRunner): Promise<void> {
    const sink = this.#sink;
    const { sharedExecutions } = this.#dependencies;
    try {
      for (let sent = 0; !this.#ended;) {
        let next: IteratorResult<unknown> | undefined = await events.next();
        const startedOnArrival = sharedExecutions.started;
        // The other subscribers' copies of this event arrive in this pause, and can then share one execution.
        await SETTLED;
        const sending = this.#send(next, startedOnArrival, runner);
        // The variable would otherwise keep each event in memory until the next.
        next = undefined;
        if (sending) await sending;
        for (let full = sink.congestion(); full; full = sink.congestion()) await full;
        // A source that is always ready, for a reader that keeps up, would never let the event loop turn.
        if (++sent % EVENTS_IN_A_ROW === 0) await setImmediate();
      }
    } catch (error) {
      if (this.#ended) return;
      if (error instanceof StaleToken) return sink.interrupt('expired');
      const [key = ''] = this.#source!.subscribed.plan.rootFields.keys();
      this.#fail(this.#failure(locatedError(error, undefined, [key])));
    }
  }

  #send(next: IteratorResult<unknown>, startedOnArrival: number, runner: EventRunner): Promise<void> | void {
    if (next.done || this.#ended) return this.#complete();
    // Other subscriptions may have filled the connection meanwhile.
    const full = this.#sink.congestion();
    if (full) return full.then(() => this.#send(next, startedOnArrival, runner));
    return runner.run({ value: next.value, startedOnArrival });
  }

  #complete(): void {
    if (this.#ended) return;
    this.end('completed');
    this.#sink.complete();
  }

  #fail(response: GatewayResponse): void {
    this.end('failed', codeOf(response));
    response.headers['x-request-id'] = this.#state!.scope.id;
    this.#sink.fail(response);
  }

  #failure(error: unknown): GatewayResponse {
    return failureResponse(error, this.#dependencies.presenter.present(error));
  }

  #closeSource(): void {
    if (!this.#source) return;
    const { events, subscribed } = this.#source;
    runInScope(subscribed.scope, async () => events.return?.()).catch((error: unknown) =>
      this.#dependencies.runtime.events.emit('background.failed', {
        source: 'the end of a subscription',
        error,
      }),
    );
  }
}

function codeOf({ result }: GatewayResponse): string | undefined {
  return result.errors?.[0]?.extensions?.code as string | undefined;
}
