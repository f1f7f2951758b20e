import type { IncomingMessage, ServerResponse } from 'node:http';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import { Cancellation } from '../../core/cancellation.ts';
import type { Runtime } from '../../core/runtime.ts';
import { ANSWERED, createScope, runInScope } from '../../core/scope.ts';
import { createRequestState, type RequestState } from '../request-state.ts';
import type { ErrorPresenter } from '../execution/error-presenter.ts';
import { badRequest, noRoomForResponse, type Refusal } from '../refusal.ts';
import { type GatewayResponse, failureResponse, send } from './gateway-response.ts';
import type { GraphQLService } from './graphql-service.ts';
import { MediaTypes, PLAIN_JSON } from './media-type.ts';
import type { Endpoint } from './request-intake.ts';
import type { ResponseBuffer } from './response-buffer.ts';

/** The layers below stop at the deadline too, and know better what happened. They get this long to report it. */
export const DEADLINE_GRACE_MS = 250;

export interface EndpointDependencies {
  readonly runtime: Runtime;
  readonly service: GraphQLService;
  readonly presenter: ErrorPresenter;
  readonly responseBuffer: ResponseBuffer;
  readonly deadlineMs: number;
}

/**
 * Serves GraphQL requests in JSON. It gives each a scope and a deadline, notices a client that leaves, and
 * responds exactly once.
 */
export class GraphQLEndpoint implements Endpoint {
  readonly #dependencies: EndpointDependencies;
  readonly #mediaTypes = new MediaTypes();

  constructor(dependencies: EndpointDependencies) {
    this.#dependencies = dependencies;
  }

  /** Resolves when the work has ended, which for a mutation may be after the client has gone. */
  serve(request: IncomingMessage, response: ServerResponse, search: string): Promise<void> {
    const { runtime, deadlineMs } = this.#dependencies;
    const { headers } = request;
    const scope = createScope(runtime, {
      deadline: runtime.clock.now() + deadlineMs,
      headers,
      answered: new Cancellation(),
    });
    const state = createRequestState(scope);
    return runInScope(scope, () =>
      runtime.tracer.span('graphql request', { kind: 'server', parent: headers }, () =>
        this.#handle(request, response, search, state),
      ),
    );
  }

  refuse(response: ServerResponse, refusal: Refusal): void {
    const { message, extensions } = refusal;
    const { status, headers, result } = failureResponse(refusal, { message, extensions });
    send(response, status, { 'content-type': PLAIN_JSON, ...headers }, JSON.stringify(result));
  }

  async #handle(
    request: IncomingMessage,
    response: ServerResponse,
    search: string,
    state: RequestState,
  ): Promise<void> {
    const { runtime, service, responseBuffer, deadlineMs } = this.#dependencies;
    const { scope } = state;
    const mediaType = this.#mediaTypes.choose(request.headers.accept);
    let answered = false;
    const reply = (outcome: GatewayResponse): void => {
      if (answered) return;
      answered = true;
      scope.answered!.cancel(ANSWERED);
      try {
        this.#reply(response, mediaType || PLAIN_JSON, outcome, state);
      } catch (error) {
        // Responding can fail, for example over a plugin's header that HTTP can't carry.
        this.#reply(response, PLAIN_JSON, this.#failure(error), state);
      }
    };

    const stopTimer = runtime.clock.after(deadlineMs + DEADLINE_GRACE_MS, () => {
      const error = pastDeadline(state, deadlineMs);
      reply({
        status: 200,
        headers: {},
        result: { errors: [this.#dependencies.presenter.present(error)], data: null },
      });
      stopReading(state, error);
    });
    response.on('close', () => {
      if (answered) return;
      runtime.events.emit('request.abandoned', { requestId: scope.id });
      stopReading(state, new BreakwaterError('CLIENT_LEFT', 'The client left before its answer.'));
    });

    try {
      if (!mediaType)
        throw badRequest('"Accept" must allow application/json or application/graphql-response+json.', 406);
      const outcome = await service.respond(request, search, state);
      const room = responseBuffer.roomFor(outcome.result.data, scope);
      if (room !== true && !(await room)) throw noRoomForResponse(state.plan?.kind === 'mutation');
      reply(outcome);
    } catch (error) {
      reply(this.#failure(error));
    } finally {
      stopTimer();
    }
  }

  #failure(thrown: unknown): GatewayResponse {
    return failureResponse(thrown, this.#dependencies.presenter.present(thrown));
  }

  #reply(
    response: ServerResponse,
    mediaType: string,
    outcome: GatewayResponse,
    { scope, plan }: RequestState,
  ): void {
    const { runtime, responseBuffer, deadlineMs } = this.#dependencies;
    const { headers, result } = outcome;
    const code = result.errors?.[0]?.extensions?.code as string | undefined;
    // GraphQL over HTTP: a client that knows only application/json can't tell our 400 from a proxy's.
    const wellFormed = outcome.status === 400 && code !== 'BAD_REQUEST';
    const status = wellFormed && mediaType === PLAIN_JSON ? 200 : outcome.status;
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
function stopReading({ scope, plan }: RequestState, reason: Error): void {
  if (plan?.kind === 'query') scope.cancellation.cancel(reason);
}

function pastDeadline({ plan }: RequestState, deadlineMs: number): Error {
  if (plan?.kind !== 'mutation') return new Error(`The request had no answer after ${deadlineMs} ms.`);
  return new BreakwaterError(
    'OUTCOME_UNKNOWN',
    `The mutation had not ended after ${deadlineMs} ms, and may still take effect.`,
  );
}
