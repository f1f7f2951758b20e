import { type Duration, milliseconds } from '../../core/values/duration.ts';
import type { FromEnv } from '../../core/settings/settings-reader.ts';
import { UsageError } from '../../core/usage-error.ts';
import { HMAC_SCHEMES, type HmacScheme, type SchemeName } from '../../signatures/hmac-schemes.ts';
import type { WebhookHeaders } from '../../signatures/webhook-signatures.ts';
import { placesOf, type Schema, validate } from '../../upstream/definition/schema.ts';
import { Definition } from '../definition.ts';
import { positiveInteger } from '../option-checks.ts';
import { Task, type TaskContext, type TaskOptions } from '../tasks/task.ts';
import { type SenderProfile, SENDER_PROFILES } from './sender-profiles.ts';

const DEFAULT_BODY_BYTES = 1_000_000;

export interface WebhookRequest {
  readonly method: string;
  readonly query: Readonly<Record<string, string>>;
  readonly headers: WebhookHeaders;
  /** The raw bytes of the body. */
  readonly body: Buffer;
}

export interface Handshake extends Omit<WebhookRequest, 'body'> {
  readonly verified: boolean;
  /** Parsed, and only for a verified request. */
  readonly body: unknown;
  readonly secrets: readonly string[];
}

export interface WebhookContext extends TaskContext {
  /**
   * The headers that name the event's kind at its sender, and those that the `headers` option lists. No signature
   * covers them.
   */
  readonly headers: WebhookHeaders;
}

export interface WebhookOptions<Event> extends Partial<
  Pick<TaskOptions<never>, 'retry' | 'concurrency' | 'backlogAlarm' | 'timeout' | 'idempotent'>
> {
  /** With 'unverified' anyone can send events, so take them only as a hint to look something up. */
  readonly verify:
    | SchemeName
    | HmacScheme
    | ((request: WebhookRequest, secrets: readonly string[]) => boolean | Promise<boolean>)
    | 'unverified';
  /** Default `NAME_WEBHOOK_SECRET`. Several are separated by commas. */
  readonly secret?: FromEnv;
  /** How far a signed time may be from ours, either way. Default 5 minutes. */
  readonly window?: Duration;
  /** Checks and types each event. One that it refuses becomes a dead letter. */
  readonly event?: Schema<unknown, Event>;
  /** The events in a parsed body: several for a batch, and none for a kind that is of no interest. Default: the body. */
  events?(body: never, headers: WebhookHeaders): readonly unknown[];
  /** A repeat of an id is dropped. Default: the sender's own, or else a hash of the event. It gets all the headers. */
  id?(event: NoInfer<Event>, headers: WebhookHeaders): string | undefined;
  /** How long ids are remembered. Default 35 days. */
  readonly remember?: Duration;
  /** Events with one key are handled one at a time, in the order of their arrival. */
  key?(event: NoInfer<Event>): string | undefined;
  /** Further headers for the handler. */
  readonly headers?: readonly string[];
  /** What it returns, as text or JSON, is the whole answer, and nothing is stored. */
  handshake?(request: Handshake): string | object | undefined | Promise<string | object | undefined>;
  /** The body of the 200, for a sender that expects one. */
  readonly answer?: string;
  /** Default 25 MiB for GitHub, 10 MiB for Shopify, and 1 MB for other senders and for a compressed body's content. */
  readonly bodyBytes?: number;
  run(event: NoInfer<Event>, context: WebhookContext): unknown;
  /** Runs before the dead letter of an event that `event` has accepted. */
  onExhausted?(event: NoInfer<Event>, context: WebhookContext & { readonly error: unknown }): unknown;
}

/**
 * The payload of a webhook's task. The event is stored as it came, so that a corrected schema can read a dead letter.
 */
export interface StoredEvent {
  readonly event: unknown;
  readonly headers: WebhookHeaders;
}

export class Webhook<Event = unknown> extends Definition {
  readonly options: WebhookOptions<Event>;
  /** The signature scheme. It is undefined if `verify` is a function or 'unverified'. */
  readonly scheme: HmacScheme | undefined;
  readonly sender: SenderProfile;
  readonly windowMs: number;
  readonly rememberMs: number;
  readonly bodyBytes: number;
  /** The limit on a compressed body's size after decompression. */
  readonly inflatedBytes: number;
  /** The task that handles this webhook's events. */
  readonly task: Task<StoredEvent>;

  constructor(name: string, options: WebhookOptions<Event>) {
    super(name);
    const { verify, retry = { attempts: 25 }, concurrency, backlogAlarm, timeout, idempotent } = options;
    this.options = options;
    this.scheme = schemeOf(name, verify);
    this.sender = (typeof verify === 'string' && SENDER_PROFILES[verify]) || {};
    this.windowMs = milliseconds(options.window ?? '5m', `The window of webhook '${name}'`);
    this.rememberMs = milliseconds(options.remember ?? '35d', `The remember of webhook '${name}'`);
    this.bodyBytes = positiveInteger(
      options.bodyBytes ?? this.sender.bodyBytes ?? DEFAULT_BODY_BYTES,
      `The bodyBytes of webhook '${name}'`,
    );
    // A body is decompressed before it is verified. With a sender's larger default, anyone could cost us much memory
    // with a few bytes.
    this.inflatedBytes = options.bodyBytes ?? DEFAULT_BODY_BYTES;
    this.task = new Task(`webhook.${name}`, {
      retry,
      concurrency,
      backlogAlarm,
      timeout,
      idempotent,
      run: async ({ event, headers }, context) =>
        options.run(await this.check(event), Object.assign(context, { headers })),
      onExhausted: async ({ event, headers }, context) => {
        const checked = await validate(options.event, event);
        if (!checked.issues)
          await options.onExhausted?.(checked.value as Event, Object.assign(context, { headers }));
      },
    });
  }

  async check(event: unknown): Promise<Event> {
    const checked = await validate(this.options.event, event);
    if (checked.issues)
      throw new InvalidEvent(
        `The event is not what webhook '${this.name}' expects, at ${placesOf(checked.issues)}.`,
      );
    return checked.value as Event;
  }
}

export class InvalidEvent extends Error {
  override name = 'InvalidEvent';
}

function schemeOf(name: string, verify: WebhookOptions<unknown>['verify']): HmacScheme | undefined {
  if (verify === 'unverified' || typeof verify === 'function') return undefined;
  const scheme: HmacScheme | undefined =
    typeof verify === 'string' && Object.hasOwn(HMAC_SCHEMES, verify)
      ? HMAC_SCHEMES[verify]
      : (verify as HmacScheme);
  if (typeof scheme?.header !== 'string') {
    const names = Object.keys(HMAC_SCHEMES).map((each) => `'${each}'`);
    throw new UsageError(
      `The verify of webhook '${name}' must be ${names.join(', ')}, an HMAC's { header }, a function or 'unverified'.`,
    );
  }
  for (const [part, isUsed] of [
    ['{timestamp}', scheme.timestamp],
    ['{id}', scheme.idHeader],
  ] as const) {
    if (Boolean(isUsed) !== (scheme.before ?? '').includes(part))
      throw new UsageError(
        `The verify of webhook '${name}' must both read and sign its ${part}, or do neither.`,
      );
  }
  return scheme;
}

/** Receives a sender's events at /webhooks/NAME. Each is verified and stored, and then handled as a task is. */
export function webhook<Event = unknown>(name: string, options: WebhookOptions<Event>): Webhook<Event> {
  return new Webhook(name, options);
}
