import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { send } from './gateway-response.ts';

export const GRAPHIQL_PATH = '/graphiql/';

/** The build copies GraphiQL's files to this folder, so that no user has to install its packages. */
const FOLDER = new URL('../../../dist/graphiql/', import.meta.url);
const FILES: ReadonlySet<string> = new Set(['react.js', 'react-dom.js', 'graphiql.js', 'graphiql.css']);
const NOT_BUILT =
  'GraphiQL is not built in this checkout of Breakwater. Run `npm ci` there, with the development dependencies.';

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
const LOOPBACK_ADDRESS = /^(::1$|(::ffff:)?127\.)/;

export interface GraphiQLContent {
  readonly examples: readonly string[];
  readonly token: string | undefined;
}

export function serveGraphiQL(
  request: IncomingMessage,
  response: ServerResponse,
  content: GraphiQLContent,
): void {
  if (!existsSync(FOLDER))
    return send(response, 404, { 'content-type': 'text/plain; charset=utf-8' }, NOT_BUILT);
  // Only the developer at this machine gets the token. Checking the host as well stops a site that rebinds its DNS
  // name to loopback.
  const local =
    LOOPBACK_HOST.test(request.headers.host ?? '') &&
    LOOPBACK_ADDRESS.test(request.socket.remoteAddress ?? '');
  const headers =
    local && content.token
      ? JSON.stringify({ Authorization: `Bearer ${content.token}` }, null, 2)
      : undefined;
  const tabs = content.examples.map((query) => ({ query, headers }));
  const options = { defaultHeaders: headers, defaultTabs: tabs.length > 0 ? tabs : undefined };

  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>GraphiQL</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="${GRAPHIQL_PATH}graphiql.css">
<body style="margin: 0">
<div id="root" style="height: 100dvh"></div>
<script src="${GRAPHIQL_PATH}react.js"></script>
<script src="${GRAPHIQL_PATH}react-dom.js"></script>
<script src="${GRAPHIQL_PATH}graphiql.js"></script>
<script>
  const options = ${JSON.stringify(options).replaceAll('<', '\\u003c')};
  const subscriptionUrl = location.origin.replace('http', 'ws') + location.pathname;
  const fetcher = GraphiQL.createFetcher({ url: location.pathname, subscriptionUrl, enableIncrementalDelivery: false });
  ReactDOM.createRoot(document.getElementById('root')).render(React.createElement(GraphiQL, { ...options, fetcher }));
</script>
</html>`;
  send(
    response,
    200,
    { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store', 'x-frame-options': 'DENY' },
    page,
  );
}

/** Undefined for any name but those that the page asks for. */
export async function readGraphiQLFile(name: string): Promise<{ type: string; body: Buffer } | undefined> {
  if (!FILES.has(name) || !existsSync(FOLDER)) return undefined;
  const type = name.endsWith('.css') ? 'text/css' : 'text/javascript';
  return { type: `${type}; charset=utf-8`, body: await readFile(new URL(name, FOLDER)) };
}
