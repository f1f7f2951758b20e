import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Admission } from '../admission/admission.ts';
import { send } from './gateway-response.ts';
import { allowOrigins } from './cors.ts';
import { GRAPHIQL_PATH, type GraphiQLContent, readGraphiQLFile, serveGraphiQL } from './graphiql.ts';
import { prefersHtml } from './media-type.ts';
import type { Endpoint } from './negotiating-endpoint.ts';
import { type WebhookEndpoint, WEBHOOKS_PATH } from './webhook-endpoint.ts';

export interface RouteDependencies {
  readonly endpoint: Endpoint;
  readonly webhooks: ReadonlyMap<string, WebhookEndpoint>;
  readonly admission: Admission;
  readonly corsOrigins: readonly string[];
  /** Undefined in production. */
  readonly graphiql: GraphiQLContent | undefined;
  readonly ready: () => Promise<boolean>;
}

export function routes({
  endpoint,
  webhooks,
  admission,
  corsOrigins,
  graphiql,
  ready,
}: RouteDependencies): RequestListener {
  function graphql(request: IncomingMessage, response: ServerResponse, search: string): void {
    if (graphiql && request.method === 'GET' && prefersHtml(request.headers.accept)) {
      return serveGraphiQL(request, response, graphiql);
    }
    allowOrigins(corsOrigins, request, response);
    if (request.method === 'OPTIONS') return void response.writeHead(204).end();
    admit(endpoint, request, response, search);
  }

  function admit(to: Endpoint, request: IncomingMessage, response: ServerResponse, search: string): void {
    admission.enter({
      authorization: request.headers.authorization,
      // A request whose client left while it was queued is not run.
      start: () => (request.destroyed ? Promise.resolve() : to.serve(request, response, search)),
      discard: () => request.resume(),
      refuse: () => to.shed(response),
    });
  }

  // These paths skip admission, so they respond under any load.
  async function other(path: string, response: ServerResponse): Promise<void> {
    if (path === '/healthz') return sendText(response, 200, 'alive');
    if (path === '/readyz')
      return (await ready()) ? sendText(response, 200, 'ready') : sendText(response, 503, 'not ready');
    if (graphiql && path === '/') return send(response, 302, { location: 'graphql' }, '');
    const file =
      graphiql &&
      path.startsWith(GRAPHIQL_PATH) &&
      (await readGraphiQLFile(path.slice(GRAPHIQL_PATH.length)));
    if (file)
      return send(response, 200, { 'content-type': file.type, 'cache-control': 'max-age=3600' }, file.body);
    sendText(response, 404, 'Not found. The API is at /graphql.');
  }

  return (request, response) => {
    const url = request.url!;
    const searchAt = url.indexOf('?');
    const path = searchAt < 0 ? url : url.slice(0, searchAt);
    if (isGraphQLPath(path)) return graphql(request, response, url.slice(path.length));
    const webhook =
      path.startsWith(WEBHOOKS_PATH) && webhooks.get(path.slice(WEBHOOKS_PATH.length).replace(/\/$/, ''));
    if (webhook) admit(webhook, request, response, url.slice(path.length));
    else other(path, response).catch(() => sendText(response, 503, 'not available'));
  };
}

/** Any other request to upgrade, such as to h2c, is answered as if it hadn't asked. */
export function wantsWebSocket({ url, headers }: IncomingMessage): boolean {
  return headers.upgrade?.toLowerCase() === 'websocket' && isGraphQLPath(url!.split('?', 1)[0]!);
}

function isGraphQLPath(path: string): boolean {
  return path === '/graphql' || path === '/graphql/';
}

function sendText(response: ServerResponse, status: number, text: string): void {
  send(
    response,
    status,
    { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store' },
    `${text}\n`,
  );
}
