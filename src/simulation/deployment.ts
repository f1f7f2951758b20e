import type { Assembly } from '../app/assemble.ts';
import { FunctionRelays } from '../app/testing/function-relays.ts';
import { currentScope } from '../core/scope.ts';
import { isLoopback } from '../core/settings/loopback.ts';
import { UsageError } from '../core/usage-error.ts';
import { type Sandbox, type SandboxOptions, startSandbox } from '../sandbox/sandbox.ts';
import { Callers } from './callers.ts';
import { isLastAttempt, longestOutageMs } from './faults/fault-limits.ts';
import { UpstreamFaults } from './faults/upstream-faults.ts';
import { deliverWebhook } from './faults/webhook-faults.ts';
import { IdempotencyJudge } from './judges/idempotency-judge.ts';
import { judgeConnection } from './judges/judge-connection.ts';
import { isProgrammingError } from './judges/programming-error.ts';
import type { Recorder } from './recorder.ts';
import { startReplica } from './replica.ts';
import { SimulatedDatabase, STARTING } from './simulated-database.ts';
import type { Simulation } from './simulation.ts';
import { isStopped, stopRuntime } from './world/stopped-runtimes.ts';
import { networkError } from './world/memory-socket.ts';
import { type Connecting, type Listener, VirtualNetwork } from './world/virtual-network.ts';

const FIRST_STAND_IN_PORT = 20_000;

/** The database, the stand-ins and the replica of one history, and the network between them. */
export class Deployment {
  readonly database: SimulatedDatabase | undefined;
  readonly callers = new Callers();
  readonly idempotency = new IdempotencyJudge();
  readonly #simulation: Simulation;
  readonly #recorder: Recorder;
  readonly #network: VirtualNetwork;
  readonly #relays: FunctionRelays;
  readonly #upstreams: UpstreamFaults;
  /** The live replica is the last. */
  readonly #replicas: Assembly[] = [];
  readonly #standInsByPort = new Map<number, string>();
  #sandbox: Promise<Sandbox | undefined> | undefined;

  constructor(simulation: Simulation, recorder: Recorder) {
    const crash = (): undefined => this.#crash();
    this.#simulation = simulation;
    this.#recorder = recorder;
    this.#network = new VirtualNetwork(recorder.world, (connecting) => this.#connect(connecting));
    this.#relays = new FunctionRelays(simulation.settings);
    this.database = simulation.shared && new SimulatedDatabase(simulation.shared, recorder, crash);
    this.#upstreams = new UpstreamFaults({
      recorder,
      relays: this.#relays,
      idempotency: this.idempotency,
      urls: () => this.replica.sandbox!.urls,
      crash,
      longestOutageMs: (upstream, scope) => longestOutageMs(simulation, upstream, scope),
      isSpared: (scope) =>
        isLastAttempt(simulation, scope && this.replica.durable?.testDriver.runningRun(scope.id)),
    });
    recorder.world.cleanUps.add(() => this.#replicas.forEach(({ runtime }) => stopRuntime(runtime)));
  }

  get replica(): Assembly {
    return this.#replicas.at(-1)!;
  }

  /** The replica that the calling code runs in, or else the live one. So dead work can't go on at the live one. */
  get callersReplica(): Assembly {
    const runtime = currentScope()?.runtime;
    return this.#replicas.find((replica) => replica.runtime === runtime) ?? this.replica;
  }

  get hasCrashed(): boolean {
    return isStopped(this.replica.runtime);
  }

  /** Starts a replica while all other work waits. The clients of a crashed one learn of the crash only afterwards. */
  async start(): Promise<void> {
    const { world } = this.#recorder;
    const { database } = this;
    const isRestart = this.#replicas.length > 0;
    const [frozen, port] = isRestart ? [this.#listener, this.#port] : [];
    if (isRestart) await database?.rollBack();
    if (database) database.isStarting = true;
    const { options } = this.#simulation;
    const sandbox = (given: SandboxOptions): Promise<Sandbox | undefined> =>
      (this.#sandbox ??= this.#startSandbox(given));
    this.#network.nextPort = port;
    const starting = world.enter(() =>
      startReplica({ options, world, database, upstreams: this.#upstreams, sandbox }),
    );
    const replica = await world.until(starting, () => world.step(STARTING));
    if (database) database.isStarting = false;
    this.#replicas.push(replica);
    replica.durable?.testDriver.startWorkers((run) => this.#recorder.addRun(run));
    this.#listen(replica);
    this.callers.watchWorkflows(replica);
    world.enter(() => this.callers.failAll());
    for (const socket of frozen?.sockets ?? []) world.enter(() => socket.destroy(networkError('ECONNRESET')));
    // The crashed replica may have committed a signal or a run, and have told nobody.
    if (isRestart) void world.enter(() => replica.durable?.testDriver.takeDueRuns(true));
  }

  get #port(): number | undefined {
    const { url } = this.replica;
    return url ? Number(new URL(url).port) : undefined;
  }

  get #listener(): Listener | undefined {
    return this.#network.listeners.get(this.#port!);
  }

  #crash(): undefined {
    stopRuntime(this.replica.runtime);
    if (this.#listener) this.#listener.isFrozen = true;
  }

  async #startSandbox(given: SandboxOptions): Promise<Sandbox | undefined> {
    const standIns = [...this.#simulation.settings.standIns, ...this.#relays.standIns];
    if (standIns.length === 0) return undefined;
    const recorder = this.#recorder;
    const upstreams = this.#upstreams;
    const takePort = (name: string): number => {
      const port = FIRST_STAND_IN_PORT + this.#standInsByPort.size;
      this.#standInsByPort.set(port, name);
      return port;
    };
    const ports = standIns.map(({ name, providers }) => [
      name,
      Array.from({ length: providers }, () => takePort(name)),
    ]);
    return startSandbox(
      standIns,
      { ...given, seed: recorder.world.seed, ports: Object.fromEntries(ports) as Record<string, number[]> },
      {
        clock: { now: () => recorder.world.now },
        serveCall: (call) => upstreams.serve(call),
        routeWebhook: (name, deliver) =>
          void deliverWebhook(recorder, name, deliver, () => (upstreams.holdsAnswer = true)),
      },
    );
  }

  #connect(connecting: Connecting): void {
    const recorder = this.#recorder;
    const scope = currentScope();
    const inherited = this.#upstreams.currentCall;
    // A worker that a call's commit has woken inherits that call's context, but has a journal of its own.
    const call = !scope?.journal || scope === inherited?.attempt?.scope ? inherited : undefined;
    if (isStopped(call?.runtime ?? scope?.runtime)) return;
    const isLocal = isLoopback(connecting.host);
    const standIn = isLocal ? this.#standInsByPort.get(connecting.port) : undefined;
    const known =
      standIn ?? (isLocal && this.#network.listeners.has(connecting.port) ? 'the application' : undefined);
    const failure = judgeConnection(connecting, known, call, recorder.runs.get(scope?.id ?? '')?.name);
    if (failure) {
      recorder.note(recorder.action, `a request to ${known ?? connecting.host} is about to be sent`, true);
      recorder.fail(failure.kind, failure.message);
    } else if (call?.attempt && standIn) void this.#upstreams.connect(call, connecting);
    else connecting.accept(recorder.action);
  }

  /** The engine refuses these mistakes by itself, but an action or a resolver may swallow the error. */
  #listen({ runtime: { events } }: Assembly): void {
    const recorder = this.#recorder;
    const refuse = ({ error }: { error?: unknown }): void => {
      if (error instanceof UsageError) recorder.fail('misuse', error.message, error);
    };
    events.on('upstream.misplaced', refuse);
    events.on('request.failed', ({ error }) => {
      refuse({ error });
      // The client is told only that something has failed.
      if (isProgrammingError(error)) recorder.note(recorder.action, `a resolver throws ${String(error)}`);
    });
    events.on('schedule.finished', ({ schedule, error }) => {
      if (!this.#simulation.isAllowed({ kind: 'schedule', name: schedule })) refuse({ error });
    });
    events.on('reconciliation.finding', ({ reconciliation, problem, repaired }) =>
      recorder.note(0, `${reconciliation} ${repaired ? 'repairs' : 'finds'} "${problem}"`),
    );
  }
}
