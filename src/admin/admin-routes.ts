import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { BreakwaterError } from '../core/breakwater-error.ts';
import { createScope, runInScope, type Scope } from '../core/scope.ts';
import { type Access, authorize, refuseOtherSites } from './access.ts';
import { act } from './actions.ts';
import type { AdminDependencies } from './admin-dependencies.ts';
import { AdminRefusal } from './admin-refusal.ts';
import type { Readings } from './api.ts';
import { listAudit } from './audit.ts';
import { readConsoleFile } from './console-files.ts';
import { gaugesOf } from './status/gauges.ts';
import { TrafficHistory } from './status/traffic-history.ts';
import { overviewOf } from './status/overview.ts';
import { StatusReader } from './status/replica-status.ts';
import { countParked, listFindings, listRuns, showRun } from './runs/run-lookup.ts';

const API_PATH = '/api/';
const ACTIONS_PATH = '/api/actions/';
const MAX_BODY_BYTES = 65_536;

const HEADERS = {
  'cache-control': 'no-store',
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

interface Content {
  readonly type: string;
  readonly body: string;
}

export function adminRoutes(dependencies: AdminDependencies, access: Access): RequestListener {
  const { runtime, metrics } = dependencies;
  const status = new StatusReader(dependencies);
  const history = new TrafficHistory(runtime);
  const readings: { [Name in keyof Readings]: (query: object) => Promise<Readings[Name]> } = {
    status: async () => overviewOf(await status.read(), history, dependencies),
    runs: (query) => listRuns(dependencies, query),
    run: (query) => showRun(dependencies, query),
    'dead-letters': (query) => countParked(dependencies, 'dead', query),
    'parked-runs': (query) => countParked(dependencies, 'parked', query),
    findings: (query) => listFindings(dependencies, query),
    audit: (query) => listAudit(dependencies, query),
  };

  async function route(request: IncomingMessage, scope: Scope): Promise<Content> {
    const { method, headers } = request;
    const path = request.url!.split('?', 1)[0]!;
    const reads = method === 'GET' || method === 'HEAD';
    refuseOtherSites(headers, access.sharedToken);
    // The console's files need no token. They hold no data, and the console is what asks the operator for the token.
    const file = reads && (await readConsoleFile(path));
    if (file) return file;

    // This comes before any route is chosen, so that a new route can't be left open. Only GET and HEAD count as reading.
    scope.actor = await authorize(headers, reads ? 'read' : 'act', access);
    if (reads && path === '/metrics') {
      return { type: 'text/plain; version=0.0.4', body: await metrics.scrape(gaugesOf(await status.read())) };
    }
    const name = path.slice(API_PATH.length);
    if (reads && path.startsWith(API_PATH) && Object.hasOwn(readings, name)) {
      const query = Object.fromEntries(new URLSearchParams(request.url!.slice(path.length)));
      return asJson(await readings[name as keyof Readings](query));
    }
    if (method === 'POST' && path.startsWith(ACTIONS_PATH)) {
      const outcome = await act(
        dependencies,
        path.slice(ACTIONS_PATH.length),
        await readJson(request),
        String(request.socket.remoteAddress),
      );
      status.forget();
      return asJson(outcome);
    }
    throw new AdminRefusal(404, 'Not found. The console is at /, and the metrics are at /metrics.');
  }

  function refusalFor(error: unknown): AdminRefusal {
    if (error instanceof AdminRefusal) return error;
    if (error instanceof BreakwaterError)
      return new AdminRefusal(error.code === 'BAD_USER_INPUT' ? 400 : 503, error.message);
    runtime.events.emit('background.failed', { source: 'admin port', error });
    return new AdminRefusal(500, 'That failed unexpectedly. The logs say why.');
  }

  return (request, response) => {
    const scope = createScope(runtime, { background: true });
    void runInScope(scope, () => route(request, scope)).then(
      (content) => send(response, 200, content),
      (error: unknown) => {
        const refusal = refusalFor(error);
        if (refusal.status === 401) response.setHeader('www-authenticate', 'Bearer');
        send(response, refusal.status, asJson({ error: refusal.message }));
      },
    );
  };
}

async function readJson(request: IncomingMessage): Promise<unknown> {
  // This blocks cross-site requests: no form can send this type, and a script would need a preflight, which is refused.
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new AdminRefusal(415, 'An action needs "Content-Type: application/json".');
  }
  if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
    throw new AdminRefusal(413, `An action needs a Content-Length of at most ${MAX_BODY_BYTES}.`);
  }
  return json(request).catch(() => Promise.reject(new AdminRefusal(400, 'The body is not JSON.')));
}

function asJson(value: object): Content {
  return { type: 'application/json', body: JSON.stringify(value) };
}

function send(response: ServerResponse, status: number, { type, body }: Content): void {
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
}
