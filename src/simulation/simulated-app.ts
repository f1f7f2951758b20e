import type { ASTNode } from 'graphql';
import type { Assembly } from '../app/assemble.ts';
import { TestApp } from '../app/testing/test-app.ts';
import type { TestAnswer, TestRequest, UncheckedData } from '../app/testing/test-request.ts';
import { UsageError } from '../core/usage-error.ts';
import { type Duration, milliseconds } from '../core/values/duration.ts';
import type { Lens } from '../database/catalog/lens.ts';
import type { Db } from '../database/db.ts';
import type { Deployment } from './deployment.ts';
import type { Recorder } from './recorder.ts';

/** A client's pauses before it repeats a keyed request. From the third on, it also waits for an outage to end. */
const REPEAT_PAUSES_MS = [1_000, 3_000, 10_000, 30_000, 120_000, 300_000, 300_000, 300_000];
/** The answers after which a client repeats its key. */
const TRY_AGAIN = new Set([
  'OUTCOME_UNKNOWN',
  'IDEMPOTENCY_KEY_IN_USE',
  'UPSTREAM_UNAVAILABLE',
  'UPSTREAM_BUSY',
  'DATABASE_BUSY',
  'OVERLOADED',
]);

/** The `app` that `setup`, the actions and `check` get. It always leads to the replica that is alive. */
export class SimulatedApp extends TestApp {
  /** How many actions are inside `skipTime`. The history's next step waits for them. */
  skipping = 0;
  readonly #recorder: Recorder;

  constructor(recorder: Recorder, deployment: Deployment) {
    super(liveAssembly(deployment));
    this.#recorder = recorder;
  }

  /** A request with an Idempotency-Key is repeated as a careful client would. Any other is sent once. */
  override async request<Data = UncheckedData>(
    operation: string | ASTNode,
    options?: TestRequest,
  ): Promise<TestAnswer<Data>> {
    const recorder = this.#recorder;
    const { world, action } = recorder;
    const send = async (): Promise<TestAnswer<Data>> => {
      const answer = await super.request<Data>(operation, options);
      if (answer.code) recorder.note(action, `the client gets ${answer.code}`);
      return answer;
    };
    if (!recorder.faults || !new Headers(options?.headers).has('idempotency-key')) return send();

    const fault = recorder.faultAt('request', 'keyed request', action);
    const repeat = (): Promise<unknown> => {
      recorder.strike(fault!);
      recorder.note(action, 'the client sends its request again, with the same key', true);
      return this.#untilAnswered(action, send).catch(() => {});
    };
    const isRepeated = fault?.fault === 'repeated request';
    if (isRepeated && fault.when === 'during') void world.pause('repeat', action).then(repeat);
    const answer = await this.#untilAnswered(action, send);
    if (isRepeated && fault.when === 'after') await repeat();
    return answer;
  }

  override async skipTime(duration: Duration): Promise<void> {
    const { world, action } = this.#recorder;
    const ms = milliseconds(duration, 'The time to skip');
    this.skipping += 1;
    if (ms > 0) await world.sleep(ms);
    await world.idle(action);
    this.skipping -= 1;
  }

  override async heal(): Promise<void> {
    await super
      .heal()
      .catch((error: unknown) => (error instanceof UsageError ? undefined : Promise.reject(error)));
  }

  override crashAtEveryPoint(): never {
    throw new UsageError("crashAtEveryPoint can't be used in a simulation, which causes its own crashes.");
  }

  override async stop(): Promise<void> {
    throw new UsageError('A simulation stops its application itself.');
  }

  /** The action has sent this event on purpose, so it is never lost. Like a real sender, this tries again after a crash. */
  protected override async deliverWebhook(name: string, post: () => Promise<number>): Promise<number> {
    const recorder = this.#recorder;
    const { action } = recorder;
    const deliver = (): Promise<number> =>
      post().catch((error: unknown) =>
        isBrokenConnection(error) && !recorder.world.hasEnded ? deliver() : Promise.reject(error),
      );
    recorder.note(action, `the webhook ${name} arrives`);
    const status = await deliver();
    const fault = recorder.faultAt('sent webhook', `webhook ${name}`, action);
    if (fault) {
      await recorder.world.pause(`webhook ${name}`, action);
      recorder.strike(fault);
      recorder.note(action, `the webhook ${name} arrives a second time`, true);
      await deliver();
    }
    return status;
  }

  async #untilAnswered<Answer extends TestAnswer<unknown>>(
    action: number,
    send: () => Promise<Answer>,
  ): Promise<Answer> {
    const recorder = this.#recorder;
    let previous: string | undefined;
    for (const [index, pauseMs] of REPEAT_PAUSES_MS.entries()) {
      const answer = await send().catch((error: unknown) =>
        isBrokenConnection(error) ? undefined : Promise.reject(error),
      );
      const message = answer?.errors?.[0]?.message;
      // An unknown outcome that the gateway gives twice alike, with nothing wrong any more, is its last word.
      const isFinal = answer?.code === 'OUTCOME_UNKNOWN' && message === previous && recorder.isCalm;
      if (answer && (isFinal || !TRY_AGAIN.has(answer.code!))) return answer;
      previous = message;
      await recorder.world.sleep(
        Math.max(pauseMs, index < 2 ? 0 : recorder.outageEndsAt - recorder.world.now),
      );
      recorder.note(action, 'the client tries again with the same key');
    }
    return send();
  }
}

function isBrokenConnection(error: unknown): boolean {
  return (Object(error) as { cause?: { code?: string } }).cause?.code === 'ECONNRESET';
}

/** The parts of whichever replica is alive. A test may keep a `db`, and it still works after a crash. */
function liveAssembly(deployment: Deployment): Assembly {
  const { callers } = deployment;
  const replica = (): Assembly => deployment.callersReplica;
  const following = (current: () => Db): Db =>
    new Proxy(callers.watched(current), {
      get: (db, name): unknown =>
        name === 'with' ? (lens: Lens) => following(() => current().with(lens)) : Reflect.get(db, name),
    });
  const live: Partial<Assembly> = {
    db: following(() => replica().db),
    durable: replica().durable && callers.watched(() => replica().durable!),
    run: (work) => callers.watch(replica().run(work)),
    // Only a poll finds the work that another's transaction has committed.
    within: (...call) =>
      callers.watch(
        replica()
          .within(...call)
          .finally(() => void replica().durable?.testDriver.takeDueRuns(true)),
      ),
  };
  return new Proxy(replica(), { get: (_, name: keyof Assembly) => live[name] ?? replica()[name] });
}
