import type { ASTNode } from 'graphql';
import { type Duration, milliseconds } from '../../core/values/duration.ts';
import { stringifyJson } from '../../core/values/exact-json.ts';
import { UsageError } from '../../core/usage-error.ts';
import { signWebhook } from '../../signatures/webhook-signatures.ts';
import type { Db } from '../../database/db.ts';
import type { CrashEnding, RecoveryOptions } from '../../durable/test-driver.ts';
import type { Definition } from '../../durable/definition.ts';
import type { Durable } from '../../durable/durable.ts';
import type { Webhook } from '../../durable/webhooks/webhook.ts';
import type { Signal } from '../../durable/workflows/definitions/signal.ts';
import type { Sandbox } from '../../sandbox/public.ts';
import { assemble, type Assembly } from '../assemble.ts';
import {
  sendTestRequest,
  streamTestRequest,
  type TestAnswer,
  type TestRequest,
  type UncheckedData,
} from './test-request.ts';
import { readTestOptions, type TestAppOptions } from './test-options.ts';
import { TestUpstreams } from './test-upstreams.ts';

/** Starts the project in this process, on free ports. It uses its stand-ins (fake upstreams) and an empty in-memory database. */
export async function startTestApp(given: TestAppOptions = {}): Promise<TestApp> {
  const { options, settings } = await readTestOptions(given);
  return new TestApp(
    await assemble({ ...options, harness: new TestUpstreams(settings, options.environment!) }),
  );
}

export class TestApp implements AsyncDisposable {
  readonly db: Db;
  /** Enqueues runs and sends signals in a transaction of your own. */
  readonly within: Assembly['within'];
  readonly #app: Assembly;

  constructor(app: Assembly) {
    this.db = app.db;
    this.within = app.within;
    this.#app = app;
  }

  /** The GraphQL endpoint, for a client of your own. Without a schema, it is the origin of the webhooks. */
  get url(): string {
    if (this.#app.url) return this.#app.url;
    throw new UsageError('This application has neither a schema nor a webhook, so it has no URL.');
  }

  /** Injects faults into the stand-ins, and shows their state and what they were sent. */
  get sandbox(): Sandbox {
    if (this.#app.sandbox) return this.#app.sandbox;
    throw new UsageError(
      'No stand-in is running. List one in `definitions` or export one from sandbox/, and leave its NAME_URL unset.',
    );
  }

  request<Data = UncheckedData>(
    operation: string | ASTNode,
    options?: TestRequest,
  ): Promise<TestAnswer<Data>> {
    return sendTestRequest(this.#app, operation, options);
  }

  /**
   * Starts a subscription at the first `next()`. It ends when the loop over it is left, or when the application stops.
   */
  subscribe<Data = UncheckedData>(
    operation: string | ASTNode,
    options?: TestRequest,
  ): AsyncGenerator<TestAnswer<Data>, void> {
    return streamTestRequest(this.#app, operation, options);
  }

  /** Ends every fault, and closes the breakers that they opened, so that the next call goes through. */
  async heal(): Promise<void> {
    const { upstreams } = this.#app;
    await this.sandbox.heal();
    for (const { name } of upstreams.status()) {
      upstreams.forceBreaker(name, undefined, 'closed');
      upstreams.forceBreaker(name, undefined, 'automatic');
    }
  }

  /** Runs code as a request would, so that it can call upstreams and start sagas. */
  run<T>(work: () => T): T {
    return this.#app.run(work);
  }

  /** Tries each waiting task once, due or not: those of one task, or all. Returns how many it tried. */
  runTasks(task?: Definition | string): Promise<number> {
    return this.#durable.runTasks(task);
  }

  /** Runs a schedule or a reconciliation now, and throws what it throws. */
  runSchedule(schedule: Definition | string): Promise<void> {
    return this.#durable.runSchedule(schedule);
  }

  /** Resumes each workflow and saga that waits to try a step again, due or not. Returns how many. */
  recoverSagas(options?: RecoveryOptions): Promise<number> {
    return this.#durable.recoverSagas(options);
  }

  /**
   * Advances the clock of workflows and tasks, and runs each of them when it is due. With 0, it runs what is due now,
   * such as the stand-ins' webhooks.
   */
  async skipTime(duration: Duration): Promise<void> {
    await this.#app.sandbox?.webhooksDelivered();
    await this.#durable.testDriver.skipTime(milliseconds(duration, 'The time to skip'));
  }

  /** Sends a signed event over HTTP, and runs what it wakes. Gives the answer's status. */
  async webhook(
    { name, scheme, sender }: Webhook,
    event: unknown,
    headers?: Record<string, string>,
  ): Promise<number> {
    const { secrets } =
      this.#app.settings.durable.webhooks.find(({ webhook }) => webhook.name === name) ?? {};
    const body = Buffer.from(stringifyJson(event));
    const signed =
      scheme && secrets && signWebhook(scheme, secrets[0]!, body, crypto.randomUUID(), Date.now());
    const delivery = sender.deliveryHeader && { [sender.deliveryHeader]: crypto.randomUUID() };
    const all = new Headers({ 'content-type': 'application/json', ...delivery, ...signed });
    for (const [header, value] of Object.entries(headers ?? {})) all.set(header, value);
    const status = await this.deliverWebhook(name, async () => {
      const answer = await fetch(new URL(`/webhooks/${name}`, this.url), {
        method: 'POST',
        headers: all,
        body,
      });
      await answer.arrayBuffer();
      return answer.status;
    });
    await this.skipTime(0);
    return status;
  }

  /** Sends a signal, and runs what it wakes. */
  async signal<Given>(signal: Signal<unknown, Given>, key: string, value: NoInfer<Given>): Promise<void> {
    await this.db.unitOfWork((tx) => signal.send(tx, key, value));
    await this.skipTime(0);
  }

  /**
   * Runs `scenario` once as it is, and then once for each point at which a run of it can crash. A run that has crashed
   * goes on at the scenario's next `skipTime`. Gives what each pass returned.
   */
  crashAtEveryPoint<Ending>(scenario: (point: number) => Promise<Ending>): Promise<CrashEnding<Ending>[]> {
    return this.#durable.testDriver.crashAtEveryPoint(scenario);
  }

  async stop(): Promise<void> {
    // Faults are ended first, because the shutdown would wait for a call that one of them has made hang.
    await this.#app.sandbox?.heal();
    await this.#app.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  protected deliverWebhook(_name: string, post: () => Promise<number>): Promise<number> {
    return post();
  }

  get #durable(): Durable {
    if (this.#app.durable) return this.#app.durable;
    throw new UsageError(
      'This application has no workflows. List one in `definitions`, or export one from a file in workflows/.',
    );
  }
}
