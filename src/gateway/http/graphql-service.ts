import type { IncomingMessage } from 'node:http';
import type { GraphQLResponse } from '@apollo/server';
import { type FormattedExecutionResult, getOperationAST, type OperationTypeNode } from 'graphql';
import type { Db } from '../../database/db.ts';
import type { Caller } from '../auth/caller.ts';
import type { TokenVerifier } from '../auth/token-verifier.ts';
import type { Context } from '../context.ts';
import { EXCHANGE, type Exchange, type RequestContext } from '../exchange.ts';
import type { AllowList } from '../execution/allow-list.ts';
import type { ApolloPipeline, RequestHead } from '../execution/apollo-pipeline.ts';
import type { GatewayOptions } from '../gateway-options.ts';
import type { Limits } from '../limits/limits.ts';
import { QueryGate } from '../limits/query-gate.ts';
import { checkVariables } from '../limits/value-sizes.ts';
import { isFromRouter } from '../routers.ts';
import { encodableMembers } from '../values/encodable.ts';
import { type GatewayResponse, retryAfter } from './gateway-response.ts';
import { BodyReader } from './body-reader.ts';
import { type GraphQLParameters, readParameters } from './read-parameters.ts';

export interface ServiceDependencies {
  readonly pipeline: ApolloPipeline;
  readonly verifier: TokenVerifier;
  readonly allowList: AllowList | undefined;
  readonly limits: Limits;
  readonly options: GatewayOptions;
  readonly db: Db;
}

/** From an HTTP request to its answer: the guards in order of their cost, then Apollo Server. */
export class GraphQLService {
  readonly #parts: ServiceDependencies;
  readonly #bodies: BodyReader;
  readonly #gate: QueryGate;

  constructor(parts: ServiceDependencies) {
    this.#parts = parts;
    this.#bodies = new BodyReader(parts.limits.bodyBytes);
    this.#gate = new QueryGate(parts.limits);
  }

  async answer(request: IncomingMessage, search: string, exchange: Exchange): Promise<GatewayResponse> {
    const { verifier } = this.#parts;
    const read = readParameters(request, search, this.#bodies);
    const given = read instanceof Promise ? await read : read;
    const verified = verifier.callerOf(request.headers.authorization);
    const caller = verified instanceof Promise ? await verified : verified;
    return await this.run(given, caller, request, search, exchange);
  }

  /**
   * Runs nothing, and leaves the body to be read again. Undefined for a request that is wrong in any way: the endpoint
   * that serves it finds the same fault, and reports it.
   */
  async peekOperationType(request: IncomingMessage, search: string): Promise<OperationTypeNode | undefined> {
    const { pipeline, allowList } = this.#parts;
    try {
      const read = await readParameters(request, search, { read: () => this.#bodies.peek(request) }, true);
      const given = { ...read, query: read.query || undefined };
      const parameters = allowList ? allowList.admit(given) : given;
      if (parameters.query) this.#gate.check(parameters.query);
      const document = pipeline.documentOf(parameters);
      return document && getOperationAST(document, parameters.operationName)?.operation;
    } catch {
      return undefined;
    }
  }

  /** For any transport, once it has read the operation and verified the caller. */
  async run(
    given: GraphQLParameters,
    caller: Caller | null,
    head: RequestHead,
    search: string,
    exchange: Exchange,
  ): Promise<GatewayResponse> {
    const { pipeline, allowList, limits } = this.#parts;
    if (caller) exchange.scope.callerId = caller.id;
    const parameters = allowList ? allowList.admit(given) : given;
    if (parameters.query) this.#gate.check(parameters.query);
    if (parameters.variables) checkVariables(parameters.variables, limits);

    const made = this.contextFor(caller, exchange);
    const context = made instanceof Promise ? await made : made;
    return toGatewayResponse(await pipeline.run(parameters, head, search, context), exchange);
  }

  contextFor(caller: Caller | null, exchange: Exchange): RequestContext | Promise<RequestContext> {
    const { options, db } = this.#parts;
    const context = { db, caller, [EXCHANGE]: exchange } as RequestContext;
    const more = options.context?.(context);
    if (!more) return context;
    const add = (parts: Partial<Context>): RequestContext => Object.assign(context, parts);
    return 'then' in more ? Promise.resolve(more).then(add) : add(more);
  }
}

function toGatewayResponse(
  { http, body }: GraphQLResponse,
  { scope, plan, replayed }: Exchange,
): GatewayResponse {
  const { singleResult } = body as { singleResult: FormattedExecutionResult };
  const { errors, data } = singleResult;
  const extensions =
    singleResult.extensions &&
    encodableMembers(singleResult.extensions, (error) =>
      scope.runtime.events.emit('request.failed', { requestId: scope.id, error, path: undefined }),
    );
  const { notices } = scope;
  const answer: GatewayResponse = {
    status: http.status ?? 200,
    headers: http.headers.size > 0 ? Object.fromEntries(http.headers) : {},
    result: { errors, data, extensions: notices.length > 0 ? { ...extensions, notices } : extensions },
  };
  if (replayed) answer.headers['idempotent-replayed'] = 'true';

  const busy = errors?.find(
    (error) => error.extensions?.code === 'UPSTREAM_BUSY' && error.path?.length === 1,
  );
  // Of a 503, Apollo's gateway would pass on only the status, and not our error.
  if (busy && plan?.rootFields.size === 1 && !isFromRouter(plan, scope.headers)) {
    answer.status = 503;
    Object.assign(answer.headers, retryAfter(busy));
  }
  return answer;
}
