import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { StartupError } from '../core/startup-error.ts';
import type { GatewaySettings } from './gateway-settings.ts';
import type { GatewayStatus, Handlers } from './handlers.ts';
import { send, sendText } from './http/gateway-response.ts';
import { pathOf } from './http/split-url.ts';

const GRAPHQL_PATH = '/graphql';
/** Longer than load balancers keep an idle connection, so that they never reuse one as it is being closed. */
const KEEP_ALIVE_MS = 75_000;
/** Room for a burst of new connections; the kernel lowers it to its own limit. */
const BACKLOG = 8_192;

/** The handlers on a port of their own, with health checks. */
export interface Gateway {
  readonly url: string;
  readonly port: number;
  /** The longest that `drain` takes by default. */
  readonly longestDrainMs: number;
  status(): GatewayStatus;
  /** Fails readiness at once, and resolves when what was accepted has ended or the grace period has. */
  drain(graceMs?: number): Promise<void>;
}

export async function startGateway(
  handlers: Handlers,
  { host, port: wantedPort, production, shutdownDelayMs }: GatewaySettings,
  isReady: () => boolean | Promise<boolean>,
): Promise<Gateway> {
  const { graphql, webhooks, intake, limits } = handlers;
  let drained: Promise<void> | undefined;

  // These paths skip admission, so they respond under any load.
  async function other(path: string, response: ServerResponse): Promise<void> {
    if (path === '/healthz') return sendText(response, 200, 'alive');
    if (path === '/readyz')
      return !drained && (await isReady())
        ? sendText(response, 200, 'ready')
        : sendText(response, 503, 'not ready');
    if (!production && path === '') return send(response, 302, { location: 'graphql' }, '');
    sendText(response, 404, `Not found. The API is at ${GRAPHQL_PATH}.`);
  }

  // A handler sees a request only once its headers have arrived, so the server times those.
  const timeouts = {
    headersTimeout: limits.receiveMs,
    requestTimeout: limits.receiveMs,
    connectionsCheckingInterval: Math.min(limits.receiveMs, 1000),
    keepAliveTimeout: KEEP_ALIVE_MS,
  };
  const server = createServer(timeouts, (request, response) => {
    if (drained) response.setHeader('connection', 'close');
    const path = pathOf(request.url!);
    if (graphql && path === GRAPHQL_PATH) return graphql(request, response);
    webhooks(request, response, () => {
      intake.track(request, response);
      other(path, response).catch(() => sendText(response, 503, 'not available'));
    });
  });
  server.on('connection', () => intake.admission.noteConnection());
  graphql?.acceptWebSockets(server, GRAPHQL_PATH);
  const port = await listen(server, host, wantedPort);

  async function drain(graceMs: number | undefined): Promise<void> {
    // A busy connection is told to close with its answer; closing it unannounced would race its next request.
    for (const response of intake.unfinished)
      if (!response.headersSent) response.setHeader('connection', 'close');
    // Requests are still taken for a while, until load balancers have noticed and send clients elsewhere.
    await setTimeout(shutdownDelayMs);
    const closed = once(server.close(), 'close');
    await handlers.drain(graceMs).finally(() => server.closeAllConnections());
    await closed;
  }

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${port}${GRAPHQL_PATH}`,
    port,
    longestDrainMs: shutdownDelayMs + handlers.graceMs,
    status: () => ({ ...handlers.status(), draining: drained !== undefined }),
    drain: (graceMs) => (drained ??= drain(graceMs)),
  };
}

async function listen(server: Server, host: string, port: number): Promise<number> {
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening');
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const problem = code === 'EADDRINUSE' ? 'another program is using it' : message;
    throw new StartupError(`Can't listen on ${host}:${port}: ${problem}. Set HOST or PORT to another.`, [], {
      cause,
    });
  }
  return (server.address() as AddressInfo).port;
}
