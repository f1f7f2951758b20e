import type { IncomingMessage } from 'node:http';
import { Refusal } from '../refusal.ts';

/** A browser opens a stream to any site without a preflight, so the Origin header is checked here. */
export function checkOrigin(allowed: readonly string[], { headers }: IncomingMessage): void {
  const { origin, host } = headers;
  const trusted =
    origin === undefined
      ? headers['sec-fetch-mode'] !== 'no-cors'
      : allowed.includes(origin) || (host !== undefined && URL.parse(origin)?.host === host.toLowerCase());
  if (!trusted)
    throw new Refusal(
      403,
      'FORBIDDEN',
      'Pages of this origin may not subscribe. CORS_ORIGINS lists those that may.',
    );
}
