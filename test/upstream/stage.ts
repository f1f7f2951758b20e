import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from 'node:http';
import { createServer as createSecureServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach } from '@jest/globals';
import type { EventMap, EventName } from '../../src/core/events/events.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { createScope, runInScope, type Scope } from '../../src/core/scope.ts';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import type { Upstream } from '../../src/upstream/upstream.ts';
import { readUpstreamSettings } from '../../src/upstream/upstream-settings.ts';
import { Upstreams } from '../../src/upstream/upstreams.ts';
import { ManualClock } from '../resilience/manual-clock.ts';

export interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  response: ServerResponse;
}
export type Handler = (response: ServerResponse, request: Seen, count: number) => unknown;

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  await Promise.all(cleanUps.splice(0).map(async (cleanUp) => cleanUp()));
});

export const hang: Handler = () => {};
export const reset: Handler = (response) => response.socket!.resetAndDestroy();
export const atOnce = { retry: { delay: 0 } };

export function json(response: ServerResponse, body: unknown, status = 200, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function times<T>(count: number, make: (index: number) => T) {
  return Array.from({ length: count }, (_, index) => make(index));
}

export async function serve(handler: Handler, port = 0, tls?: ServerOptions) {
  const seen: Seen[] = [];
  const listener: RequestListener = (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    void text(incoming).then((body) => {
      const request = { method, url, headers, body, response };
      return handler(response, request, seen.push(request));
    });
  };
  const server = tls ? createSecureServer(tls, listener) : createServer(listener);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  cleanUps.push(() => server.close().closeAllConnections());
  return {
    server,
    seen,
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${(server.address() as AddressInfo).port}`,
  };
}

/** Runs an upstream named `api` on a manual clock, so that no timeout strikes unless the test lets it. */
export function start(api: Upstream, url = '', environment = {}, maxWaiters?: number) {
  const clock = new ManualClock();
  // No back-off is waited for: a delay of 0 needs no time to pass.
  const after: typeof clock.after = (ms, callback) => {
    if (ms > 0) return clock.after(ms, callback);
    const immediate = setImmediate(callback);
    return () => clearImmediate(immediate);
  };
  const runtime = createRuntime({ clock: { now: () => clock.now(), after }, random: () => 0.5, maxWaiters });
  // The open time is opossum's own timer, which no manual clock holds back.
  const reader = new SettingsReader({ API_URL: url, API_BREAKER_OPEN_MS: '600000', ...environment });
  const settings = readUpstreamSettings(reader, [api]);
  reader.assertValid();
  const upstreams = new Upstreams(runtime, settings);
  cleanUps.push(() => Promise.all([upstreams.close(), clock.advance(100_000)]));
  return {
    clock,
    upstreams,
    provider: (index = 0) => upstreams.status()[0]!.providers[index]!,
    run: <T>(call: () => Promise<T>, scope: Partial<Scope> = {}) =>
      runInScope(createScope(runtime, scope), call),
    events: <Name extends EventName>(name: Name) => {
      const events: EventMap[Name][] = [];
      runtime.events.on(name, (event) => events.push(event));
      return events;
    },
  };
}

/** The value or the error, for a call that a test looks at later. */
export function settled(call: Promise<unknown>) {
  return call.catch((error: unknown) => error);
}
