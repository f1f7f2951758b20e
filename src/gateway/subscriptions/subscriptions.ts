import { type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { handleProtocols } from 'graphql-ws';
import { WebSocketServer } from 'ws';
import type { Clock } from '../../core/clock.ts';
import type { Scope } from '../../core/scope.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { Slots } from '../../resilience/slots.ts';
import { BodyReader } from '../http/body-reader.ts';
import { PLAIN_JSON } from '../http/media-type.ts';
import { overloaded, type Refusal } from '../refusal.ts';
import { EventStream } from './event-stream.ts';
import { checkOrigin } from './origin.ts';
import { ResultEncoder } from './result-encoder.ts';
import { routeUpgrades } from './route-upgrades.ts';
import { SharedExecutions } from './sharing/shared-executions.ts';
import { SubscriptionLimits } from './subscription-limits.ts';
import { SocketConnection, type SocketDependencies } from './socket-connection.ts';
import { socketProtocol } from './socket-protocol.ts';
import type { SubscriptionDependencies } from './stream-dependencies.ts';

/** Serves subscriptions over server-sent events and over WebSockets. */
export class Subscriptions {
  readonly #dependencies: SocketDependencies;
  readonly #bodies: BodyReader;
  readonly #upgrader: WebSocketServer;
  #stopped = false;

  constructor(dependencies: SubscriptionDependencies) {
    const { runtime, limits } = dependencies;
    this.#dependencies = {
      ...dependencies,
      sourceScope: sourceScopes(runtime.clock, limits.deadlineMs),
      encoder: new ResultEncoder(),
      sharedExecutions: new SharedExecutions(),
      subscriptionLimits: new SubscriptionLimits(runtime.events, limits, 'subscriptions'),
      socketLimits: new SubscriptionLimits(runtime.events, limits, 'WebSockets'),
      running: new Set(),
      connections: new Set(),
      protocol: socketProtocol(dependencies),
      admitting: new Slots(runtime.clock, LIMIT_DEFAULTS.subscriptions.admittingAtOnce),
    };
    const limit = limits.bodyBytes < limits.subscriptionBytes ? 'bodyBytes' : 'subscriptionBytes';
    this.#bodies = new BodyReader(limits[limit], limit);
    this.#upgrader = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      perMessageDeflate: false,
      maxPayload: limits[limit],
      handleProtocols,
    });
  }

  get running(): number {
    return this.#dependencies.running.size;
  }

  get connections(): number {
    return this.#dependencies.connections.size;
  }

  /** Serves an event stream. It resolves when the stream has begun or was refused, and never rejects. */
  async serve(request: IncomingMessage, response: ServerResponse, search: string): Promise<void> {
    const stream = new EventStream(this.#dependencies, request, response);
    if (this.#stopped) stream.interrupt('draining');
    else await stream.open(search, this.#bodies);
  }

  acceptWebSockets(server: Server, path: string): void {
    routeUpgrades(server, path, (request, socket, head) => this.#upgrade(request, socket, head));
  }

  #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    try {
      checkOrigin(this.#dependencies.corsOrigins, request);
      if (this.#stopped) throw overloaded('The server is stopping');
      socket.on('close', this.#dependencies.socketLimits.takeFromTotal());
    } catch (error) {
      return refuseUpgrade(socket, error as Refusal);
    }
    this.#upgrader.handleUpgrade(
      request,
      socket,
      head,
      (webSocket) => new SocketConnection(this.#dependencies, webSocket, request),
    );
  }

  /** Interrupts every connection, so that its client reconnects to another replica. */
  stop(): void {
    this.#stopped = true;
    for (const connection of this.#dependencies.connections) connection.interrupt('draining');
  }
}

/** A source may wait for any length of time, so each call that it makes gets a whole deadline from that moment. */
function sourceScopes(clock: Clock, deadlineMs: number): (start: Scope) => Scope {
  // With a getter of its own, each scope would become a dictionary in V8, which is larger and slower to read.
  const renewed = { get: () => clock.now() + deadlineMs, enumerable: true };
  return ({ deadline: _fixed, ...rest }) => Object.defineProperty(rest, 'deadline', renewed) as Scope;
}

function refuseUpgrade(socket: Duplex, { status, message, extensions }: Refusal): void {
  const body = JSON.stringify({ errors: [{ message, extensions }] });
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'connection: close',
    `content-type: ${PLAIN_JSON}`,
    `content-length: ${Buffer.byteLength(body)}`,
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
}
