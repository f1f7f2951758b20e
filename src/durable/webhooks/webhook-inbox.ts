import type { DurableEvents } from '../../core/events/durable-events.ts';
import { keyOf } from '../../signatures/webhook-secrets.ts';
import { checkSignature, type WebhookHeaders } from '../../signatures/webhook-signatures.ts';
import { isTransient } from '../failure.ts';
import type { EngineContext } from '../engine-context.ts';
import { orderingKeyOf } from '../runs/queue/ordering-keys.ts';
import { newRunId, type Run, withDefaults } from '../runs/run.ts';
import type { RunStore } from '../runs/run-store.ts';
import { encodeEvent } from '../storage/stored-value.ts';
import type { TaskFacts } from '../tasks/task-runs.ts';
import { queueOf } from '../runs/queue/lanes.ts';
import { idFromOption, type DefaultIdOf, defaultIds } from './event-ids.ts';
import { inflate, parseBody } from './parse-body.ts';
import type { WebhookSettings } from './webhook-settings.ts';
import { InvalidEvent, type StoredEvent, type Webhook, type WebhookRequest } from './webhook.ts';
import { derivedId } from '../storage/digest.ts';

export interface WebhookResponse {
  readonly status: number;
  /** Text, or else JSON. */
  readonly body: string | object;
}

type Outcome = DurableEvents['webhook.received']['outcome'];

interface Verification {
  readonly signature: 'valid' | 'wrong' | 'stale';
  /** What a `verify` function threw, for the log: the fault may be its own. */
  readonly error?: unknown;
}

/** Limits one unverified request, because anyone may send it and each of its events becomes a run. */
const MAX_UNVERIFIED_EVENTS = 1_000;

const REFUSALS = {
  wrong: { status: 401, body: 'The signature is wrong.' },
  stale: { status: 401, body: 'The signed time is too far from ours.' },
  unreadable: {
    status: 400,
    body: 'The body is not an event in JSON or a form, in UTF-8 or its charset, or is nested too deeply.',
  },
  tooLarge: {
    status: 413,
    body: `The body is too large once it is inflated, or has over ${MAX_UNVERIFIED_EVENTS} unsigned events.`,
  },
  unavailable: { status: 503, body: 'The event could not be stored. Send it again.' },
  failed: { status: 500, body: 'The event could not be read. Send it again.' },
} satisfies Partial<Record<Outcome, WebhookResponse>>;

/** Verifies one webhook's requests, and stores their events as runs before it answers. */
export class WebhookInbox {
  readonly webhook: Webhook;
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #secrets: readonly string[];
  readonly #keys: readonly Buffer[];

  constructor(engine: EngineContext, runs: RunStore, { webhook, secrets }: WebhookSettings) {
    const { scheme } = webhook;
    this.webhook = webhook;
    this.#engine = engine;
    this.#runs = runs;
    this.#secrets = secrets;
    this.#keys = scheme ? secrets.map((secret) => keyOf(scheme, secret)!) : [];
  }

  /** Never rejects. `reserve` is asked for the memory that an inflated body takes, and says whether there is room. */
  async receive(request: WebhookRequest, reserve: (bytes: number) => boolean): Promise<WebhookResponse> {
    try {
      return await this.#receive(request, reserve);
    } catch (error) {
      return this.#refuse(isTransient(error) ? 'unavailable' : 'failed', error);
    }
  }

  async #receive(arrived: WebhookRequest, reserve: (bytes: number) => boolean): Promise<WebhookResponse> {
    const { options, sender, inflatedBytes } = this.webhook;
    const raw = { ...arrived, headers: sender.normalizeHeaders?.(arrived.headers) ?? arrived.headers };
    const request = inflate(raw, inflatedBytes);
    if (!request) return this.#refuse('tooLarge');
    if (request !== raw && !reserve(request.body.length)) return this.#refuse('unavailable');
    const isPost = request.method === 'POST';
    let checked: Verification = isPost ? await this.#verify(raw) : { signature: 'wrong' };
    // Some senders sign the compressed body, and others the uncompressed one.
    if (isPost && checked.signature === 'wrong' && request !== raw) checked = await this.#verify(request);
    const { signature, error } = checked;
    const verified = signature === 'valid';
    const body = verified ? bodyOf(request, sender.formField) : undefined;
    const handshakeResponse =
      (await options.handshake?.({ ...request, body, verified, secrets: this.#secrets })) ??
      sender.handshake?.(body);
    if (handshakeResponse !== undefined) {
      this.#emit('handshake');
      return { status: 200, body: handshakeResponse };
    }
    if (!isPost) return { status: 405, body: 'Send events with POST.' };
    if (signature !== 'valid') return this.#refuse(signature, error);
    if (body === undefined) return this.#refuse('unreadable');

    const runs: Run[] = [];
    const defaultIdOf = defaultIds(this.webhook, body, request);
    for (const event of options.events?.(body as never, request.headers) ?? [body]) {
      if (options.verify === 'unverified' && runs.length === MAX_UNVERIFIED_EVENTS)
        return this.#refuse('tooLarge');
      const run = await this.#runOf(event, request.headers, runs.length, defaultIdOf);
      if (!run) return this.#refuse('unreadable');
      runs.push(run);
    }
    const stored = runs.length > 0 ? await this.#runs.add(runs) : 0;
    this.#emit('stored', stored);
    this.#emit('repeated', runs.length - stored);
    this.#emit('ignored', runs.length === 0 ? 1 : 0);
    return { status: 200, body: options.answer ?? '' };
  }

  async #verify(request: WebhookRequest): Promise<Verification> {
    const { scheme, options, windowMs: ms } = this.webhook;
    if (scheme)
      return {
        signature: checkSignature(scheme, this.#keys, request, { nowMs: this.#engine.time.real(), ms }),
      };
    if (typeof options.verify !== 'function') return { signature: 'valid' };
    try {
      // Only `true` counts, so that a function which returns something else by mistake lets nobody in.
      const result: unknown = await options.verify(request, this.#secrets);
      return { signature: result === true ? 'valid' : 'wrong' };
    } catch (error) {
      if (isTransient(error)) throw error;
      return { signature: 'wrong', error };
    }
  }

  /**
   * Builds the task run for one event. An event that fails the schema is kept, to become a dead letter, unless it is
   * unverified: then anyone may have sent it, and the result is undefined.
   */
  async #runOf(
    event: unknown,
    requestHeaders: WebhookHeaders,
    index: number,
    defaultIdOf: DefaultIdOf,
  ): Promise<Run<TaskFacts> | undefined> {
    const { time } = this.#engine;
    const { name, options, sender, task, rememberMs } = this.webhook;
    const checked = await this.webhook.check(event).then(
      (value) => ({ value }),
      (error: unknown) => (error instanceof InvalidEvent ? undefined : Promise.reject(error as Error)),
    );
    if (!checked && options.verify === 'unverified') return undefined;

    const names = [
      ...(sender.kindHeaders ?? []),
      ...(options.headers ?? []).map((each) => each.toLowerCase()),
    ];
    const stored = {
      event,
      headers: Object.fromEntries(
        names.flatMap((each) => (requestHeaders[each] === undefined ? [] : [[each, requestHeaders[each]]])),
      ),
    } satisfies StoredEvent;
    const id =
      (checked && idFromOption(this.webhook, checked.value, requestHeaders)) ?? defaultIdOf(event, index);
    const key = checked && options.key?.(checked.value);
    const generated = newRunId(time.now());
    return withDefaults({
      id: id === undefined ? generated.id : derivedId(JSON.stringify([task.name, id])),
      kind: 'task',
      name: task.name,
      queue: queueOf('task', task.name),
      orderingKey: orderingKeyOf([name], key == null ? null : String(key), `The key of webhook '${name}'`),
      // The webhook's limits on size and depth apply here, because a task's limit is below what GitHub sends.
      input: encodeEvent(stored, `An event of webhook '${name}'`),
      // The events of a batch are created a microsecond apart, which keeps their order.
      createdAt: generated.createdAt + index / 1000,
      facts: {
        attempt: 1,
        ...this.#runs.newFacts(id !== undefined),
        keepMs: id === undefined ? undefined : rememberMs,
      },
    });
  }

  #refuse(outcome: keyof typeof REFUSALS, error?: unknown): WebhookResponse {
    this.#emit(outcome, 1, error);
    return REFUSALS[outcome];
  }

  #emit(outcome: Outcome, count = 1, error?: unknown): void {
    if (count > 0)
      this.#engine.runtime.events.emit('webhook.received', {
        webhook: this.webhook.name,
        outcome,
        count,
        error,
      });
  }
}

function bodyOf(request: WebhookRequest, formField: string | undefined): unknown {
  try {
    return parseBody(request, formField);
  } catch {
    return undefined;
  }
}
