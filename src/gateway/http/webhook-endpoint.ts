import type { IncomingMessage, ServerResponse } from 'node:http';
import pLimit from 'p-limit';
import { stringifyJson } from '../../core/values/exact-json.ts';
import type { Runtime } from '../../core/runtime.ts';
import { createScope, runInScope } from '../../core/scope.ts';
import type { WebhookResponse, WebhookInbox } from '../../durable/webhooks/webhook-inbox.ts';
import { allWaiters, type Limiter } from '../../resilience/limiter.ts';
import { overloaded, type Refusal } from '../refusal.ts';
import { send } from './gateway-response.ts';
import { BodyReader } from './body-reader.ts';
import type { Endpoint } from './request-intake.ts';

/** Parsing and storing a body takes many times its size in memory, so larger ones than this go one at a time. */
const LARGE_BODY_BYTES = 1_000_000;

/** Serves one webhook. */
export class WebhookEndpoint implements Endpoint {
  readonly #runtime: Runtime;
  readonly #inbox: WebhookInbox;
  readonly #bodies: BodyReader;
  readonly #waiters: Limiter;
  readonly #oneAtATime = pLimit(1);

  constructor(runtime: Runtime, inbox: WebhookInbox) {
    this.#runtime = runtime;
    this.#inbox = inbox;
    this.#bodies = new BodyReader(inbox.webhook.bodyBytes);
    this.#waiters = allWaiters(runtime).child();
  }

  /** Never rejects. */
  async serve(request: IncomingMessage, response: ServerResponse, search: string): Promise<void> {
    const runtime = this.#runtime;
    const span = { kind: 'server', parent: request.headers } as const;
    // All requests to one webhook count as one caller, however many a sender or a stranger makes.
    const callerId = `webhook ${this.#inbox.webhook.name}`;
    const scope = createScope(runtime, { callerId });
    if (!this.#waiters.hasRoomFor(scope)) {
      runtime.events.emit('webhook.received', {
        webhook: this.#inbox.webhook.name,
        outcome: 'unavailable',
        count: 1,
      });
      return this.refuse(response, overloaded());
    }
    const leave = this.#waiters.enter(scope);
    const answer = await runInScope(scope, () =>
      runtime.tracer.span(callerId, span, () => this.#answer(request, search)),
    );
    leave();
    reply(response, answer);
  }

  refuse(response: ServerResponse, { status, message }: Refusal): void {
    reply(response, { status, body: message });
  }

  /** A body counts against the limit on memory until it is answered, as it may wait long for the database. */
  async #answer(request: IncomingMessage, search: string): Promise<WebhookResponse> {
    let reserved = 0;
    const reserve = (bytes: number): boolean => {
      const hasRoom = this.#bodies.reserve(bytes);
      if (hasRoom) reserved += bytes;
      return hasRoom;
    };
    try {
      const body = await this.#bodies.read(request);
      if (!reserve(body.length)) throw overloaded();
      const headers = request.headers as Record<string, string | undefined>;
      const query = Object.fromEntries(new URLSearchParams(search));
      const receive = (): Promise<WebhookResponse> =>
        this.#inbox.receive({ method: request.method!, query, headers, body }, reserve);
      return await (body.length > LARGE_BODY_BYTES ? this.#oneAtATime(receive) : receive());
    } catch (error) {
      const { status, message } = error as Refusal;
      const outcome = status === 413 ? 'tooLarge' : status === 503 ? 'unavailable' : 'unreadable';
      this.#runtime.events.emit('webhook.received', { webhook: this.#inbox.webhook.name, outcome, count: 1 });
      return { status, body: message };
    } finally {
      this.#bodies.release(reserved);
    }
  }
}

function reply(response: ServerResponse, { status, body }: WebhookResponse): void {
  const isText = typeof body === 'string';
  const headers = {
    'content-type': isText ? 'text/plain; charset=utf-8' : 'application/json',
    // A handshake echoes a stranger's text, which a browser must not take for HTML.
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
    ...(status === 503 && { 'retry-after': '1' }),
    ...(status === 405 && { allow: 'POST' }),
  };
  send(response, status, headers, isText ? body : stringifyJson(body));
}
