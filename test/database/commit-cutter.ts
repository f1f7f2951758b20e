import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

type Cut = { when: 'before' | 'after'; meanwhile?: () => Promise<unknown> };

/** A proxy that breaks the client's side of the next COMMIT, before it reaches the server or after the answer. */
export async function startCommitCutter(databaseUrl: string) {
  const target = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  let next: Cut | undefined;

  const proxy = createServer((client) => {
    const server = connect(Number(target.port), target.hostname);
    let cut: Cut | undefined;
    const sever = () => void Promise.resolve(cut?.meanwhile?.()).then(() => client.destroy());
    for (const socket of [client, server]) sockets.add(socket.on('error', () => {}));
    client.on('data', (bytes) => {
      if (next && bytes.includes('commit\0')) [cut, next] = [next, undefined];
      if (cut?.when === 'before') sever();
      else server.write(bytes);
    });
    server.on('data', (bytes) => (cut ? server.removeAllListeners('data') && sever() : client.write(bytes)));
    // After a cut the server hears nothing, as when a network fails.
    client.on('close', () => cut ?? server.destroy());
    server.on('close', () => cut ?? client.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');

  return {
    url: Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${(proxy.address() as AddressInfo).port}` })
      .href,
    cutNextCommit: (cut: Cut) => void (next = cut),
    close() {
      for (const socket of sockets) socket.destroy();
      proxy.close();
    },
  };
}
