import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { print } from 'graphql-sse';
import type { CancelTimer } from '../../core/clock.ts';
import { currentScope } from '../../core/scope.ts';
import { whenExpired } from '../auth/token-verifier.ts';
import { type GatewayResponse, send } from '../http/gateway-response.ts';
import type { BodyReader } from '../http/body-reader.ts';
import { PLAIN_JSON } from '../http/media-type.ts';
import { readParameters } from '../http/read-parameters.ts';
import { badRequest } from '../refusal.ts';
import { checkOrigin } from './origin.ts';
import { StreamWriter } from './stream-writer.ts';
import {
  type Interruption,
  INTERRUPTIONS,
  type ResultSink,
  type StreamDependencies,
} from './stream-dependencies.ts';
import { StreamedOperation } from './streamed-operation.ts';

/** graphql-sse's client reconnects only if the end finds it waiting, and not still busy with the last event. */
const PAUSE_BEFORE_END_MS = 50;
const COMPLETE = print({ event: 'complete', data: null });
const EVENT_START = Buffer.from('event: next\ndata: ');
const EVENT_END = Buffer.from('\n\n');

/**
 * One operation in the "distinct connections" mode of graphql-sse's protocol. The library's own handler isn't used: it
 * queues without bound for a reader that has stopped.
 */
export class EventStream implements ResultSink {
  readonly transport = 'sse';
  readonly #dependencies: StreamDependencies;
  readonly #request: IncomingMessage;
  readonly #response: ServerResponse;
  readonly #writer: StreamWriter;
  readonly #stream: StreamedOperation;
  #stopExpiry: CancelTimer | undefined;

  constructor(dependencies: StreamDependencies, request: IncomingMessage, response: ServerResponse) {
    this.#dependencies = dependencies;
    this.#request = request;
    this.#response = response;
    this.#writer = new StreamWriter(
      dependencies.runtime.clock,
      dependencies.responseBuffer,
      request.socket,
      response,
    );
    this.#stream = new StreamedOperation(dependencies, this, request.headers);
    response.on('close', () => {
      this.#stream.end('left');
      this.#release();
    });
  }

  open(search: string, bodies: BodyReader): Promise<void> {
    this.#dependencies.connections.add(this);
    return this.#stream.open(() => {
      // A pipelined response would get no event when its connection closes.
      if (!this.#response.socket) throw badRequest('A stream cannot be pipelined behind another request.');
      // Neither EventSource nor Hive Gateway can send a header that forces a preflight.
      if (this.#request.method === 'GET') checkOrigin(this.#dependencies.corsOrigins, this.#request);
      return readParameters(this.#request, search, bodies, true);
    });
  }

  congestion(): Promise<void> | undefined {
    return this.#writer.congestion();
  }

  begin(): void {
    this.#writeHead({ 'x-request-id': currentScope()!.id });
    this.#response.on('drain', () => this.#writer.noteAlive());
    this.#writer.keepAlive(() => {
      if (this.congestion()) return;
      this.#writer.noteAlive();
      this.#response.write(':\n\n');
    });
    const { authorization } = this.#request.headers;
    this.#stopExpiry = whenExpired(this.#dependencies.runtime.clock, authorization, () =>
      this.interrupt('expired'),
    );
  }

  send(json: Buffer): void {
    this.#writer.write([EVENT_START, json, EVENT_END]);
  }

  complete(): void {
    this.#release();
    // The reader may be slow, and is still owed all that was written.
    this.#writer.keepAlive(() => {});
    this.#response.end(COMPLETE);
  }

  /**
   * The protocol puts an operation's errors inside the stream. An HTTP status is only for faults of the request
   * itself.
   */
  fail({ status, headers, result }: GatewayResponse): void {
    const aboutOperation =
      status === 200 || (status === 400 && result.errors![0]!.extensions?.code !== 'BAD_REQUEST');
    if (!this.#response.headersSent && !aboutOperation) {
      this.#release();
      return send(this.#response, status, { ...headers, 'content-type': PLAIN_JSON }, JSON.stringify(result));
    }
    this.#writeHead({ 'x-request-id': headers['x-request-id'] });
    this.send(this.#dependencies.encoder.encode(result));
    this.complete();
  }

  /** A stream that ends without `complete` tells the client to reconnect. */
  interrupt(reason: Interruption): void {
    this.#stream.end(reason);
    this.#release();
    this.#writeHead();
    const { code, message } = INTERRUPTIONS[reason];
    // Hive Gateway would take a silent end for completion. EventSource ignores this event, and graphql-sse's client,
    // which wouldn't, uses POST.
    if (this.#request.method === 'GET')
      this.#response.write(
        `event: interrupted\ndata: ${JSON.stringify({ errors: [{ message, extensions: { code } }] })}\n\n`,
      );
    this.#dependencies.runtime.clock.after(PAUSE_BEFORE_END_MS, () => this.#response.end());
    this.#writer.destroySoon();
  }

  #writeHead(more?: OutgoingHttpHeaders): void {
    if (this.#response.headersSent) return;
    this.#response.writeHead(200, {
      'content-type': 'text/event-stream; charset=utf-8',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
      ...more,
    });
    this.#response.write(':\n\n');
  }

  #release(): void {
    this.#stopExpiry?.();
    this.#dependencies.connections.delete(this);
  }
}
