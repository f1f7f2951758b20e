import type { Runtime } from '../../core/runtime.ts';
import { Tally } from '../../core/collections/tally.ts';
import { FairQueue } from '../../resilience/fair-queue.ts';

/** Short turns of the event loop are what keeps timers, answers and health checks on time. */
const TURN_MS = 10;
/** Node accepts one connection in each turn. While more keep coming, this long goes to turns that start nothing. */
const ACCEPTING_MS = 5;
const FEWEST_PER_TURN = 2;
const MOST_PER_TURN = 256;
/** A line within both of these is a burst, which is served in full. Past either, it is an overload. */
const BURST_SIZE = 2_000;
const BURST_WAIT_MS = 10_000;
/** So is a line that stays longer than a burst, however fast it moves: a request that has gone cold in it costs twice the CPU. */
const STANDING_MS = 1_000;
/** In an overload, a line that is slower or longer than this takes nobody new. */
const OVERLOAD_WAIT_MS = 250;
const OVERLOAD_SIZE = 256;
/** Refusals cost CPU too. Pacing them keeps most of it for answers, and slows clients that retry at once. */
const REFUSALS_PER_MS = 1.5;
const MOST_REFUSALS_OWED = 8_000;
/** Requests that only wait, as on a slow upstream, use no CPU; this bounds their memory. */
const MOST_RUNNING = 10_000;
/** Tokens are counted only past the first of these, which spares everyday traffic the cost. */
const COUNTED_FROM = 1_000;
const MOST_FOR_A_TOKEN = 7_000;
/** An overload has ended after this long without a refusal. */
const CALM_MS = 2_000;

export interface PendingRequest {
  /** Not verified yet. Requests with the same one take one turn, and any other its own. */
  readonly authorization?: string | undefined;
  /** Resolves when the work has ended, and never rejects. */
  start(): Promise<void>;
  /** Lets go of what the request holds, while its refusal waits its turn. */
  discard(): void;
  refuse(): void;
}

/**
 * Requests wait in line until the end of the event loop's turn, and then as many start together as keeps a turn
 * short. Taking each step for many at once halves the CPU that a small request costs, and no timer is waited for.
 * Overload is a line that doesn't clear: only CPU makes one, never a request that is waiting for something else.
 */
export class Admission {
  readonly #runtime: Runtime;
  readonly #line: FairQueue<{ readonly request: PendingRequest; readonly counted: string | undefined }>;
  readonly #byToken = new Tally<string | undefined>();
  readonly #toRefuse: PendingRequest[] = [];
  #running = 0;
  #subscriptionLimits = 64;
  #startedThisTurn = 0;
  #turnBeganAt: number | undefined;
  #accepted = false;
  #acceptingSince: number | undefined;
  #refusedAt: number | undefined;
  #shortAt = 0;
  #busyAt = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#line = new FairQueue(runtime.clock);
  }

  get running(): number {
    return this.#running;
  }

  get waiting(): number {
    return this.#line.size;
  }

  enter(request: PendingRequest): void {
    this.#beginTurn();
    const now = this.#runtime.clock.now();
    const { authorization } = request;
    if (this.#hasRoom(authorization, now)) {
      const counted = this.#running + this.#line.size >= COUNTED_FROM ? authorization : undefined;
      if (counted !== undefined) this.#byToken.add(counted, 1);
      // Those who start in this turn need no order.
      this.#line.join(
        { request, counted },
        { callerId: this.#line.size < this.#subscriptionLimits ? undefined : authorization },
        now,
      );
    } else if (this.#toRefuse.length >= MOST_REFUSALS_OWED) this.#refuse(request);
    else {
      request.discard();
      this.#toRefuse.push(request);
    }
  }

  /** Others may be behind this one, a health check among them. */
  noteConnection(): void {
    this.#accepted = true;
  }

  #hasRoom(authorization: string | undefined, now: number): boolean {
    if (this.#running + this.#line.size >= MOST_RUNNING) return false;
    if (
      this.#running + this.#line.size >= MOST_FOR_A_TOKEN &&
      this.#byToken.of(authorization) >= MOST_FOR_A_TOKEN
    )
      return false;
    const waitMs = this.#line.waitedMs(authorization, now);
    if (this.#line.size < BURST_SIZE) this.#shortAt = now;
    if (this.#refusedAt !== undefined || now - this.#shortAt > STANDING_MS)
      return waitMs <= OVERLOAD_WAIT_MS && this.#line.aheadOf(authorization) < OVERLOAD_SIZE;
    return waitMs <= OVERLOAD_WAIT_MS || (this.#line.size < BURST_SIZE && waitMs < BURST_WAIT_MS);
  }

  #start({ request, counted }: { request: PendingRequest; counted: string | undefined }): void {
    this.#startedThisTurn += 1;
    this.#running += 1;
    void request.start().then(() => {
      this.#running -= 1;
      if (counted !== undefined) this.#byToken.add(counted, -1);
    });
  }

  #refuse(request: PendingRequest): void {
    const { events, clock } = this.#runtime;
    if (this.#refusedAt === undefined) events.emit('gateway.overloaded', { overloaded: true });
    this.#refusedAt = clock.now();
    events.emit('request.shed', {});
    request.refuse();
  }

  #beginTurn(): void {
    if (this.#turnBeganAt !== undefined) return;
    this.#turnBeganAt = this.#runtime.clock.now();
    setImmediate(this.#endTurn);
  }

  readonly #endTurn = (): void => {
    const now = this.#runtime.clock.now();
    this.#adaptQuota(now - this.#turnBeganAt!);
    this.#turnBeganAt = undefined;
    this.#startedThisTurn = 0;
    if (this.#refusedAt !== undefined && now - this.#refusedAt > CALM_MS) {
      this.#refusedAt = undefined;
      this.#runtime.events.emit('gateway.overloaded', { overloaded: false });
    }
    if (this.#line.size === 0 && this.#toRefuse.length === 0) return;

    this.#beginTurn();
    if (this.#keepsAccepting(now)) return;
    if (this.#line.size > 0) this.#busyAt = now;
    const isIdle = this.#line.size === 0 && now - this.#busyAt > TURN_MS;
    const paced = isIdle ? Infinity : (now - (this.#refusedAt ?? -Infinity)) * REFUSALS_PER_MS;
    for (const request of this.#toRefuse.splice(0, Math.min(paced, MOST_PER_TURN))) this.#refuse(request);
    for (let left = Math.min(this.#subscriptionLimits, this.#line.size); left > 0; left -= 1)
      this.#start(this.#line.next()!);
  };

  #keepsAccepting(now: number): boolean {
    const more = this.#accepted && now - (this.#acceptingSince ??= now) < ACCEPTING_MS;
    this.#accepted = false;
    if (!more) this.#acceptingSince = undefined;
    return more;
  }

  #adaptQuota(turnMs: number): void {
    if (turnMs > TURN_MS)
      this.#subscriptionLimits = Math.max(FEWEST_PER_TURN, Math.floor(this.#subscriptionLimits * 0.8));
    else if (this.#startedThisTurn >= this.#subscriptionLimits)
      this.#subscriptionLimits = Math.min(MOST_PER_TURN, Math.ceil(this.#subscriptionLimits * 1.1));
  }
}
