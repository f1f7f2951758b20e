import { once } from 'node:events';
import { createServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { StartupError } from '../core/startup-error.ts';
import type { CallerFromClaims } from '../gateway/auth/caller.ts';
import type { TokenSettings } from '../gateway/auth/token-settings.ts';
import { isJwt } from './access.ts';
import type { AdminDependencies } from './admin-dependencies.ts';
import { adminRoutes } from './admin-routes.ts';
import type { AdminSettings } from './admin-settings.ts';

const RECEIVE_MS = 10_000;

export interface Admin {
  /** The console's address. */
  readonly url: string;
  close(): Promise<void>;
}

/** How the gateway verifies tokens, which the admin port follows for its operators. */
export interface OperatorTokens {
  readonly tokens: TokenSettings | undefined;
  readonly caller: CallerFromClaims | undefined;
}

export async function startAdmin(
  { host, port, token }: AdminSettings,
  dependencies: AdminDependencies,
  { tokens, caller }: OperatorTokens,
): Promise<Admin> {
  // As the shared token, it would never expire, and would act under no name whatever its scopes.
  if (token && isJwt(token))
    throw new StartupError(
      "ADMIN_TOKEN holds an operator's own token, which is only for `breakwater admin`. A server needs a random one, such as from `openssl rand -hex 32`.",
    );
  const keys =
    tokens &&
    (await (await import('../gateway/auth/key-source.ts')).openKeySource(dependencies.runtime, tokens));
  const verifier =
    keys && new (await import('../gateway/auth/token-verifier.ts')).TokenVerifier(tokens, keys, caller);
  const server = createServer(
    // The header limit is raised, as a search may hold an id, a name and a tenant of 1,000 percent-encoded characters
    // each.
    { maxHeaderSize: 65_536, headersTimeout: RECEIVE_MS, requestTimeout: RECEIVE_MS },
    adminRoutes(dependencies, { sharedToken: token, verifier }),
  );
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    await keys?.close();
    const { code, message } = cause as NodeJS.ErrnoException;
    const problem = code === 'EADDRINUSE' ? 'another program is using it' : message;
    throw new StartupError(
      `The admin port can't listen on ${host}:${port}: ${problem}. Set ADMIN_HOST or ADMIN_PORT (by default PORT + 1) to another.`,
      [],
      { cause },
    );
  }
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
      await keys?.close();
    },
  };
}
