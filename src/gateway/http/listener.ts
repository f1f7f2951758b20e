import { once } from 'node:events';
import {
  createServer,
  type IncomingMessage,
  type RequestListener,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { StartupError } from '../../core/startup-error.ts';

/** Longer than load balancers keep an idle connection, so that they never reuse one as it is being closed. */
const KEEP_ALIVE_MS = 75_000;
/** Room for a burst of new connections; the kernel lowers it to its own limit. */
const BACKLOG = 8_192;
const DRAIN_POLL_MS = 10;

export interface DrainOptions {
  /** How long new requests are still taken. */
  readonly delayMs: number;
  /** Counted from the end of the delay, so that the last request taken has as long as any other. */
  readonly graceMs: number;
  /** Whether work is still running, such as a mutation whose client has left. */
  readonly busy: () => boolean;
  /** Called after the delay, when clients that connect again are sent elsewhere. */
  readonly endStreams: () => void;
}

export interface Upgrades {
  readonly wanted: (request: IncomingMessage) => boolean;
  readonly handle: (request: IncomingMessage, socket: Duplex, head: Buffer) => void;
}

/** The public port: it times slow senders out, and closes without losing a request that it accepted. */
export class Listener {
  readonly #server: Server;
  /** Responses are tracked by connection, because a pipelined response gets no event when its connection closes. */
  readonly #lastResponses = new Map<Socket, ServerResponse>();
  #draining = false;

  constructor(receiveMs: number, handle: RequestListener, onConnection: () => void, upgrades?: Upgrades) {
    const timeouts = {
      headersTimeout: receiveMs,
      requestTimeout: receiveMs,
      connectionsCheckingInterval: Math.min(receiveMs, 1000),
      keepAliveTimeout: KEEP_ALIVE_MS,
    };
    this.#server = createServer(
      { ...timeouts, shouldUpgradeCallback: upgrades?.wanted },
      (request, response) => {
        this.#lastResponses.set(request.socket, response);
        if (this.#draining) response.setHeader('connection', 'close');
        handle(request, response);
      },
    );
    if (upgrades) this.#server.on('upgrade', upgrades.handle);
    this.#server.on('connection', (socket) => {
      socket.on('close', () => this.#lastResponses.delete(socket));
      onConnection();
    });
  }

  get draining(): boolean {
    return this.#draining;
  }

  async listen(host: string, port: number): Promise<number> {
    try {
      await once(this.#server.listen({ host, port, backlog: BACKLOG }), 'listening');
    } catch (cause) {
      const { code, message } = cause as NodeJS.ErrnoException;
      const problem = code === 'EADDRINUSE' ? 'another program is using it' : message;
      throw new StartupError(
        `Can't listen on ${host}:${port}: ${problem}. Set HOST or PORT to another.`,
        [],
        { cause },
      );
    }
    return (this.#server.address() as AddressInfo).port;
  }

  async drain({ delayMs, graceMs, busy, endStreams }: DrainOptions): Promise<void> {
    this.#draining = true;
    // A busy connection is told to close with its answer; closing it unannounced would race its next request.
    for (const response of this.#lastResponses.values())
      if (!response.headersSent) response.setHeader('connection', 'close');
    await setTimeout(delayMs);

    endStreams();
    const giveUpAt = performance.now() + graceMs;
    const closed = once(this.#server.close(), 'close');
    const answering = (): boolean => [...this.#lastResponses.values()].some((last) => !last.writableFinished);
    while ((answering() || busy()) && performance.now() < giveUpAt) await setTimeout(DRAIN_POLL_MS);
    this.#server.closeAllConnections();
    await closed;
  }
}
