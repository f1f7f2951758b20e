import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { FormattedExecutionResult, GraphQLFormattedError } from 'graphql';
import { Refusal } from '../refusal.ts';
import type { ResponseBuffer } from './response-buffer.ts';

/** A larger body may not fit the socket's buffer at once. */
const ONE_WRITE_BYTES = 16 * 1024;

export interface GatewayResponse {
  status: number;
  readonly headers: OutgoingHttpHeaders;
  readonly result: FormattedExecutionResult;
}

/** The response to a request that failed as a whole. `error` is what the client may see of `thrown`. */
export function failureResponse(thrown: unknown, error: GraphQLFormattedError): GatewayResponse {
  if (thrown instanceof Refusal) {
    const headers = { ...thrown.headers, ...(thrown.status === 503 && retryAfter(error)) };
    return { status: thrown.status, headers, result: { errors: [error] } };
  }
  // A project's own hook may refuse a request with an error meant for the client.
  const status = error.extensions?.code === 'INTERNAL_SERVER_ERROR' ? 500 : 200;
  return { status, headers: {}, result: { errors: [error], data: null } };
}

export function retryAfter({ extensions }: GraphQLFormattedError): OutgoingHttpHeaders {
  const ms = extensions?.retryAfterMs;
  return { 'retry-after': String(Math.max(1, Math.ceil(typeof ms === 'number' ? ms / 1000 : 1))) };
}

export function send(
  response: ServerResponse,
  status: number,
  headers: OutgoingHttpHeaders,
  body: string | Buffer,
  responseBuffer?: ResponseBuffer,
): void {
  // The host program may have answered first, such as at a timeout of its own.
  if (response.headersSent) return;
  const length = (headers['content-length'] = Buffer.byteLength(body));
  response.writeHead(status, headers);
  if (length <= ONE_WRITE_BYTES) return void response.end(body);
  const sent = responseBuffer?.hold(response.req.socket, length);
  // The response is ended only once it has been sent. Node takes a connection with an ended response for idle, and
  // draining would cut it off. A string is converted first, or Node would keep it beside its bytes.
  response.write(typeof body === 'string' ? Buffer.from(body) : body, () => {
    sent?.();
    response.end();
  });
}

export function sendText(response: ServerResponse, status: number, text: string): void {
  const headers = { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store' };
  send(response, status, headers, `${text}\n`);
}
