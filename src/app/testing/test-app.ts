import { randomBytes, randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import type { ASTNode } from 'graphql';
import { type Duration, milliseconds } from '../../core/values/duration.ts';
import { stringifyJson } from '../../core/values/exact-json.ts';
import { type Environment, SettingsReader } from '../../core/settings/settings-reader.ts';
import { StartupError } from '../../core/startup-error.ts';
import { urlVariable, variablePrefix } from '../../core/settings/upstream-variables.ts';
import { UsageError } from '../../core/usage-error.ts';
import { signWebhook } from '../../signatures/webhook-signatures.ts';
import type { Db } from '../../database/db.ts';
import type { CrashEnding, RecoveryOptions } from '../../durable/test-driver.ts';
import type { Definition } from '../../durable/definition.ts';
import type { Durable } from '../../durable/durable.ts';
import type { Webhook } from '../../durable/webhooks/webhook.ts';
import type { Signal } from '../../durable/workflows/definitions/signal.ts';
import type { Sandbox } from '../../sandbox/public.ts';
import { definitionOf } from '../../upstream/upstream.ts';
import { assemble, type Assembly } from '../assemble.ts';
import { sortDefinitions } from '../definitions.ts';
import type { AssemblyOptions, BreakwaterOptions } from '../options.ts';
import { readSettings } from '../settings.ts';
import {
  sendTestRequest,
  streamTestRequest,
  type TestAnswer,
  type TestRequest,
  type UncheckedData,
} from './test-request.ts';

/** With `definitions`, it takes the options of `createBreakwater`, and loads no project. */
export interface TestAppOptions extends Partial<BreakwaterOptions> {
  /** The project's folder. By default it is the working directory. */
  readonly root?: string;
  /**
   * The only variables that the application sees. `process.env` and `.env` are not read, as they may name real
   * services.
   */
  readonly environment?: Environment;
  /** True lets tasks, schedules and saga recovery run by themselves. */
  readonly workers?: boolean;
}

/** Starts the project in this process, on free ports. It uses its stand-ins (fake upstreams) and an empty in-memory database. */
export async function startTestApp({
  root = '.',
  environment: given,
  workers = false,
  definitions,
  ...more
}: TestAppOptions = {}): Promise<TestApp> {
  const environment = {
    NODE_ENV: 'test',
    PORT: '0',
    ADMIN_PORT: '0',
    LOG_LEVEL: 'error',
    SHUTDOWN_DELAY_MS: '0',
    JWT_SECRET: given?.JWKS_URL ? undefined : randomBytes(32).toString('hex'),
    ...given,
  };
  const parts = definitions
    ? { definitions, listen: more.schema !== undefined }
    : await (await import('../project/project.ts')).loadProject(resolve(root), environment);
  const options = { ...parts, ...more, environment, workers, throwaway: true };
  await checkSettings(options);
  return new TestApp(await assemble(options));
}

/** A variable that is "not set" may well be in `.env`, so the error says where a test's variables come from. */
async function checkSettings(options: AssemblyOptions): Promise<void> {
  try {
    refuseRealServices(options);
    await readSettings(options);
  } catch (error) {
    if (!(error instanceof StartupError) || error.problems.length === 0) throw error;
    throw new StartupError(
      'A test reads neither process.env nor .env. Set these in startTestApp({ environment }), or, for a NAME_URL, list a stand-in in `definitions` or export a stand-in from sandbox/:',
      error.problems,
    );
  }
}

/** Reports each upstream that would use its datasource's own `url`, which is usually the production service. */
function refuseRealServices({ definitions, environment = {} }: AssemblyOptions): void {
  const reader = new SettingsReader(environment);
  const { upstreams, standIns: listed } = sortDefinitions(definitions);
  const standIns = new Set(listed.map(({ name }) => name));
  for (const { name, options } of upstreams.map(definitionOf)) {
    const variable = urlVariable(name);
    // A test that allows a network for tenants' endpoints runs those endpoints itself.
    const callsTenants = options.endpoint && !reader.has(`${variablePrefix(name)}_ALLOWED_NETWORKS`);
    if ((options.url === undefined && !callsTenants) || standIns.has(name) || reader.has(variable)) continue;
    reader.report(variable, `is not set and ${name} has no stand-in, so a test would call the real service`);
  }
  reader.assertValid();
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
    const signed = scheme && secrets && signWebhook(scheme, secrets[0]!, body, randomUUID(), Date.now());
    const delivery = sender.deliveryHeader && { [sender.deliveryHeader]: randomUUID() };
    const all = new Headers({ 'content-type': 'application/json', ...delivery, ...signed });
    for (const [header, value] of Object.entries(headers ?? {})) all.set(header, value);
    const answer = await fetch(new URL(`/webhooks/${name}`, this.url), {
      method: 'POST',
      headers: all,
      body,
    });
    await answer.arrayBuffer();
    await this.skipTime(0);
    return answer.status;
  }

  /** Sends a signal, and runs what it wakes. */
  async signal<Value>(signal: Signal<Value>, key: string, value: Value): Promise<void> {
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

  get #durable(): Durable {
    if (this.#app.durable) return this.#app.durable;
    throw new UsageError(
      'This application has no workflows. List one in `definitions`, or export one from a file in workflows/.',
    );
  }
}
