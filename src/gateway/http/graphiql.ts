import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { send, sendText } from './gateway-response.ts';
import { ACCESSIBILITY_FIXES } from './graphiql-accessibility.ts';
import { prefersHtml } from './media-type.ts';

/** The page asks for its files at its own path, as no other path leads to a mounted handler. */
const FILE_QUERY = '?graphiql=';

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

/** Answers a request for the page or one of its files, and gives false for any other. */
export function serveGraphiQL(
  request: IncomingMessage,
  response: ServerResponse,
  search: string,
  content: GraphiQLContent,
): boolean {
  if (request.method !== 'GET') return false;
  const file = search.startsWith(FILE_QUERY) ? search.slice(FILE_QUERY.length) : '';
  if (!FILES.has(file) && !prefersHtml(request.headers.accept)) return false;
  if (!existsSync(FOLDER)) sendText(response, 404, NOT_BUILT);
  else if (FILES.has(file)) sendFile(response, file).catch(() => sendText(response, 404, NOT_BUILT));
  else sendPage(request, response, content);
  return true;
}

function sendPage(request: IncomingMessage, response: ServerResponse, content: GraphiQLContent): void {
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
<link rel="stylesheet" href="${FILE_QUERY}graphiql.css">
<body style="margin: 0">
<div id="root" style="height: 100dvh"></div>
<script src="${FILE_QUERY}react.js"></script>
<script src="${FILE_QUERY}react-dom.js"></script>
<script src="${FILE_QUERY}graphiql.js"></script>
<script>
  const options = ${JSON.stringify(options).replaceAll('<', '\\u003c')};
  const subscriptionUrl = location.origin.replace('http', 'ws') + location.pathname;
  const fetcher = GraphiQL.createFetcher({ url: location.pathname, subscriptionUrl, enableIncrementalDelivery: false });
  ReactDOM.createRoot(document.getElementById('root')).render(React.createElement(GraphiQL, { ...options, fetcher }));
</script>
${ACCESSIBILITY_FIXES}
</html>`;
  send(
    response,
    200,
    { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store', 'x-frame-options': 'DENY' },
    page,
  );
}

async function sendFile(response: ServerResponse, name: string): Promise<void> {
  const type = name.endsWith('.css') ? 'text/css' : 'text/javascript';
  const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'max-age=3600' };
  send(response, 200, headers, await readFile(new URL(name, FOLDER)));
}
