import type { IncomingHttpHeaders } from 'node:http';
import { setImmediate } from 'node:timers/promises';
import { createSourceEventStream, type ExecutionResult, locatedError } from 'graphql';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import type { GatewayEvents } from '../../core/events/gateway-events.ts';
import { createScope, runInScope, type Scope } from '../../core/scope.ts';
import type { Release } from '../../resilience/limiter.ts';
import { createExchange, type Exchange } from '../exchange.ts';
import { type GatewayResponse, failureResponse } from '../http/gateway-response.ts';
import { DEADLINE_GRACE_MS } from '../http/graphql-endpoint.ts';
import type { GraphQLParameters } from '../http/read-parameters.ts';
import { noRoomForResponse } from '../refusal.ts';
import { EventRunner, StaleToken, type ActiveSubscription } from './event-runner.ts';
import type { ResultSink, StreamDependencies } from './stream-dependencies.ts';

type Ending = GatewayEvents['subscription.ended']['reason'];
type Read = () => GraphQLParameters | Promise<GraphQLParameters>;

const EVENTS_IN_A_ROW = 100;
const ENDED = new BreakwaterError('CLIENT_LEFT', 'The subscription has ended.');

/** One operation on either transport. It begins as a request does, and a subscription then sends events to its end. */
export class StreamedOperation {
  readonly #parts: StreamDependencies;
  readonly #sink: ResultSink;
  readonly #headers: IncomingHttpHeaders;
  readonly #held: Release[] = [];
  #exchange: Exchange | undefined;
  #source: { readonly events: AsyncIterator<unknown>; readonly subscribed: ActiveSubscription } | undefined;
  #runner: EventRunner | undefined;
  #answered = false;
  #ended = false;

  constructor(parts: StreamDependencies, sink: ResultSink, headers: IncomingHttpHeaders) {
    this.#parts = parts;
    this.#sink = sink;
    this.#headers = headers;
  }

  /** Resolves when the operation has been answered or has begun to stream, and never rejects. */
  async open(read: Read): Promise<void> {
    if (this.#ended) return;
    const { runtime, limits, responseBuffer } = this.#parts;
    const headers = this.#headers;
    const scope = createScope(runtime, { deadline: runtime.clock.now() + limits.deadlineMs, headers });
    const exchange = (this.#exchange = createExchange(scope, (plan, variables, context) =>
      this.#subscribe({ plan, variables, context, scope: sourceScope(scope, limits.deadlineMs) }),
    ));
    await runInScope(scope, () =>
      runtime.tracer.span('graphql request', { kind: 'server', parent: headers }, async () => {
        const stopTimer = runtime.clock.after(limits.deadlineMs + DEADLINE_GRACE_MS, () =>
          this.#reply(this.#failure(new Error(`The request had no answer after ${limits.deadlineMs} ms.`))),
        );
        const answer = await this.#admit(read, exchange).catch((error: unknown) => this.#failure(error));
        const room = responseBuffer.roomFor(answer.result.data, scope);
        this.#reply(room === true || (await room) ? answer : this.#failure(noRoomForResponse(false)));
        stopTimer();
      }),
    );
  }

  /** Lets go of everything, and says no more to the client. */
  end(reason: Ending, code?: string): void {
    if (this.#ended) return;
    this.#ended = true;
    const { runtime, running } = this.#parts;
    for (const release of this.#held) release();
    this.#exchange?.scope.cancellation.cancel(ENDED);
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

  async #admit(read: Read, exchange: Exchange): Promise<GatewayResponse> {
    const { verifier, subscriptionLimits, service } = this.#parts;
    const headers = this.#headers;
    const given = await read();
    // The libraries' clients must send some text, even with a persisted query's id.
    const parameters = given.query === '' ? { ...given, query: undefined } : given;
    const caller = await verifier.callerOf(headers.authorization);
    if (this.#ended) throw ENDED;
    this.#held.push(subscriptionLimits.takeFor(caller));
    this.#held.push(subscriptionLimits.takeFromTotal());
    // Apollo Server takes only queries by GET, and here a mutation is refused whatever the method.
    return service.run(parameters, caller, { method: 'POST', headers }, '', exchange);
  }

  async #subscribe(subscribed: ActiveSubscription): Promise<ExecutionResult> {
    const { plan, variables, context, scope } = subscribed;
    const made = await runInScope(scope, async () => {
      const events = await createSourceEventStream({
        schema: this.#parts.schema,
        document: plan.document,
        operationName: plan.operation.name?.value,
        variableValues: variables,
        contextValue: context,
      });
      return Symbol.asyncIterator in events ? events[Symbol.asyncIterator]() : events;
    });
    if (!('next' in made)) return made;
    this.#source = { events: made, subscribed };
    if (this.#ended) this.#closeSource();
    return { data: null };
  }

  #reply(answer: GatewayResponse): void {
    if (this.#answered) return;
    this.#answered = true;
    const { runtime, limits, running } = this.#parts;
    const { scope, plan } = this.#exchange!;
    if (this.#ended) return runtime.events.emit('request.abandoned', { requestId: scope.id });
    const { errors, data } = answer.result;
    runtime.events.emit('request.finished', {
      requestId: scope.id,
      operation: plan?.kind ?? 'none',
      field: plan?.label ?? 'none',
      status: answer.status,
      code: codeOf(answer),
      durationMs: runtime.clock.now() - (scope.deadline - limits.deadlineMs),
    });
    if (errors && !data) return this.#fail(answer);
    this.#sink.begin();
    if (!this.#source) {
      this.#sink.send(JSON.stringify(answer.result));
      return this.#complete();
    }
    running.add(this);
    const { events, subscribed } = this.#source;
    this.#runner = new EventRunner(this.#parts, subscribed, (json) =>
      this.#ended ? undefined : this.#sink.send(json),
    );
    void runInScope(subscribed.scope, () => this.#forward(events, this.#runner!));
  }

  /** Asks for an event only when the last one has left, which is how a watch comes to skip for a slow reader. */
  async #forward(events: AsyncIterator<unknown>, runner: EventRunner): Promise<void> {
    const sink = this.#sink;
    try {
      for (let sent = 0; !this.#ended;) {
        const sending = this.#send(await events.next(), runner);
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

  /** Apart from the loop, whose variables would keep each event in memory until the next. */
  #send(next: IteratorResult<unknown>, runner: EventRunner): Promise<void> | void {
    if (next.done || this.#ended) return this.#complete();
    // Other subscriptions may have filled the connection meanwhile.
    const full = this.#sink.congestion();
    if (full) return full.then(() => this.#send(next, runner));
    return runner.run(next.value);
  }

  #complete(): void {
    if (this.#ended) return;
    this.end('completed');
    this.#sink.complete();
  }

  #fail(answer: GatewayResponse): void {
    this.end('failed', codeOf(answer));
    answer.headers['x-request-id'] = this.#exchange!.scope.id;
    this.#sink.fail(answer);
  }

  #failure(error: unknown): GatewayResponse {
    return failureResponse(error, this.#parts.presenter.present(error));
  }

  #closeSource(): void {
    if (!this.#source) return;
    const { events, subscribed } = this.#source;
    runInScope(subscribed.scope, async () => events.return?.()).catch((error: unknown) =>
      this.#parts.runtime.events.emit('background.failed', { source: 'the end of a subscription', error }),
    );
  }
}

/** A source waits for as long as it likes, so each call that it makes has a whole deadline from then on. */
function sourceScope(scope: Scope, deadlineMs: number): Scope {
  return {
    ...scope,
    get deadline() {
      return scope.runtime.clock.now() + deadlineMs;
    },
  };
}

function codeOf({ result }: GatewayResponse): string | undefined {
  return result.errors?.[0]?.extensions?.code as string | undefined;
}
