import { AsyncLocalStorage } from 'node:async_hooks';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { type ListenOptions, Server, Socket } from 'node:net';
import { patch, type Restore } from '../../core/patch.ts';
import {
  type Destination,
  failConnection,
  interceptConnections,
} from '../../sandbox/intercept-connections.ts';
import { type Context, MemorySocket, networkError } from './memory-socket.ts';
import { currentWorld, type World } from './world.ts';

const FIRST_FREE_PORT = 40_000;

export interface Listener {
  readonly server: Server;
  readonly context: Context;
  readonly sockets: Set<Socket>;
  /** Nothing that a frozen server writes arrives. */
  isFrozen: boolean;
}

/** A connection that some code has asked for. It stays undecided until one of these methods is called. */
export interface Connecting extends Destination {
  /** Gives the server's end. It fails the connection instead if nothing listens on the port. */
  accept(action: number): Socket | undefined;
  fail(error: Error): void;
}

const networks = new WeakMap<World, VirtualNetwork>();

/** Makes servers and sockets in a world virtual, so that no byte waits for the operating system. */
export function patchNetwork(): Restore[] {
  const network = (): VirtualNetwork | undefined => networks.get(currentWorld()!);
  return [
    interceptConnections((socket, destination) => network()?.connect(socket, destination) ?? false),
    patch(
      Server.prototype,
      'listen',
      (listen) =>
        function (this: Server, ...call: unknown[]): Server {
          return network()?.listen(this, call) ?? (Reflect.apply(listen, this, call) as Server);
        },
    ),
  ];
}

/** The ports of one world. Each connection carries one request, so that a fault on a connection is a fault on a call. */
export class VirtualNetwork {
  readonly listeners = new Map<number, Listener>();
  /** The port for the next server that asks for any, so that a restarted replica keeps its URL. */
  nextPort: number | undefined;
  readonly #world: World;
  readonly #onConnect: (connecting: Connecting) => void;
  #freePort = FIRST_FREE_PORT;

  constructor(world: World, onConnect: (connecting: Connecting) => void) {
    this.#world = world;
    this.#onConnect = onConnect;
    networks.set(world, this);
  }

  listen(server: Server, [first, ...rest]: unknown[]): Server {
    const port =
      Number(typeof first === 'object' ? (first as ListenOptions).port : first) ||
      (this.nextPort ?? this.#freePort++);
    this.nextPort = undefined;
    const listener = {
      server,
      context: AsyncLocalStorage.snapshot(),
      sockets: new Set<Socket>(),
      isFrozen: false,
    };
    this.listeners.set(port, listener);
    server.address = () => ({ address: '127.0.0.1', family: 'IPv4', port });
    server.prependListener('request', (_: IncomingMessage, response: ServerResponse) =>
      response.setHeader('connection', 'close'),
    );
    server.once('close', () => this.listeners.get(port) === listener && this.listeners.delete(port));
    const onListening = rest.at(-1);
    if (typeof onListening === 'function') server.once('listening', onListening as () => void);
    process.nextTick(() => server.emit('listening'));
    return server;
  }

  connect(client: Socket, destination: Destination): true {
    const context = AsyncLocalStorage.snapshot();
    const fail = (error: Error): void => context(failConnection, client, error);
    const clientEnd = new MemorySocket(this.#world, Object.assign(client, { connecting: true }));
    const accept = (action: number): Socket | undefined => {
      const listener = this.listeners.get(destination.port);
      if (!listener) fail(networkError('ECONNREFUSED'));
      if (!listener || client.destroyed) return undefined;
      // The server's work on this request is caused by the client's action.
      const serving = listener.context(() => this.#world.enter(() => AsyncLocalStorage.snapshot(), action));
      const accepted = serving(() => new Socket({ allowHalfOpen: true }));
      listener.sockets.add(client);
      clientEnd.sendTo(accepted, serving, () => false);
      new MemorySocket(this.#world, accepted).sendTo(client, context, () => listener.isFrozen);
      serving(() => listener.server.emit('connection', accepted));
      context(() => setImmediate(() => Object.assign(client, { connecting: false }).emit('connect')));
      return accepted;
    };
    if (this.#world.hasEnded) fail(networkError('ECONNREFUSED'));
    else this.#onConnect({ ...destination, accept, fail });
    return true;
  }
}
