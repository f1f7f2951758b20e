import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface Call {
  provider: string;
  /** 'find' and 'list' only read. */
  what: string;
  /** The member whom it is about. Each test case has one of its own. */
  who: string;
  reference: string;
  key: string | undefined;
}

/** Two banks and a post office. Each knows only its own idempotency keys, and none forgets anything. */
export async function startProviders() {
  const [calls, ledger] = [[] as Call[], [] as Call[]];
  const providers = {
    calls,
    ledger,
    /** Sees each call first. It may hold the call, and may give a status with which nothing is done. */
    before: (_call: Call): Promise<number | void> | number | void => {},
    /** What has been done for a member, in order. */
    of: (who: string) =>
      ledger.filter((line) => line.who === who).map(({ what, provider }) => `${what} ${provider}`),
    callsOf: (who: string) => calls.filter((call) => call.who === who).map(({ what }) => what),
  };

  async function answer(provider: string, request: IncomingMessage): Promise<[number, object]> {
    const url = new URL(request.url!, 'http://provider');
    const given: any = request.method === 'POST' ? await json(request) : Object.fromEntries(url.searchParams);
    const { who, reference } = given;
    const key = request.headers['idempotency-key'] as string | undefined;
    const call = { provider, what: url.pathname.slice(1), who, reference, key };
    calls.push(call);
    const status = await providers.before(call);
    if (status) return [status, {}];
    const own = ledger.filter((line) => line.provider === provider);
    const has = (what: string) => own.some((line) => line.what === what && line.reference === reference);
    if (call.what === 'list') return [200, { items: [] }];
    if (call.what === 'find') return has(given.of) ? [200, { isRefunded: has('refund') }] : [404, {}];
    if (call.what === 'refund' && !has('pay')) return [404, {}];
    if (!key || !own.some((line) => line.key === key)) ledger.push(call);
    return [200, { isRefunded: false }];
  }

  const servers = ['north', 'south', 'post'].map((provider) =>
    createServer((request, response) => {
      void answer(provider, request).then(([status, body]) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
      );
    }).listen(0, '127.0.0.1'),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const [north, south, post] = servers.map(
    (server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
  );
  return Object.assign(providers, {
    environment: { BANK_URL: `north=${north},south=${south}`, POST_URL: `post=${post}` },
    stop: () => servers.forEach((server) => server.close().closeAllConnections()),
  });
}

export type Providers = Awaited<ReturnType<typeof startProviders>>;
