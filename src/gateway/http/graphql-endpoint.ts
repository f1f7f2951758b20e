import type { IncomingMessage, ServerResponse } from 'node:http';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import { Cancellation } from '../../core/cancellation.ts';
import type { Runtime } from '../../core/runtime.ts';
import { ANSWERED, createScope, runInScope } from '../../core/scope.ts';
import { createExchange, type Exchange } from '../exchange.ts';
import type { ErrorPresenter } from '../execution/error-presenter.ts';
import { badRequest, noRoomForResponse, overloaded } from '../refusal.ts';
import { type GatewayResponse, failureResponse, retryAfter, send } from './gateway-response.ts';
import type { GraphQLService } from './graphql-service.ts';
import { MediaTypes, PLAIN_JSON } from './media-type.ts';
import type { ResponseBuffer } from './response-buffer.ts';

/** The layers below stop at the deadline too, and know better what happened. They get a moment to say so. */
export const DEADLINE_GRACE_MS = 250;

export interface EndpointDependencies {
  readonly runtime: Runtime;
  readonly service: GraphQLService;
  readonly presenter: ErrorPresenter;
  readonly responseBuffer: ResponseBuffer;
  readonly deadlineMs: number;
}

/** The life of one request to /graphql: its scope, its deadline, a client that leaves, and exactly one answer. */
export class GraphQLEndpoint {
  readonly #parts: EndpointDependencies;
  readonly #mediaTypes = new MediaTypes();
  readonly #overloaded = overloaded();

  constructor(parts: EndpointDependencies) {
    this.#parts = parts;
  }

  /** Resolves when the work has ended, which for a mutation may be after the client has gone. */
  serve(request: IncomingMessage, response: ServerResponse, search: string): Promise<void> {
    const { runtime, deadlineMs } = this.#parts;
    const { headers } = request;
    const scope = createScope(runtime, {
      deadline: runtime.clock.now() + deadlineMs,
      headers,
      answered: new Cancellation(),
    });
    const exchange = createExchange(scope);
    return runInScope(scope, () =>
      runtime.tracer.span('graphql request', { kind: 'server', parent: headers }, () =>
        this.#exchange(request, response, search, exchange),
      ),
    );
  }

  shed(response: ServerResponse): void {
    const { message, extensions } = this.#overloaded;
    const error = { message, extensions };
    send(
      response,
      503,
      { 'content-type': PLAIN_JSON, ...retryAfter(error) },
      JSON.stringify({ errors: [error] }),
    );
  }

  async #exchange(
    request: IncomingMessage,
    response: ServerResponse,
    search: string,
    exchange: Exchange,
  ): Promise<void> {
    const { runtime, service, responseBuffer, deadlineMs } = this.#parts;
    const { scope } = exchange;
    const mediaType = this.#mediaTypes.choose(request.headers.accept);
    let answered = false;
    const reply = (answer: GatewayResponse): void => {
      if (answered) return;
      answered = true;
      scope.answered!.cancel(ANSWERED);
      try {
        this.#reply(response, mediaType || PLAIN_JSON, answer, exchange);
      } catch (error) {
        // Such as a plugin's header that HTTP can't carry.
        this.#reply(response, PLAIN_JSON, this.#failure(error), exchange);
      }
    };

    const stopTimer = runtime.clock.after(deadlineMs + DEADLINE_GRACE_MS, () => {
      const error = pastDeadline(exchange, deadlineMs);
      reply({
        status: 200,
        headers: {},
        result: { errors: [this.#parts.presenter.present(error)], data: null },
      });
      stopReading(exchange, error);
    });
    response.on('close', () => {
      if (answered) return;
      runtime.events.emit('request.abandoned', { requestId: scope.id });
      stopReading(exchange, new BreakwaterError('CLIENT_LEFT', 'The client left before its answer.'));
    });

    try {
      if (!mediaType)
        throw badRequest('"Accept" must allow application/json or application/graphql-response+json.', 406);
      const answer = await service.answer(request, search, exchange);
      const room = responseBuffer.roomFor(answer.result.data, scope);
      if (room !== true && !(await room)) throw noRoomForResponse(exchange.plan?.kind === 'mutation');
      reply(answer);
    } catch (error) {
      reply(this.#failure(error));
    } finally {
      stopTimer();
    }
  }

  #failure(thrown: unknown): GatewayResponse {
    return failureResponse(thrown, this.#parts.presenter.present(thrown));
  }

  #reply(
    response: ServerResponse,
    mediaType: string,
    answer: GatewayResponse,
    { scope, plan }: Exchange,
  ): void {
    const { runtime, responseBuffer, deadlineMs } = this.#parts;
    const { headers, result } = answer;
    const code = result.errors?.[0]?.extensions?.code as string | undefined;
    // GraphQL over HTTP: a client that knows only application/json can't tell our 400 from a proxy's.
    const wellFormed = answer.status === 400 && code !== 'BAD_REQUEST';
    const status = wellFormed && mediaType === PLAIN_JSON ? 200 : answer.status;
    headers['content-type'] = mediaType;
    headers['x-request-id'] = scope.id;
    if (response.req.method === 'GET') headers['cache-control'] ??= 'no-store';
    send(response, status, headers, JSON.stringify(result), responseBuffer);

    runtime.events.emit('request.finished', {
      requestId: scope.id,
      operation: plan?.kind ?? 'none',
      field: plan?.label ?? 'none',
      status,
      code,
      durationMs: runtime.clock.now() - (scope.deadline - deadlineMs),
    });
  }
}

/** A mutation runs to its end even with nobody waiting: stopping its reads would leave it half done. */
function stopReading({ scope, plan }: Exchange, reason: Error): void {
  if (plan?.kind === 'query') scope.cancellation.cancel(reason);
}

function pastDeadline({ plan }: Exchange, deadlineMs: number): Error {
  if (plan?.kind !== 'mutation') return new Error(`The request had no answer after ${deadlineMs} ms.`);
  return new BreakwaterError(
    'OUTCOME_UNKNOWN',
    `The mutation had not ended after ${deadlineMs} ms, and may still take effect.`,
  );
}
