import { asScopeDb } from '../../core/scope.ts';
import type { IncomingMessage } from 'node:http';
import type { GraphQLResponse } from '@apollo/server';
import { type FormattedExecutionResult, getOperationAST, type OperationTypeNode } from 'graphql';
import type { Db } from '../../database/db.ts';
import type { Caller } from '../auth/caller.ts';
import type { TokenVerifier } from '../auth/token-verifier.ts';
import type { Context } from '../context.ts';
import { REQUEST_STATE, type RequestState, type RequestContext } from '../request-state.ts';
import type { AllowList } from '../execution/allow-list.ts';
import type { ApolloPipeline, RequestHead } from '../execution/apollo-pipeline.ts';
import type { GatewayOptions } from '../gateway-options.ts';
import type { Limits } from '../limits/limits.ts';
import { QueryGate } from '../limits/query-gate.ts';
import { checkVariables } from '../limits/value-sizes.ts';
import { isFromRouter } from '../federation-routers.ts';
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

/** Takes a request to its response. It runs the guards, cheapest first, and then Apollo Server. */
export class GraphQLService {
  readonly #dependencies: ServiceDependencies;
  readonly #bodies: BodyReader;
  readonly #gate: QueryGate;

  constructor(dependencies: ServiceDependencies) {
    this.#dependencies = dependencies;
    this.#bodies = new BodyReader(dependencies.limits.bodyBytes);
    this.#gate = new QueryGate(dependencies.limits);
  }

  get hasContextHook(): boolean {
    return this.#dependencies.options.context !== undefined;
  }

  async respond(request: IncomingMessage, search: string, state: RequestState): Promise<GatewayResponse> {
    const { verifier } = this.#dependencies;
    const read = readParameters(request, search, this.#bodies);
    const given = read instanceof Promise ? await read : read;
    const verified = verifier.callerOf(request.headers.authorization);
    const caller = verified instanceof Promise ? await verified : verified;
    return await this.run(given, caller, request, search, state);
  }

  /**
   * Finds the operation's type without running it, and leaves the body to be read again. It gives undefined for a
   * request that is wrong in any way, because the endpoint that serves it will find the same fault and report it.
   */
  async peekOperationType(request: IncomingMessage, search: string): Promise<OperationTypeNode | undefined> {
    const { pipeline, allowList } = this.#dependencies;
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

  /** Each transport calls this once it has read the operation and verified the caller. */
  async run(
    given: GraphQLParameters,
    caller: Caller | null,
    head: RequestHead,
    search: string,
    state: RequestState,
  ): Promise<GatewayResponse> {
    const { pipeline, allowList, limits } = this.#dependencies;
    if (caller) {
      state.scope.callerId = caller.id;
      state.scope.actor = { kind: 'application', id: caller.id };
    }
    const parameters = allowList ? allowList.admit(given) : given;
    if (parameters.query) this.#gate.check(parameters.query);
    if (parameters.variables) checkVariables(parameters.variables, limits);

    const created = this.contextFor(caller, state);
    const context = created instanceof Promise ? await created : created;
    return toGatewayResponse(await pipeline.run(parameters, head, search, context), state);
  }

  contextFor(caller: Caller | null, state: RequestState): RequestContext | Promise<RequestContext> {
    const { options, db } = this.#dependencies;
    const context = { db, caller, [REQUEST_STATE]: state } as RequestContext;
    const more = options.context?.(context);
    const add = (additions: Partial<Context> | undefined | void): RequestContext => {
      state.scope.db = asScopeDb(Object.assign(context, additions).db);
      return context;
    };
    return more && 'then' in more ? Promise.resolve(more).then(add) : add(more);
  }
}

function toGatewayResponse(
  { http, body }: GraphQLResponse,
  { scope, plan, replayed }: RequestState,
): GatewayResponse {
  const { singleResult } = body as { singleResult: FormattedExecutionResult };
  const { errors, data } = singleResult;
  const extensions =
    singleResult.extensions &&
    encodableMembers(singleResult.extensions, (error) =>
      scope.runtime.events.emit('request.failed', { requestId: scope.id, error, path: undefined }),
    );
  const { notices } = scope;
  const response: GatewayResponse = {
    status: http.status ?? 200,
    headers: http.headers.size > 0 ? Object.fromEntries(http.headers) : {},
    result: { errors, data, extensions: notices.length > 0 ? { ...extensions, notices } : extensions },
  };
  if (replayed) response.headers['idempotent-replayed'] = 'true';

  const busy = errors?.find(
    (error) => error.extensions?.code === 'UPSTREAM_BUSY' && error.path?.length === 1,
  );
  // A router gets no 503, because Apollo's gateway would pass on only the status and not our error.
  if (busy && plan?.rootFields.size === 1 && !isFromRouter(plan, scope.headers)) {
    response.status = 503;
    Object.assign(response.headers, retryAfter(busy));
  }
  return response;
}
