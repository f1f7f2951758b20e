import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { resolve } from 'node:path';
import type { GraphQLSchema } from 'graphql';
import type { Runtime } from '../core/runtime.ts';
import { UsageError } from '../core/usage-error.ts';
import type { Db } from '../database/db.ts';
import { openKeySource } from './auth/key-source.ts';
import { TokenVerifier } from './auth/token-verifier.ts';
import { AllowList } from './execution/allow-list.ts';
import { ErrorPresenter } from './execution/error-presenter.ts';
import { Executor } from './execution/executor.ts';
import type { KeyStore } from './execution/claim-key.ts';
import type { GatewayOptions } from './gateway-options.ts';
import type { GatewaySettings } from './gateway-settings.ts';
import { allowOrigins } from './http/cors.ts';
import { serveGraphiQL } from './http/graphiql.ts';
import { GraphQLEndpoint } from './http/graphql-endpoint.ts';
import { GraphQLService } from './http/graphql-service.ts';
import { negotiatingEndpoint } from './http/negotiating-endpoint.ts';
import type { RequestIntake } from './http/request-intake.ts';
import { ResponseBuffer } from './http/response-buffer.ts';
import { splitUrl } from './http/split-url.ts';
import type { Limits } from './limits/limits.ts';
import { prepareSchema } from './schema/prepare-schema.ts';
import type { Subscriptions } from './subscriptions/subscriptions.ts';

/** A Node request listener that serves GraphQL and event streams, at whatever path it is mounted. */
export interface GraphQLHandler {
  (request: IncomingMessage, response: ServerResponse): void;
  /** Serves the server's WebSockets at this path, which is `/graphql` by default. Other upgrades are left alone. */
  acceptWebSockets(server: Server, path?: string): void;
  /** Ends every subscription and takes no more, so that the host's server can close. Clients connect again. */
  endStreams(): void;
}

export interface GraphQLDependencies {
  readonly settings: GatewaySettings;
  readonly schema: GraphQLSchema;
  /** The folder that a relative path in the options starts from. */
  readonly root: string;
  readonly db: Db;
  /** Undefined without a database. */
  readonly keys?: KeyStore | undefined;
  /** A token that GraphiQL opens with. */
  readonly demoToken?: string | undefined;
}

interface SharedParts {
  readonly runtime: Runtime;
  readonly intake: RequestIntake;
  readonly options: GatewayOptions;
  readonly limits: Limits;
}

export interface GraphQLParts {
  readonly handler: GraphQLHandler;
  readonly executor: Executor;
  readonly responseBuffer: ResponseBuffer;
  /** Undefined if the schema has none. */
  readonly subscriptions: Subscriptions | undefined;
  close(): Promise<void>;
}

export async function openGraphQL(
  { runtime, intake, options, limits }: SharedParts,
  dependencies: GraphQLDependencies,
): Promise<GraphQLParts> {
  const { settings, root, db, keys, demoToken } = dependencies;
  const schema = prepareSchema(dependencies.schema, { subgraph: options.subgraph });
  const { introspection, corsOrigins, tokens } = settings;
  const allowList =
    options.allowList === undefined ? undefined : await AllowList.read(resolve(root, options.allowList));

  const presenter = new ErrorPresenter(settings);
  const executor = new Executor({ schema, limits, clock: runtime.clock, presenter, keys });
  // Apollo Server requires lru-cache, and jest can't load one module by `require` and `import` in the same step.
  const { startPipeline } = await import('./execution/apollo-pipeline.ts');
  const { events } = runtime;
  const pipeline = await startPipeline({ schema, executor, presenter, events, options, introspection });
  const keySource = await openKeySource(runtime, tokens);
  const verifier = new TokenVerifier(tokens, keySource, options.caller);
  const service = new GraphQLService({ pipeline, verifier, allowList, limits, options, db });
  const responseBuffer = new ResponseBuffer(runtime);
  const shared = { runtime, service, presenter, responseBuffer };
  const json = new GraphQLEndpoint({ ...shared, deadlineMs: limits.deadlineMs });
  const streaming = {
    ...shared,
    schema,
    executor,
    verifier,
    admission: intake.admission,
    limits,
    corsOrigins,
  };
  const subscriptions = schema.getSubscriptionType()
    ? new (await import('./subscriptions/subscriptions.ts')).Subscriptions(streaming)
    : undefined;
  const endpoint = subscriptions ? negotiatingEndpoint(service, json, subscriptions) : json;
  const graphiql = settings.production ? undefined : { examples: options.examples ?? [], token: demoToken };

  function handle(request: IncomingMessage, response: ServerResponse): void {
    const { search } = splitUrl(request.url!);
    if (graphiql && !intake.isClosed && serveGraphiQL(request, response, search, graphiql)) return;
    allowOrigins(corsOrigins, request, response);
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    intake.admit(endpoint, request, response, search);
  }

  function acceptWebSockets(server: Server, path = '/graphql'): void {
    // An Express application has `on` too, but never hears of an upgrade.
    if (!('shouldUpgradeCallback' in Object(server)))
      throw new UsageError(
        "acceptWebSockets needs Node's own server: in Express what app.listen() returns, and in Fastify app.server.",
      );
    if (!path.startsWith('/')) throw new UsageError('The path of acceptWebSockets must start with "/".');
    subscriptions?.acceptWebSockets(server, path);
  }

  return {
    handler: Object.assign(handle, { acceptWebSockets, endStreams: () => subscriptions?.stop() }),
    executor,
    responseBuffer,
    subscriptions,
    close: () => keySource.close().then(() => pipeline.stop()),
  };
}
