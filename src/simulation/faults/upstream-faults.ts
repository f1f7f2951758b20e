import { AsyncLocalStorage } from 'node:async_hooks';
import type { Socket } from 'node:net';
import type { FunctionRelays } from '../../app/testing/function-relays.ts';
import type { Runtime } from '../../core/runtime.ts';
import { currentScope, type Scope } from '../../core/scope.ts';
import type {
  InterceptedAttempt,
  InterceptedCall,
  UpstreamInterceptor,
} from '../../core/upstream-interceptor.ts';
import type { StandInCall } from '../../sandbox/stand-in-provider.ts';
import type { StandInAnswer } from '../../sandbox/stand-in.ts';
import type { FaultStep, Symptom } from '../history.ts';
import type { IdempotencyJudge } from '../judges/idempotency-judge.ts';
import { isProgrammingError } from '../judges/programming-error.ts';
import type { Recorder } from '../recorder.ts';
import { spell } from '../story.ts';
import { forever, isStopped } from '../world/stopped-runtimes.ts';
import { networkError } from '../world/memory-socket.ts';
import type { Connecting } from '../world/virtual-network.ts';

/** A connection that has gone silent breaks after this long, for a caller that has no timeout. */
const SILENCE_MS = 300_000;
const SYMPTOMS: Record<Symptom, string> = {
  reset: '',
  timeout: ', and the call times out',
  '504': ', and a proxy answers 504',
};

export interface Call extends InterceptedCall {
  readonly runtime: Runtime;
  readonly action: number;
  readonly scope: Scope | undefined;
  /** Where its attempts keep a fault that lasts for all of them. */
  readonly lasting: { fault?: FaultStep };
  readonly attempt?: InterceptedAttempt & { readonly scope: Scope | undefined };
}

export interface UpstreamFaultOptions {
  readonly recorder: Recorder;
  readonly relays: FunctionRelays;
  readonly idempotency: IdempotencyJudge;
  readonly urls: () => Readonly<Record<string, readonly string[]>>;
  readonly crash: () => undefined;
  readonly longestOutageMs: (upstream: string, scope: Scope | undefined) => number;
  /** Whether the work in this scope must not fail, because it has no attempt left. */
  readonly isSpared: (scope: Scope | undefined) => boolean;
}

/** Pauses each upstream call on its way to a stand-in and on its way back, and applies the faults that strike there. */
export class UpstreamFaults {
  /** Set when a webhook must overtake the answer of the call that is being worked on. */
  holdsAnswer = false;
  readonly #options: UpstreamFaultOptions;
  readonly #calls = new AsyncLocalStorage<Call>();
  readonly #bySocket = new WeakMap<Socket, { readonly call: Call; readonly fault: FaultStep | undefined }>();
  /** The idempotent writes that are still on their way, by operation and key. */
  readonly #lateWrites = new Map<string, () => Promise<void>>();

  constructor(options: UpstreamFaultOptions) {
    this.#options = options;
    options.recorder.world.cleanUps.add(() => this.#calls.disable());
  }

  get currentCall(): Call | undefined {
    return this.#calls.getStore();
  }

  interceptor(runtime: () => Runtime): UpstreamInterceptor {
    const { recorder, relays, urls } = this.#options;
    return {
      call: (call, work) =>
        this.#calls.run(
          { ...call, runtime: runtime(), action: recorder.action, scope: currentScope(), lasting: {} },
          work,
        ),
      attempt: (attempt, send) => {
        const call = this.#calls.getStore();
        if (!call || isStopped(runtime())) return forever();
        const relay = (): ReturnType<typeof send> => relays.call(urls(), { ...call, ...attempt }, send);
        return this.#calls
          .run(
            { ...call, attempt: { ...attempt, scope: currentScope() } },
            relays.has(call.upstream) ? relay : send,
          )
          .finally(() => (isStopped(call.runtime) ? forever() : undefined));
      },
    };
  }

  async connect(call: Call, connecting: Connecting): Promise<void> {
    const { recorder, crash, isSpared, longestOutageMs } = this.#options;
    const { world } = recorder;
    const { action, lasting } = call;
    const label = labelOf(call);
    await world.pause(label, action, () => !isStopped(call.runtime));
    const mayFail = recorder.faults !== undefined && !isSpared(call.scope);
    const isDown = mayFail && world.now < (recorder.outages.get(providerOf(call)) ?? 0);
    const draw = (): FaultStep | undefined =>
      recorder.faultAt(call.kind, label, action, longestOutageMs(call.upstream, call.scope));
    const fault = mayFail && !isDown ? (lasting.fault ?? draw()) : undefined;

    if (fault?.fault === 'outage') {
      recorder.strike(fault);
      this.#goDown(call, fault.ms);
    }
    if (isDown || fault?.fault === 'outage') {
      recorder.note(action, `${label} can't connect`);
      return connecting.fail(networkError('ECONNREFUSED'));
    }
    if (fault?.fault === 'crash' && fault.when === 'before') {
      recorder.strike(fault);
      recorder.note(action, `the replica crashes just before it sends ${label}`, true);
      return crash();
    }
    const socket = connecting.accept(action);
    if (socket) this.#bySocket.set(socket, { call, fault });
  }

  /** Gives the answer to send, or undefined to break the connection. */
  async serve(served: StandInCall): Promise<StandInAnswer | undefined> {
    const { call, fault } = this.#bySocket.get(served.socket) ?? {};
    if (!call) return served.work();
    const { recorder, crash } = this.#options;
    const { action, lasting } = call;
    const label = labelOf(call);
    const isRetry = lasting.fault !== undefined;
    if (fault) recorder.strike(fault);
    if (fault && 'everyTry' in fault) lasting.fault = fault;

    if (fault?.fault === 'crash' && fault.when === 'during') {
      recorder.note(action, `the replica crashes while ${label} is on its way`, true);
      this.#landLater(call, served, fault.ms);
      return crash();
    }
    if (fault?.fault === 'lost request' || fault?.fault === 'late write') {
      const isLate = fault.fault === 'late write' && !isRetry;
      if (isLate) this.#landLater(call, served, fault.ms);
      recorder.note(
        action,
        `${label} is ${isLate ? 'held up' : 'lost'} on its way${SYMPTOMS[fault.symptom]}`,
        true,
      );
      return this.#lose(call, served, fault.symptom);
    }

    const { answer, text } = await this.#work(call, served);
    if (fault?.fault === 'lost answer')
      recorder.note(action, `${label} ${text}, but the answer is lost${SYMPTOMS[fault.symptom]}`, true);
    else if (fault?.fault === 'crash')
      recorder.note(action, `${label} ${text}, but the replica crashes before it hears so`, true);
    // The look-ups of a reconciliation would fill the story.
    else if (action > 0 || call.kind !== 'read') recorder.note(action, `${label} ${text}`);
    await this.#lateWrites.get(keyOf(call))?.();

    if (fault?.fault === 'crash') return crash();
    if (fault && 'downMs' in fault) this.#goDown(call, fault.downMs);
    if (fault?.fault === 'lost answer') return this.#lose(call, served, fault.symptom);
    await this.#travelBack(call);
    return answer;
  }

  #goDown(call: Call, ms: number): void {
    const { recorder } = this.#options;
    const { world } = recorder;
    recorder.outages.set(providerOf(call), world.now + ms);
    world.after(ms, () => recorder.disturb());
    recorder.note(call.action, `${providerOf(call)} goes down for ${spell(ms)}`, true);
  }

  async #work(call: Call, served: StandInCall): Promise<{ answer: StandInAnswer; text: string }> {
    const { idempotency, relays, recorder } = this.#options;
    const isRelayed = relays.has(call.upstream);
    // The 500 that such a bug causes would look like one more fault. Any other error may be thrown on purpose.
    const onThrow = (error: unknown): void => {
      if (isRelayed || !isProgrammingError(error)) return;
      const message = `The stand-in of ${call.upstream} has a bug. For ${labelOf(call)}, it throws ${String(error)}`;
      recorder.fail(`stand-in ${call.upstream}`, message, error);
    };
    const { answer, isRepeat } = await idempotency.watch(
      { ...call, attempt: call.attempt!, isUndo: call.scope?.journal?.isUndo === true },
      served,
      () => served.work(onThrow),
    );
    const { status = 200 } = answer;
    if (isRelayed) return { answer, text: 'runs' };
    if (call.kind === 'read') return { answer, text: `answers ${status}` };
    const text = status >= 400 ? 'is refused' : isRepeat ? 'succeeds again with the same key' : 'succeeds';
    return { answer, text: status >= 400 ? `${text} with ${status}` : text };
  }

  #travelBack(call: Call): Promise<void> {
    const { world } = this.#options.recorder;
    const isHeld = this.holdsAnswer;
    this.holdsAnswer = false;
    return isHeld ? world.idle(call.action) : world.pause(`answer of ${labelOf(call)}`, call.action);
  }

  async #lose(call: Call, { socket }: StandInCall, symptom: Symptom): Promise<StandInAnswer | undefined> {
    await this.#travelBack(call);
    if (symptom === '504') return { status: 504, html: '<h1>504 Gateway Time-out</h1>' };
    if (symptom === 'reset' || socket.destroyed) return undefined;
    return new Promise((resolve) => {
      const stopTimer = this.#options.recorder.world.after(SILENCE_MS, () => resolve(undefined));
      socket.once('close', () => {
        stopTimer();
        resolve(undefined);
      });
    });
  }

  /**
   * An idempotent write lands at the latest right after a repeat of it. From then on, its provider must recognise the
   * key, and a later landing would only test the stand-in.
   */
  #landLater(call: Call, served: StandInCall, ms: number): void {
    const { recorder } = this.#options;
    const key = keyOf(call);
    const land = async (): Promise<void> => {
      stopTimer();
      this.#lateWrites.delete(key);
      const { text } = await this.#work(call, served);
      recorder.disturb();
      recorder.note(call.action, `the ${labelOf(call)} that was on its way arrives, and ${text}`, true);
    };
    const stopTimer = recorder.world.after(ms, () => void land());
    if (call.kind !== 'idempotentWrite') return;
    const earlier = this.#lateWrites.get(key);
    this.#lateWrites.set(key, earlier ? () => earlier().then(land) : land);
  }
}

function providerOf({ upstream, attempt }: Call): string {
  return attempt!.providerIndex === 0 ? upstream : `provider ${attempt!.providerIndex + 1} of ${upstream}`;
}

function labelOf({ upstream, operation, attempt }: Call): string {
  return `${upstream}.${operation}${attempt!.providerIndex === 0 ? '' : ` at provider ${attempt!.providerIndex + 1}`}`;
}

function keyOf(call: Call): string {
  return `${labelOf(call)} ${call.attempt!.idempotencyKey}`;
}
