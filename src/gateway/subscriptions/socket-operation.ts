import type { IncomingHttpHeaders } from 'node:http';
import type { GraphQLFormattedError } from 'graphql';
import type { GatewayResponse } from '../http/gateway-response.ts';
import type { Interruptible, Interruption, ResultSink, StreamDependencies } from './stream-dependencies.ts';
import { StreamedOperation } from './streamed-operation.ts';

const DONE = { done: true, value: undefined } as const;
const SUFFIX = Buffer.from('}');

export interface OperationSocket extends Interruptible {
  congestion(): Promise<void> | undefined;
  /** Sends one message, which is these parts in a row. */
  send(parts: readonly Buffer[]): void;
}

/**
 * One operation on a WebSocket. graphql-ws sees an iterator that only ends or fails. Events bypass it and go straight
 * to the socket, so that no other event can take the room between our finding it and writing.
 */
export class SocketOperation implements ResultSink, AsyncIterableIterator<never> {
  readonly transport = 'websocket';
  readonly stream: StreamedOperation;
  errors: readonly GraphQLFormattedError[] | undefined;
  readonly #socket: OperationSocket;
  readonly #prefix: Buffer;
  readonly #end = Promise.withResolvers<void>();

  constructor(
    dependencies: StreamDependencies,
    socket: OperationSocket,
    id: string,
    headers: IncomingHttpHeaders,
  ) {
    this.#socket = socket;
    this.#prefix = Buffer.from(`{"id":${JSON.stringify(id)},"type":"next","payload":`);
    this.stream = new StreamedOperation(dependencies, this, headers);
  }

  get ended(): Promise<void> {
    return this.#end.promise;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<never>> {
    await this.ended;
    if (this.errors) throw new Error('The operation failed.');
    return DONE;
  }

  async return(): Promise<IteratorResult<never>> {
    this.stream.end('left');
    this.#end.resolve();
    return DONE;
  }

  congestion(): Promise<void> | undefined {
    return this.#socket.congestion();
  }

  begin(): void {}

  send(json: Buffer): void {
    this.#socket.send([this.#prefix, json, SUFFIX]);
  }

  complete(): void {
    this.#end.resolve();
  }

  fail({ result }: GatewayResponse): void {
    this.errors = result.errors;
    this.#end.resolve();
  }

  interrupt(reason: Interruption): void {
    this.#socket.interrupt(reason);
  }
}
