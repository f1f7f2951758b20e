import type { Runtime } from '../core/runtime.ts';
import { DEFAULT_DEADLINE_MS } from '../core/scope.ts';
import type { WebhookInbox } from '../durable/webhooks/webhook-inbox.ts';
import type { GatewayOptions } from './gateway-options.ts';
import type { GraphQLDependencies, GraphQLHandler } from './graphql-handler.ts';
import { RequestIntake } from './http/request-intake.ts';
import { type WebhookHandler, webhookHandler } from './http/webhook-handler.ts';
import { type Limits, resolveLimits } from './limits/limits.ts';

/** The grace period is this much longer than a request's deadline, so that every accepted request gets its answer. */
const GRACE_MARGIN_MS = 5_000;

export interface HandlerDependencies {
  readonly runtime: Runtime;
  readonly options?: GatewayOptions | undefined;
  readonly webhooks?: ReadonlyMap<string, WebhookInbox> | undefined;
  /** Without this, no GraphQL code is loaded. */
  readonly graphql?: GraphQLDependencies | undefined;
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

/** The gateway without a port. The host program's server or our own passes requests to it. */
export interface Handlers {
  readonly webhooks: WebhookHandler;
  readonly graphql: GraphQLHandler | undefined;
  readonly intake: RequestIntake;
  readonly limits: Limits;
  /** The default of `drain`. */
  readonly graceMs: number;
  status(): GatewayStatus;
  /** Ends streams, and waits for requests, including any that still come. Afterwards every request gets 503. */
  drain(graceMs?: number): Promise<void>;
  /** Drains, but answers new requests with 503 at once: the host's server may never stop passing them on. */
  stop(): Promise<void>;
}

export async function openHandlers(dependencies: HandlerDependencies): Promise<Handlers> {
  const { runtime, options = {}, webhooks = new Map() } = dependencies;
  const limits = resolveLimits(options.limits);
  const intake = new RequestIntake(runtime, limits.receiveMs);
  const shared = { runtime, intake, options, limits };
  const graphql =
    dependencies.graphql &&
    (await (await import('./graphql-handler.ts')).openGraphQL(shared, dependencies.graphql));
  const subscriptions = graphql?.subscriptions;

  // A mutation runs on past its deadline, so a lower deadline doesn't shorten the wait for it.
  const defaultGraceMs = Math.max(limits.deadlineMs, DEFAULT_DEADLINE_MS) + GRACE_MARGIN_MS;
  let drained: Promise<void> | undefined;
  function drain(graceMs = defaultGraceMs): Promise<void> {
    if (drained) return drained;
    subscriptions?.stop();
    const hasStreams = (): boolean => Boolean(subscriptions?.connections);
    return (drained = intake.drain(graceMs, hasStreams).then(() => graphql?.close()));
  }

  return {
    webhooks: webhookHandler(runtime, intake, webhooks),
    graphql: graphql?.handler,
    intake,
    limits,
    graceMs: defaultGraceMs,
    status: () => ({
      inFlight: intake.admission.running,
      waiting: intake.admission.waiting,
      unsentBytes: graphql?.responseBuffer.bytes ?? 0,
      subscriptions: subscriptions?.running ?? 0,
      compiledOperations: graphql?.executor.runner.compiledCount ?? 0,
      draining: drained !== undefined,
    }),
    drain,
    stop() {
      intake.close();
      return drain();
    },
  };
}
