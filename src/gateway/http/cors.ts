import type { IncomingMessage, ServerResponse } from 'node:http';

const EXPOSED_HEADERS = 'Idempotent-Replayed, Retry-After, X-Request-Id';

/** Lets pages of the listed origins call the gateway. Tokens travel in a header, so cookies are never allowed. */
export function allowOrigins(
  origins: readonly string[],
  request: IncomingMessage,
  response: ServerResponse,
): void {
  if (origins.length === 0) return;
  response.setHeader('vary', 'Origin');
  const { origin, 'access-control-request-headers': wanted } = request.headers;
  if (origin === undefined || !origins.includes(origin)) return;
  response.setHeader('access-control-allow-origin', origin);
  response.setHeader('access-control-expose-headers', EXPOSED_HEADERS);
  if (request.method !== 'OPTIONS') return;
  response.setHeader('access-control-allow-methods', 'GET, POST');
  // A trusted page may send any header, because some that the gateway doesn't know may be forwarded to upstreams.
  response.setHeader(
    'access-control-allow-headers',
    wanted ?? 'Authorization, Content-Type, Idempotency-Key',
  );
  response.setHeader('access-control-max-age', '7200');
}
