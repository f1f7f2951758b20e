import { setImmediate as nextTick } from 'node:timers/promises';
import type { Cancellation } from '../../core/cancellation.ts';
import { sleep } from '../../core/clock.ts';
import { ANSWER_MS, type Scope } from '../../core/scope.ts';
import type { Release } from '../../resilience/limiter.ts';
import { Slots } from '../../resilience/slots.ts';
import { limitWait } from '../../resilience/wait.ts';
import { type OperationLabel, tooManyWaiting } from '../calls/call.ts';
import type { AnsweredOutcome } from '../calls/execute-call.ts';
import type { SharedResponse } from './shared-response.ts';

/** Smaller responses are copied at once. The limit on requests already bounds the memory that they take. */
const LARGE_BYTES = 32 * 2 ** 10;
const MAX_COPIED_BYTES = 64 * 2 ** 20;
/** After copying for this long, the copier pauses for as long again, so that other work gets half of the CPU. */
const TIME_SLICE_MS = 5;

/** Each request reserves memory only once, however many responses it reads, so that two requests can't deadlock. */
const memoryReservations = new WeakMap<Cancellation, Promise<void>>();

/**
 * Gives each caller of one read its own copy of a shared response. Large responses are copied one at a time, and only a
 * limited number of copies exist at once, to bound CPU and memory.
 */
export class ResponseCopier {
  readonly #context: OperationLabel;
  /** A request holds one of these slots from its first copy until it has its response. */
  readonly #memorySlots: Slots;
  readonly #copySlot: Slots;
  #workedMs = 0;

  constructor(context: OperationLabel) {
    this.#context = context;
    this.#memorySlots = new Slots(context.runtime.clock, 1);
    this.#copySlot = new Slots(context.runtime.clock, 1);
  }

  copy(answer: SharedResponse, scope: Scope): AnsweredOutcome | Promise<AnsweredOutcome> {
    return answer.bytes < LARGE_BYTES ? answer.copy() : this.#copyLarge(answer, scope);
  }

  async #copyLarge(answer: SharedResponse, scope: Scope): Promise<AnsweredOutcome> {
    const { clock } = this.#context.runtime;
    const { answered } = scope;
    if (answered && !memoryReservations.has(answered))
      memoryReservations.set(answered, this.#reserveMemory(answer, scope, answered));
    if (answered) await memoryReservations.get(answered);
    const releaseCopySlot = await this.#take(this.#copySlot, scope);
    const startedAt = clock.now();
    try {
      return await answer.copy();
    } finally {
      this.#workedMs += clock.now() - startedAt;
      if (this.#workedMs < TIME_SLICE_MS) releaseCopySlot();
      else void this.#yieldCpu().then(releaseCopySlot);
    }
  }

  async #reserveMemory({ bytes }: SharedResponse, scope: Scope, answered: Cancellation): Promise<void> {
    this.#memorySlots.limit = Math.ceil(MAX_COPIED_BYTES / bytes);
    const release = await this.#take(this.#memorySlots, scope);
    // Inside the user's own server `answered` may never fire, so the slot is also released at the deadline.
    const { clock } = this.#context.runtime;
    limitWait(clock, scope.deadline - clock.now(), answered, release);
  }

  async #take(slots: Slots, { callerId, cancellation, deadline }: Scope): Promise<Release> {
    const waitMs = deadline - ANSWER_MS - this.#context.runtime.clock.now();
    const grant = await slots.take({ callerId, cancellation, waitMs });
    if (typeof grant === 'string') throw cancellation.reason ?? tooManyWaiting(this.#context);
    return grant;
  }

  /** Pauses for as long as the copying took, plus the time that resolvers spent on the copies in this tick. */
  async #yieldCpu(): Promise<void> {
    const { clock } = this.#context.runtime;
    const copiedAt = clock.now();
    await nextTick();
    await sleep(clock, this.#workedMs + clock.now() - copiedAt);
    this.#workedMs = 0;
  }
}
