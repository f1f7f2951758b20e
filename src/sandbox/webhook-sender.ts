import { setTimeout } from 'node:timers/promises';
import { request } from 'undici';
import { systemClock } from '../core/clock.ts';
import { stringifyJson } from '../core/values/exact-json.ts';
import {
  DELIVERY_HEADERS,
  HMAC_SCHEMES,
  type HmacScheme,
  type SchemeName,
} from '../signatures/hmac-schemes.ts';
import { signWebhook } from '../signatures/webhook-signatures.ts';
import type { WebhookFault } from './fault.ts';

/** The pauses double, so all the tries span about 25 s. */
const TRIES = 9;
const FIRST_PAUSE_MS = 100;
const TIMEOUT_MS = 5_000;

export interface StandInWebhook {
  /** The name of the application's webhook. By default it is the stand-in's name. */
  readonly name?: string;
  readonly scheme: SchemeName | HmacScheme;
}

export interface SendOptions {
  /** The event's id. By default a new one is generated. */
  readonly id?: string;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Decides when, and how often, to call `deliver`. */
export type RouteWebhook = (name: string, deliver: () => Promise<unknown>) => void;

/** Sends one stand-in's webhooks as a real sender does: signed, to any replica, and again until it gets a 2xx. */
export class WebhookSender {
  readonly name: string;
  readonly scheme: HmacScheme;
  readonly secret: string;
  /** The URLs of the application's replicas. */
  targets: readonly string[] = [];
  readonly #deliveryHeader: string | undefined;
  readonly #route: RouteWebhook | undefined;
  readonly #sending = new Set<Promise<unknown>>();
  readonly #held = new Set<() => void>();
  readonly #stopped = new AbortController();
  #sent = 0;

  constructor(
    name: string,
    scheme: StandInWebhook['scheme'],
    secretFor: (scheme: HmacScheme) => string,
    route?: RouteWebhook,
  ) {
    this.#route = route;
    this.name = name;
    this.scheme = typeof scheme === 'string' ? HMAC_SCHEMES[scheme] : scheme;
    this.#deliveryHeader = typeof scheme === 'string' ? DELIVERY_HEADERS[scheme] : undefined;
    this.secret = secretFor(this.scheme);
  }

  /** Resolves once the webhook is answered or given up. It never rejects. */
  send(
    event: unknown,
    { id = `msg_${crypto.randomUUID()}`, headers }: SendOptions,
    fault?: WebhookFault,
    after?: Promise<unknown>,
  ): Promise<unknown> {
    const body = Buffer.from(stringifyJson(event));
    const post = (): Promise<void> => this.#deliver(body, id, headers);
    const deliver = async (): Promise<unknown> =>
      this.#route ? this.#route(this.name, post) : this.#track(Promise.resolve(after).then(post));
    if (fault?.delivery === 'never') return Promise.resolve();
    if (fault?.delivery === 'twice') return Promise.all([deliver(), deliver()]);
    if (fault?.delivery !== 'late') return deliver();
    return new Promise((resolve) => {
      const stopTimer = fault.ms === undefined ? undefined : systemClock.after(fault.ms, () => release());
      const release = (): void => {
        stopTimer?.();
        this.#held.delete(release);
        resolve(deliver());
      };
      this.#held.add(release);
    });
  }

  /** Sends the webhooks that a `late` fault is holding back. */
  release(): void {
    for (const release of this.#held) release();
  }

  async delivered(): Promise<void> {
    while (this.#sending.size > 0) await Promise.all(this.#sending);
  }

  async stop(): Promise<void> {
    this.#stopped.abort();
    this.release();
    await this.delivered();
  }

  #track(sending: Promise<unknown>): Promise<unknown> {
    this.#sending.add(sending);
    return sending.finally(() => this.#sending.delete(sending));
  }

  async #deliver(body: Buffer, id: string, more: SendOptions['headers']): Promise<void> {
    const stopped = this.#stopped.signal;
    for (let tries = 0; tries < TRIES && this.targets.length > 0 && !stopped.aborted; tries += 1) {
      if (tries > 0)
        await setTimeout(FIRST_PAUSE_MS * 2 ** (tries - 1), undefined, { signal: stopped }).catch(() => {});
      const url = new URL(`/webhooks/${this.name}`, this.targets[this.#sent++ % this.targets.length]);
      const headers = {
        'content-type': 'application/json',
        ...(this.#deliveryHeader && { [this.#deliveryHeader]: id }),
        ...more,
        ...signWebhook(this.scheme, this.secret, body, id, Date.now()),
      };
      const signal = AbortSignal.any([stopped, AbortSignal.timeout(TIMEOUT_MS)]);
      const answer = await request(url, { method: 'POST', headers, body, signal, reset: true }).catch(
        () => undefined,
      );
      await answer?.body.dump().catch(() => {});
      if (answer && answer.statusCode < 300) return;
    }
  }
}
