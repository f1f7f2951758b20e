import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

/** A loopback port that forwards to another one. */
export async function startTcpProxy(firstTarget: number) {
  let target: number | undefined = firstTarget;
  const sockets = new Set<Socket>();
  const forward = (from: Socket, to: Socket) => {
    sockets.add(from);
    from.on('error', () => to.destroy()).on('close', () => sockets.delete(from));
    from.pipe(to);
  };
  const server = createServer({ noDelay: true }, (client) => {
    if (target === undefined) return void client.destroy();
    const upstream = connect({ host: '127.0.0.1', port: target, noDelay: true });
    forward(client, upstream);
    forward(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  /** Drops every connection, and each new one until the proxy has a target again. */
  function cut() {
    target = undefined;
    for (const socket of sockets) socket.destroy();
  }
  return {
    port: (server.address() as AddressInfo).port,
    cut,
    /** Drops the connections to the earlier target. */
    pointAt(port: number) {
      cut();
      target = port;
    },
    close: () => {
      cut();
      server.close();
    },
  };
}
