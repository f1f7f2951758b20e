import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Runtime } from '../../core/runtime.ts';
import type { WebhookInbox } from '../../durable/webhooks/webhook-inbox.ts';
import { sendText } from './gateway-response.ts';
import type { RequestIntake } from './request-intake.ts';
import { pathOf, splitUrl } from './split-url.ts';
import { WebhookEndpoint } from './webhook-endpoint.ts';

/** A Node request listener for `/webhooks/NAME`. Other paths go to `next`, or get 404 if there is none. */
export type WebhookHandler = (request: IncomingMessage, response: ServerResponse, next?: () => void) => void;

const WEBHOOK_PATH = /\/webhooks\/([^/]+)$/;

export function webhookHandler(
  runtime: Runtime,
  intake: RequestIntake,
  inboxes: ReadonlyMap<string, WebhookInbox>,
): WebhookHandler {
  const endpoints = new Map([...inboxes].map(([name, inbox]) => [name, new WebhookEndpoint(runtime, inbox)]));
  return (request, response, next) => {
    // Express takes the mount path out of `url`, and that may include `/webhooks`.
    const { url, originalUrl = url } = request as { url: string; originalUrl?: string };
    const path = pathOf(url);
    const match = WEBHOOK_PATH.exec(path) ?? WEBHOOK_PATH.exec(pathOf(originalUrl));
    // Middleware sees every request, so a longer path, such as /settings/webhooks/NAME, is the host's own. Without
    // `next`, the host has routed the request here, under any prefix.
    const endpoint = match && (!next || match[0].endsWith(path)) && endpoints.get(match[1]!);
    if (endpoint) intake.admit(endpoint, request, response, splitUrl(url).search);
    else if (next) next();
    else sendText(response, 404, 'Not found. A webhook is at /webhooks/NAME.');
  };
}
