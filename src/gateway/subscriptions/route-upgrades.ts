import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { pathOf } from '../http/split-url.ts';

type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

/** Node has this property since 22.21 and 24.9, but its types list only the option that sets it. */
type UpgradingServer = Server & { shouldUpgradeCallback: (request: IncomingMessage) => boolean };

/** Our listeners, each with its test for the requests that it takes. A server may have several. */
const ownListeners = new WeakMap<object, (request: IncomingMessage) => boolean>();

/** Gives `upgrade` the server's WebSockets at one path. The server treats every other request as it did before. */
export function routeUpgrades(server: Server, path: string, upgrade: Upgrade): void {
  const isOurs = ({ url, headers }: IncomingMessage): boolean =>
    headers.upgrade?.toLowerCase() === 'websocket' && pathOf(url!) === pathOf(path);
  const listener: Upgrade = (request, socket, head) => {
    if (isOurs(request)) upgrade(request, socket, head);
  };
  ownListeners.set(listener, isOurs);
  server.on('upgrade', listener);

  // Once a server has any listener, Node by default treats every offer as an upgrade, even Java's offer of h2c with an
  // ordinary request. If no listener would take such a request, it would never be answered.
  const upgrading = server as UpgradingServer;
  const before = upgrading.shouldUpgradeCallback;
  upgrading.shouldUpgradeCallback = (request) =>
    server
      .listeners('upgrade')
      .some((each) => ownListeners.get(each)?.(request) ?? before.call(server, request));
}
