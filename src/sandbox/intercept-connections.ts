import { Socket, type TcpNetConnectOpts } from 'node:net';
import { patch, type Restore, sharedPatches } from '../core/patch.ts';

export interface Destination {
  readonly host: string;
  readonly port: number;
}

/** Returns true if it has taken the socket over, which then makes no real connection. */
type Interceptor = (socket: Socket, destination: Destination) => boolean;

const interceptors = new Set<{ readonly intercept: Interceptor }>();

const install = sharedPatches(() => [
  patch(
    Socket.prototype,
    'connect',
    (connect) =>
      function (this: Socket, ...given: unknown[]): Socket {
        // net.connect() passes its arguments as one array.
        const call = given.flat();
        const [first, second] = call;
        const options = (
          typeof first === 'object'
            ? first
            : { port: first, host: typeof second === 'string' ? second : undefined }
        ) as Partial<TcpNetConnectOpts> & { path?: string };
        const destination = { host: options.host || 'localhost', port: Number(options.port) };
        const isTcp = !options.path && !Number.isNaN(destination.port);
        if (!isTcp || !interceptors.values().some(({ intercept }) => intercept(this, destination)))
          return Reflect.apply(connect, this, given) as Socket;
        const onConnect = call.at(-1);
        return typeof onConnect === 'function' ? this.once('connect', onConnect as () => void) : this;
      },
  ),
]);

/**
 * Shows `intercept` each TCP connection that this process is about to open, before its host is even looked up. That
 * covers fetch, node:http, HTTP/2, TLS and every SDK that is built on them.
 */
export function interceptConnections(intercept: Interceptor): Restore {
  const entry = { intercept };
  const uninstall = install();
  interceptors.add(entry);
  return () => {
    interceptors.delete(entry);
    uninstall();
  };
}

/** Fails a socket that `interceptConnections` has taken over. */
export function failConnection(socket: Socket, error: Error): void {
  // While a socket is connecting, it keeps what is written to it instead of failing with an error of its own.
  Object.assign(socket, { connecting: true });
  setImmediate(() => socket.destroy(error));
}
