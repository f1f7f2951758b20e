import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Runtime } from '../../core/runtime.ts';
import { Admission } from '../admission/admission.ts';
import { badRequest, overloaded, Refusal } from '../refusal.ts';
import { refuseBody } from './body-reader.ts';

const DRAIN_POLL_MS = 10;

const BODY_CONSUMED =
  "The request's body was read before it reached Breakwater, which needs the bytes as they were sent. " +
  'In Express, mount the handler before express.json() and every other body parser. ' +
  "In Fastify, mount it in a plugin that replaces the content type parsers. See Breakwater's docs/guides/handlers.md.";

export interface Endpoint {
  /** Resolves when the work has ended, and never rejects. */
  serve(request: IncomingMessage, response: ServerResponse, search: string): Promise<void>;
  /** Answers a request of which nothing has run. */
  refuse(response: ServerResponse, refusal: Refusal): void;
}

/**
 * Every handler's requests pass through here, which admits them, times slow senders out and drains them. It works on
 * single requests and sets nothing on a server, because the server may be the host program's.
 */
export class RequestIntake {
  readonly admission: Admission;
  readonly #runtime: Runtime;
  readonly #receiveMs: number;
  /** Responses are tracked by connection, because a pipelined response gets no event when its connection closes. */
  readonly #lastResponses = new Map<Socket, ServerResponse>();
  readonly #overloaded = overloaded();
  #stopped: Refusal | undefined;

  constructor(runtime: Runtime, receiveMs: number) {
    this.#runtime = runtime;
    this.#receiveMs = receiveMs;
    this.admission = new Admission(runtime);
  }

  get isClosed(): boolean {
    return this.#stopped !== undefined;
  }

  /** The last response of each connection, if it has not been sent whole. */
  get unfinished(): ServerResponse[] {
    return [...this.#lastResponses.values()].filter((response) => !response.writableFinished);
  }

  /** Makes a drain wait for this response. */
  track({ socket }: IncomingMessage, response: ServerResponse): void {
    if (!this.#lastResponses.has(socket)) {
      if (socket.destroyed) return;
      socket.once('close', () => this.#lastResponses.delete(socket));
      this.admission.noteConnection();
    }
    this.#lastResponses.set(socket, response);
  }

  admit(endpoint: Endpoint, request: IncomingMessage, response: ServerResponse, search: string): void {
    if (this.#stopped) return endpoint.refuse(response, this.#stopped);
    this.track(request, response);
    this.admission.enter({
      authorization: request.headers.authorization,
      start: () => this.#start(endpoint, request, response, search),
      discard: () => request.resume(),
      refuse: () => {
        this.#timeSender(request, response);
        endpoint.refuse(response, this.#overloaded);
      },
    });
  }

  /** Every later request gets 503. */
  close(): void {
    this.#stopped ??= overloaded('The server is stopping');
  }

  /** Resolves when all that was admitted has ended. What is unanswered after `graceMs` is cut off. */
  async drain(graceMs: number, hasOtherWork: () => boolean): Promise<void> {
    const { admission } = this;
    const giveUpAt = performance.now() + graceMs;
    // A mutation whose client has left is still running, though it has no response.
    const isBusy = (): boolean =>
      admission.running + admission.waiting > 0 || this.unfinished.length > 0 || hasOtherWork();
    while (isBusy() && performance.now() < giveUpAt) await sleep(DRAIN_POLL_MS);
    this.close();
    for (const response of this.unfinished) response.destroy();
  }

  #start(
    endpoint: Endpoint,
    request: IncomingMessage,
    response: ServerResponse,
    search: string,
  ): Promise<void> {
    // A request is not run if its client left while it was queued, or if the host has answered it.
    if (request.socket.destroyed || response.destroyed || response.headersSent) return Promise.resolve();
    this.#timeSender(request, response);
    if (!request.readableDidRead && !request.readableEncoding)
      return endpoint.serve(request, response, search);
    this.#runtime.events.emit('gateway.bodyConsumed', { remedy: BODY_CONSUMED });
    // The fault is the server's, and this status makes a webhook's sender try again after it has been mended.
    endpoint.refuse(response, new Refusal(500, 'INTERNAL_SERVER_ERROR', BODY_CONSUMED));
    return Promise.resolve();
  }

  /** This also covers the rest of a body that was refused, which Node goes on reading. */
  #timeSender(request: IncomingMessage, response: ServerResponse): void {
    if (request.complete) return;
    const timer = setTimeout(() => {
      if (request.complete) return;
      const problem = `The request took more than ${this.#receiveMs} ms to arrive (the "receiveMs" limit).`;
      const wasBeingRead = refuseBody(request, badRequest(problem, 408));
      if (wasBeingRead && !response.headersSent) response.setHeader('connection', 'close');
      else request.destroy();
    }, this.#receiveMs).unref();
    request.once('close', () => clearTimeout(timer));
  }
}
