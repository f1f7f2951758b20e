import type { LookupFunction } from 'node:net';
import type { SecureContext } from 'node:tls';
import { Pool, ProxyAgent } from 'undici';
import { authorizationIn } from '../definition/auth.ts';
import { type Connections, PlainHttpProxy } from './plain-http-proxy.ts';

export interface ConnectionOptions {
  readonly connections: number;
  readonly longestConnectMs: number;
  readonly tls: SecureContext | undefined;
  /** Returns undefined for a host that is reached without a proxy. */
  readonly proxyFor: (target: URL) => URL | undefined;
  /** Replaces the look-up of a host that is reached without a proxy. */
  readonly lookupFor?: ((target: URL) => LookupFunction) | undefined;
}

/** Creates the connection pool for one host. Connections are opened when they are first needed. */
export function connectionsTo(url: URL, options: ConnectionOptions): Connections {
  // Each attempt has its own exact timers. This coarse timeout only closes a socket that an attempt has given up on.
  const connectTimeout = options.longestConnectMs + 1_000;
  const tls = { secureContext: options.tls };
  const pool = {
    connections: options.connections,
    // Over HTTP/2 one broken connection would make every write on it unknown.
    allowH2: false,
    connectTimeout,
    headersTimeout: 0,
    bodyTimeout: 0,
    // If the server closes an idle socket just as we write, the write's outcome is unknown. So we close idle sockets
    // well before the server's Keep-Alive hint runs out.
    keepAliveTimeoutThreshold: 2_000,
    keepAliveTimeout: 4_000,
  };
  const proxy = options.proxyFor(url);
  if (!proxy) return new Pool(url.origin, { ...pool, connect: { ...tls, lookup: options.lookupFor?.(url) } });
  const throughProxy = (proxyTunnel: boolean): Connections =>
    new ProxyAgent({
      ...pool,
      uri: proxy.origin,
      token: authorizationIn(proxy),
      proxyTunnel,
      requestTls: tls,
      proxyTls: { allowH2: false },
      factory: (origin, given: Pool.Options) => new Pool(origin, { ...pool, ...given }),
      clientFactory: (origin, given) => new Pool(origin, { ...given, headersTimeout: connectTimeout }),
    });
  const tunnelled = throughProxy(true);
  return url.protocol === 'https:' ? tunnelled : new PlainHttpProxy(tunnelled, throughProxy(false));
}
