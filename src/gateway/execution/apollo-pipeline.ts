import type { IncomingMessage } from 'node:http';
import {
  ApolloServer,
  type ApolloServerOptions,
  type ApolloServerPlugin,
  type GraphQLResponse,
  HeaderMap,
} from '@apollo/server';
import * as disabled from '@apollo/server/plugin/disabled';
import {
  type DocumentNode,
  execute,
  getOperationAST,
  GraphQLError,
  type GraphQLSchema,
  type ValidationRule,
} from 'graphql';
import type { EventMap, Events } from '../../core/events/events.ts';
import { REQUEST_STATE, type RequestContext } from '../request-state.ts';
import type { GatewayOptions } from '../gateway-options.ts';
import type { GraphQLParameters } from '../http/read-parameters.ts';
import { withPrintableDefaults } from '../values/default-values.ts';
import { asksForFederation } from '../schema/federation-link.ts';
import { FEDERATION_FIELDS } from '../schema/merge-resolvers.ts';
import { DocumentStore } from './document-store.ts';
import type { ErrorPresenter } from './error-presenter.ts';
import type { Executor } from './executor.ts';

type Plugin = ApolloServerPlugin<RequestContext>;
type Options = ApolloServerOptions<RequestContext>;

export interface PipelineDependencies {
  readonly schema: GraphQLSchema;
  readonly executor: Executor;
  readonly presenter: ErrorPresenter;
  readonly events: Events;
  readonly options: GatewayOptions;
  readonly introspection: boolean;
}

export type RequestHead = Pick<IncomingMessage, 'method' | 'headers'>;

export interface ApolloPipeline {
  run(
    parameters: GraphQLParameters,
    request: RequestHead,
    search: string,
    context: RequestContext,
  ): Promise<GraphQLResponse>;
  /**
   * Gives the document without validating it. It throws for a syntax error, and gives undefined for an unknown
   * persisted query.
   */
  documentOf(parameters: GraphQLParameters): DocumentNode | undefined;
  stop(): Promise<void>;
}

const NO_HEAD = { headers: new HeaderMap() };
const MAX_VALIDATION_ERRORS = 10;
const NO_VARIABLES = Object.freeze({});

/** Apollo Server parses, validates, keeps persisted queries and calls plugins; our executor does the running. */
export async function startPipeline(dependencies: PipelineDependencies): Promise<ApolloPipeline> {
  const { schema, executor, presenter, events, options, introspection } = dependencies;
  const plugins = [...(options.plugins ?? [])] as Plugin[];
  if (options.federatedTracing) {
    const { ApolloServerPluginInlineTrace } = await import('@apollo/server/plugin/inlineTrace');
    plugins.push(ApolloServerPluginInlineTrace());
  }
  const hasPlugins = plugins.length > 0;
  const store = new DocumentStore();

  const apollo = new ApolloServer<RequestContext>({
    gateway: executingWith(executor, schema),
    plugins: [...plugins, ...builtInsOff(plugins)],
    introspection,
    validationRules: (options.subgraph ?? asksForFederation(schema)) ? [] : [noFederation],
    validationOptions: { maxErrors: MAX_VALIDATION_ERRORS },
    documentStore: store.documents,
    persistedQueries: { cache: store.persistedQueries },
    formatError: (_, error) => presenter.present(error),
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    logger: loggerFor(events),
  });
  await apollo.start();

  const throughApollo: ApolloPipeline['run'] = (parameters, request, search, contextValue) => {
    const { query, operationName, variables, extensions } = parameters;
    // Apollo Server itself reads only the method; the rest is for plugins.
    const headers = hasPlugins ? headerMapOf(request) : NO_HEAD.headers;
    const http = { method: request.method!, headers, search, body: parameters };
    return apollo.executeOperation({ query, operationName, variables, extensions, http }, { contextValue });
  };

  /**
   * Without plugins, Apollo Server has nothing to do for a document that it has validated before. It is then called
   * only to format errors.
   */
  const directly: ApolloPipeline['run'] = async (parameters, request, search, context) => {
    const document = store.find(parameters);
    const operation = document && getOperationAST(document, parameters.operationName);
    if (!operation || (request.method === 'GET' && operation.operation !== 'query'))
      return throughApollo(parameters, request, search, context);
    const variables = parameters.variables ?? NO_VARIABLES;
    const result = await executor.execute({ document, operation, variables, context, interpreted: false });
    if (!result.errors) return { http: NO_HEAD, body: { kind: 'single', singleResult: result } };
    context[REQUEST_STATE].failedResult = result;
    // The query is passed in full. If its hash were evicted meanwhile, the client would be told to send it again, and
    // it would run twice.
    const inFull = { ...parameters, query: document.loc!.source.body, extensions: undefined };
    return throughApollo(inFull, request, search, context);
  };

  return {
    run: hasPlugins ? throughApollo : directly,
    documentOf: (parameters) => store.findOrParse(parameters),
    stop: () => apollo.stop(),
  };
}

function headerMapOf({ headers }: RequestHead): HeaderMap {
  const map = new HeaderMap();
  for (const [name, value] of Object.entries(headers)) map.set(name, String(value));
  return map;
}

/** The `gateway` option is Apollo Server's seam for another executor. */
function executingWith(executor: Executor, schema: GraphQLSchema): NonNullable<Options['gateway']> {
  return {
    onSchemaLoadOrUpdate(announce) {
      withPrintableDefaults(schema, () => announce({ apiSchema: schema, coreSupergraphSdl: '' }));
      return () => {};
    },
    load: async () => ({
      async executor({ document, operation, request, context: given }) {
        const context = given as RequestContext;
        // graphql-js gives the standard error for an operation that isn't in the document.
        if (!operation) return execute({ schema, document, operationName: request.operationName });
        const variables = request.variables ?? NO_VARIABLES;
        const interpreted = hasFieldHooks(context);
        return (
          context[REQUEST_STATE].failedResult ??
          executor.execute({ document, operation, variables, context, interpreted })
        );
      },
    }),
    stop: async () => {},
  };
}

/** Apollo Server leaves this symbol on the context when a plugin has a `willResolveField` hook for the request. */
function hasFieldHooks(context: object): boolean {
  return Object.getOwnPropertySymbols(context).some(({ description }) =>
    description?.endsWith('WillResolveField'),
  );
}

/** Apollo Server would install these by itself, and the reporting ones call out once APOLLO_KEY is set. */
function builtInsOff(chosen: readonly Plugin[]): Plugin[] {
  const idOf = (plugin: object): unknown => (plugin as Record<string, unknown>).__internal_plugin_id__;
  return [
    disabled.ApolloServerPluginCacheControlDisabled(),
    disabled.ApolloServerPluginInlineTraceDisabled(),
    disabled.ApolloServerPluginLandingPageDisabled(),
    disabled.ApolloServerPluginSchemaReportingDisabled(),
    disabled.ApolloServerPluginUsageReportingDisabled(),
  ].filter((off) => !chosen.some((plugin) => idOf(plugin) === idOf(off)));
}

const noFederation: ValidationRule = (context) => ({
  Field(node) {
    if (context.getParentType() !== context.getSchema().getQueryType()) return;
    if (!FEDERATION_FIELDS.includes(node.name.value)) return;
    context.reportError(new GraphQLError('This server is not a subgraph.', { nodes: node }));
  },
});

function loggerFor(events: Events): NonNullable<Options['logger']> {
  const at = (level: EventMap['gateway.logged']['level']) => (message: unknown) =>
    events.emit('gateway.logged', { level, message: String(message) });
  return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') };
}
