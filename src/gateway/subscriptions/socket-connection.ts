import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { CloseCode, type Server, type SubscribePayload } from 'graphql-ws';
import type { WebSocket } from 'ws';
import { parseJson } from '../../core/values/exact-json.ts';
import { isPlainObject } from '../../core/values/plain-data.ts';
import { createScope, runInScope } from '../../core/scope.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import type { Release } from '../../resilience/limiter.ts';
import type { Slots } from '../../resilience/slots.ts';
import type { Caller } from '../auth/caller.ts';
import { whenExpired } from '../auth/token-verifier.ts';
import { checkedParameters } from '../http/read-parameters.ts';
import type { Refusal } from '../refusal.ts';
import { FrameWriter } from './frame-writer.ts';
import { StreamWriter } from './stream-writer.ts';
import type { SubscriptionLimits } from './subscription-limits.ts';
import { type OperationSocket, SocketOperation } from './socket-operation.ts';
import { type Interruption, INTERRUPTIONS, type StreamDependencies } from './stream-dependencies.ts';

const LIMITS = LIMIT_DEFAULTS.subscriptions;

/** graphql-ws's client connects again after each of these. */
const CLOSE_CODES = { expired: CloseCode.Forbidden, draining: 1012, busy: 1013 };
/** Long enough for the operations on a socket with a bad token to be told so. */
const BAD_TOKEN_MS = 3_000;

export interface SocketDependencies extends StreamDependencies {
  readonly protocol: Server<SocketConnection>;
  readonly socketLimits: SubscriptionLimits;
  /** Keeps a burst of operations from filling the admission queue. */
  readonly admitting: Slots;
}

/** One WebSocket: its token, its operations, and how fast it is read and written. graphql-ws speaks the protocol. */
export class SocketConnection implements OperationSocket {
  readonly #dependencies: SocketDependencies;
  readonly #webSocket: WebSocket;
  readonly #socket: Duplex;
  readonly #writer: StreamWriter;
  readonly #frames: FrameWriter;
  readonly #releases: Release[] = [];
  readonly #operations = new Set<SocketOperation>();
  #headers: IncomingHttpHeaders;
  #waiting = 0;

  constructor(dependencies: SocketDependencies, webSocket: WebSocket, { socket, headers }: IncomingMessage) {
    this.#dependencies = dependencies;
    this.#webSocket = webSocket;
    this.#socket = socket;
    this.#headers = headers;
    this.#writer = new StreamWriter(dependencies.runtime.clock, dependencies.responseBuffer, socket);
    this.#frames = new FrameWriter(this.#writer, () => this.#isOpen);
    dependencies.connections.add(this);
    this.#writer.keepAlive(() => webSocket.ping());
    webSocket.on('pong', () => this.#writer.noteAlive());
    webSocket.on('ping', () => this.#applyBackpressure());
    // The error is a frame that breaks the protocol. ws has closed the socket with the right code.
    webSocket.on('error', () => this.#writer.destroySoon());

    const closed = dependencies.protocol.opened(
      {
        protocol: webSocket.protocol,
        send: (message) => this.send([Buffer.from(message)]),
        close: (code, reason) => this.#close(code!, reason!),
        onMessage: (handle) => webSocket.on('message', (data: Buffer) => this.#receive(data, handle)),
      },
      this,
    );
    webSocket.on('close', () => {
      dependencies.connections.delete(this);
      for (const release of this.#releases) release();
      void closed();
    });
  }

  get #isOpen(): boolean {
    return this.#webSocket.readyState === this.#webSocket.OPEN;
  }

  /**
   * A browser can't set a WebSocket's headers, so the token may come in `connection_init`. No other header is taken
   * from there, because it would bypass any proxy that sets it.
   */
  async authenticate(parameters: Readonly<Record<string, unknown>> | undefined): Promise<void> {
    const { runtime, verifier, socketLimits } = this.#dependencies;
    const authorization =
      authorizationIn(parameters) ?? authorizationIn(parameters?.headers) ?? this.#headers.authorization;
    const headers = (this.#headers = { ...this.#headers, authorization });
    let caller: Caller | null = null;
    try {
      caller = await runInScope(createScope(runtime, { headers }), () => verifier.callerOf(authorization));
    } catch {
      // Each operation meets the same error, and reports it as a query would.
    }
    if (!this.#isOpen) return;
    const expire = (): void => this.interrupt('expired');
    const stopTimer =
      authorization && !caller
        ? runtime.clock.after(BAD_TOKEN_MS, expire)
        : whenExpired(runtime.clock, authorization, expire);
    if (stopTimer) this.#releases.push(stopTimer);
    try {
      this.#releases.push(socketLimits.takeFor(caller));
    } catch (error) {
      this.#close(CLOSE_CODES.busy, (error as Refusal).message);
    }
  }

  start(id: string, payload: SubscribePayload): SocketOperation {
    const { admission, admitting } = this.#dependencies;
    const operation = new SocketOperation(this.#dependencies, this, id, this.#headers);
    this.#operations.add(operation);
    void operation.ended.then(() => this.#operations.delete(operation));
    if (!this.#isOpen) return operation;
    const read = (): ReturnType<typeof checkedParameters> => checkedParameters({ ...payload });
    this.#waiting += 1;
    this.#applyBackpressure();
    void Promise.resolve(admitting.take({ callerId: this })).then((grant) => {
      const { promise: hasEntered, resolve: entered } = Promise.withResolvers<void>();
      void hasEntered.then(() => {
        (grant as Release)();
        this.#waiting -= 1;
        this.#applyBackpressure();
      });
      admission.enter({
        authorization: this.#headers.authorization,
        start: () => {
          entered();
          return operation.stream.open(read);
        },
        discard: entered,
        refuse: () => {
          entered();
          this.#close(CLOSE_CODES.busy, 'The server is overloaded.');
        },
      });
    });
    return operation;
  }

  congestion(): Promise<void> | undefined {
    return this.#writer.congestion();
  }

  send(parts: readonly Buffer[]): void {
    this.#frames.send(parts);
  }

  interrupt(reason: Interruption): void {
    const { code, message } = INTERRUPTIONS[reason];
    this.#close(CLOSE_CODES[reason], `${code}: ${message}`, reason);
  }

  #receive(data: Buffer, handle: (message: string) => Promise<void>): void {
    if (!this.#isOpen) return;
    this.#applyBackpressure();
    handle(readMessage(data) as string).catch(() => this.#close(CloseCode.BadRequest, 'Unexpected message'));
  }

  /** Stops reading from a client that sends without reading, whose responses would otherwise pile up here. */
  #applyBackpressure(): void {
    const congestion =
      this.#socket.writableLength > LIMITS.maxUnsentBytesPerSocket ? this.congestion() : undefined;
    if (!this.#isOpen || (!congestion && this.#waiting < LIMITS.maxWaitingPerSocket))
      return this.#webSocket.resume();
    this.#webSocket.pause();
    void congestion?.then(() => this.#applyBackpressure());
  }

  #close(code: number, text: string, reason?: Interruption): void {
    if (!this.#isOpen) return;
    for (const { stream } of this.#operations) stream.end(reason ?? 'left');
    this.#frames.flush();
    // A reason has at most 123 bytes, and graphql-ws quotes a client's id in one.
    this.#webSocket.close(code, text.replaceAll(/[^ -~]/g, '?').slice(0, 123));
    this.#webSocket.resume();
    this.#writer.destroySoon();
  }
}

/** graphql-ws takes a parsed message too. Its own parser would round long integers, and demand a persisted query's text. */
function readMessage(data: Buffer): unknown {
  try {
    const message = parseJson(data.toString());
    if (!isPlainObject(message)) return null;
    if (message.type === 'subscribe' && isPlainObject(message.payload)) message.payload.query ??= '';
    return message;
  } catch {
    return null;
  }
}

function authorizationIn(given: unknown): string | undefined {
  if (!isPlainObject(given)) return undefined;
  const value = Object.entries(given).find(([name]) => name.toLowerCase() === 'authorization')?.[1];
  return typeof value === 'string' ? value : undefined;
}
