import { UsageError } from '../../core/usage-error.ts';
import type { WebhookHeaders } from '../../signatures/webhook-signatures.ts';
import { digest } from '../storage/digest.ts';
import { encodeLoosely } from '../storage/stored-value.ts';
import type { Webhook, WebhookRequest } from './webhook.ts';

export type DefaultIdOf = (event: unknown, index: number) => string | undefined;

/**
 * Returns the id that the webhook's `id` option gives an event. An empty id counts as none and an object is refused,
 * because events that shared such an id would all be dropped as repeats of the first.
 */
export function idFromOption(
  { name, options }: Webhook,
  event: unknown,
  headers: WebhookHeaders,
): string | undefined {
  const id = (options.id?.(event, headers) ?? '') as string | number | bigint | object;
  if (typeof id === 'object')
    throw new UsageError(`The id of webhook '${name}' must return text, but returned an object.`);
  return String(id) || undefined;
}

/**
 * Chooses how the events of one request are identified where the `id` option gives no id. An event without an id is
 * never dropped.
 */
export function defaultIds(
  { options, scheme, sender }: Webhook,
  body: unknown,
  { headers, body: bytes }: WebhookRequest,
): DefaultIdOf {
  // Anyone can send an unverified event. If repeats were dropped, a forged one could suppress the real one.
  if (options.verify === 'unverified') return () => undefined;
  if (scheme?.idHeader) return (_, index) => `${headers[scheme.idHeader!.toLowerCase()]} ${index}`;
  const delivery = sender.deliveryHeader && headers[sender.deliveryHeader];
  // The prefix keeps this unsigned header from posing as an id that the application's `id` gives to another event.
  if (delivery) return (_, index) => `delivery ${delivery} ${index}`;
  // All empty bodies are alike, so their content can't show that one of them is a repeat.
  if (bytes.length === 0) return () => undefined;
  const byContent = (value: unknown): string =>
    digest(encodeLoosely([value, sender.kindHeaders?.map((name) => headers[name])]));
  // An unknown sender may repeat an event in another batch, so each event is identified by its own content.
  if (typeof options.verify !== 'string') return byContent;
  // A known sender puts one event in each request, so the whole body identifies it. The part that `events` picks,
  // such as a payment, may appear in many different events.
  const own: unknown = sender.idField && (Object(body) as Record<string, unknown>)[sender.idField];
  const whole = typeof own === 'string' ? own : byContent(body);
  return (_, index) => (index === 0 ? whole : `${whole} ${index}`);
}
