import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Cancellation } from '../../core/cancellation.ts';
import { sleep } from '../../core/clock.ts';
import { ANSWER_MS, type Scope } from '../../core/scope.ts';
import { type Release, Slots } from '../../resilience/slots.ts';
import { limitWait } from '../../resilience/wait.ts';
import { type CallSite, tooManyWaiting } from '../calls/call.ts';
import type { Delivered } from '../calls/execute-call.ts';
import type { SharedAnswer } from './shared-response.ts';

/** The number of requests bounds copies below this. */
const LARGE_BYTES = 32 * 2 ** 10;
const MOST_COPIED_BYTES = 64 * 2 ** 20;
/** After this much copying, everything else gets as much time. */
const STINT_MS = 5;

/** A request waits for room only once, whatever it reads, so that no two wait for each other. */
const keeping = new WeakMap<Cancellation, Promise<void>>();

/** Hands out the copies of one read's shared answers. Large ones take turns, for the sake of memory and of the CPU. */
export class Copier {
  readonly #site: CallSite;
  /** One for each request that has a copy and no answer yet. */
  readonly #keepers: Slots;
  readonly #turn: Slots;
  #workedMs = 0;

  constructor(site: CallSite) {
    this.#site = site;
    this.#keepers = new Slots(site.runtime.clock, 1);
    this.#turn = new Slots(site.runtime.clock, 1);
  }

  copy(answer: SharedAnswer, scope: Scope): Delivered | Promise<Delivered> {
    return answer.bytes < LARGE_BYTES ? answer.copy() : this.#copyInTurn(answer, scope);
  }

  async #copyInTurn(answer: SharedAnswer, scope: Scope): Promise<Delivered> {
    const { clock } = this.#site.runtime;
    const { answered } = scope;
    if (answered && !keeping.has(answered)) keeping.set(answered, this.#keep(answer, scope, answered));
    if (answered) await keeping.get(answered);
    const endTurn = await this.#take(this.#turn, scope);
    const startedAt = clock.now();
    try {
      return await answer.copy();
    } finally {
      this.#workedMs += clock.now() - startedAt;
      if (this.#workedMs < STINT_MS) endTurn();
      else void this.#rest().then(endTurn);
    }
  }

  async #keep({ bytes }: SharedAnswer, scope: Scope, answered: Cancellation): Promise<void> {
    this.#keepers.limit = Math.ceil(MOST_COPIED_BYTES / bytes);
    const release = await this.#take(this.#keepers, scope);
    // In a server that is not ours, a request may end without a word.
    const { clock } = this.#site.runtime;
    limitWait(clock, scope.deadline - clock.now(), answered, release);
  }

  async #take(slots: Slots, { callerId, cancellation, deadline }: Scope): Promise<Release> {
    const waitMs = deadline - ANSWER_MS - this.#site.runtime.clock.now();
    const grant = await slots.take({ callerId, cancellation, waitMs });
    if (typeof grant === 'string') throw cancellation.reason ?? tooManyWaiting(this.#site);
    return grant;
  }

  /** What the resolvers do with the copies in this turn of the event loop counts too. */
  async #rest(): Promise<void> {
    const { clock } = this.#site.runtime;
    const copiedAt = clock.now();
    await nextTurn();
    await sleep(clock, this.#workedMs + clock.now() - copiedAt);
    this.#workedMs = 0;
  }
}
