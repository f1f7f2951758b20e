import { isIPv6 } from 'node:net';
import { resolve } from 'node:path';
import type { GraphQLSchema } from 'graphql';
import type { Runtime } from '../core/runtime.ts';
import { DEFAULT_DEADLINE_MS } from '../core/scope.ts';
import type { Db } from '../database/db.ts';
import type { WebhookInbox } from '../durable/webhooks/webhook-inbox.ts';
import { openKeySource } from './auth/key-source.ts';
import { TokenVerifier } from './auth/token-verifier.ts';
import { AllowList } from './execution/allow-list.ts';
import { ErrorPresenter } from './execution/error-presenter.ts';
import { Executor } from './execution/executor.ts';
import type { KeyStore } from './execution/keyed-mutation.ts';
import type { GatewayOptions } from './gateway-options.ts';
import type { GatewaySettings } from './gateway-settings.ts';
import { Admission } from './admission/admission.ts';
import { GraphQLEndpoint } from './http/graphql-endpoint.ts';
import { GraphQLService } from './http/graphql-service.ts';
import { Listener } from './http/listener.ts';
import { negotiatingEndpoint } from './http/negotiating-endpoint.ts';
import { ResponseBuffer } from './http/response-buffer.ts';
import { routes, wantsWebSocket } from './http/routes.ts';
import { WebhookEndpoint } from './http/webhook-endpoint.ts';
import { resolveLimits } from './limits/limits.ts';

/** The grace period is this much longer than a request's deadline, so that every accepted request gets its answer. */
const GRACE_MARGIN_MS = 5_000;

export interface GatewayDependencies {
  readonly runtime: Runtime;
  readonly settings: GatewaySettings;
  readonly schema: GraphQLSchema;
  readonly options: GatewayOptions;
  /** The project's folder. */
  readonly root: string;
  readonly ready: () => boolean | Promise<boolean>;
  readonly db: Db;
  /** Undefined without a database. */
  readonly keys?: KeyStore | undefined;
  readonly webhooks?: ReadonlyMap<string, WebhookInbox> | undefined;
  /** A token that GraphiQL opens with. */
  readonly demoToken?: string | undefined;
}

export interface GatewayStatus {
  readonly inFlight: number;
  /** Requests that were accepted, and are queued for the CPU. */
  readonly waiting: number;
  /** The bytes of large responses that their clients have not read yet. */
  readonly unsentBytes: number;
  readonly subscriptions: number;
  readonly compiledOperations: number;
  readonly draining: boolean;
}

export interface Gateway {
  readonly url: string;
  readonly port: number;
  /** The longest that `drain` takes by default. */
  readonly longestDrainMs: number;
  status(): GatewayStatus;
  /** Fails readiness at once, and resolves when what was accepted has ended or the grace period has. */
  drain(graceMs?: number): Promise<void>;
}

export async function startGateway(dependencies: GatewayDependencies): Promise<Gateway> {
  const { runtime, settings, schema, options, db, keys } = dependencies;
  const { host, introspection, corsOrigins, tokens } = settings;
  const limits = resolveLimits(options.limits);
  const allowList =
    options.allowList === undefined
      ? undefined
      : await AllowList.read(resolve(dependencies.root, options.allowList));

  const presenter = new ErrorPresenter(settings);
  const executor = new Executor({ schema, limits, clock: runtime.clock, presenter, keys });
  // Apollo Server requires lru-cache, and jest can't load one module by `require` and `import` in the same step.
  const { startPipeline } = await import('./execution/apollo-pipeline.ts');
  const pipeline = await startPipeline({
    schema,
    executor,
    presenter,
    events: runtime.events,
    options,
    introspection,
  });
  const keySource = await openKeySource(runtime, tokens);
  const verifier = new TokenVerifier(tokens, keySource, options.caller);
  const service = new GraphQLService({ pipeline, verifier, allowList, limits, options, db });
  const responseBuffer = new ResponseBuffer(runtime);
  const endpoint = new GraphQLEndpoint({
    runtime,
    service,
    presenter,
    responseBuffer,
    deadlineMs: limits.deadlineMs,
  });
  const admission = new Admission(runtime);
  const shared = {
    runtime,
    schema,
    service,
    executor,
    verifier,
    presenter,
    admission,
    responseBuffer,
    limits,
    corsOrigins,
  };
  const subscriptions = schema.getSubscriptionType()
    ? new (await import('./subscriptions/subscriptions.ts')).Subscriptions(shared)
    : undefined;
  const upgrades = subscriptions && {
    wanted: wantsWebSocket,
    handle: subscriptions.upgrade.bind(subscriptions),
  };

  const graphiql = settings.production
    ? undefined
    : { examples: options.examples ?? [], token: dependencies.demoToken };
  const ready = async (): Promise<boolean> => !listener.draining && dependencies.ready();
  const webhooks = new Map(
    [...(dependencies.webhooks ?? [])].map(([name, inbox]) => [name, new WebhookEndpoint(runtime, inbox)]),
  );
  const handle = routes({
    endpoint: subscriptions ? negotiatingEndpoint(service, endpoint, subscriptions) : endpoint,
    webhooks,
    admission,
    corsOrigins,
    graphiql,
    ready,
  });
  const listener = new Listener(limits.receiveMs, handle, () => admission.noteConnection(), upgrades);
  const release = (): Promise<void> => keySource.close().then(() => pipeline.stop());
  const port = await listener.listen(host, settings.port).catch(async (error: unknown) => {
    await release();
    throw error;
  });

  // A mutation runs on past its deadline, so a lower deadline doesn't shorten the wait for it.
  const defaultGraceMs = Math.max(limits.deadlineMs, DEFAULT_DEADLINE_MS) + GRACE_MARGIN_MS;
  let drained: Promise<void> | undefined;
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${port}/graphql`,
    port,
    longestDrainMs: settings.shutdownDelayMs + defaultGraceMs,
    status: () => ({
      inFlight: admission.running,
      waiting: admission.waiting,
      unsentBytes: responseBuffer.bytes,
      subscriptions: subscriptions?.running ?? 0,
      compiledOperations: executor.runner.compiledCount,
      draining: listener.draining,
    }),
    drain: (graceMs = defaultGraceMs) =>
      (drained ??= listener
        .drain({
          delayMs: settings.shutdownDelayMs,
          graceMs,
          busy: () => admission.running > 0,
          endStreams: () => subscriptions?.stop(),
        })
        .then(release)),
  };
}
