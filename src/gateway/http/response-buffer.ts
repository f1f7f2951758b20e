import type { Socket } from 'node:net';
import { getHeapStatistics } from 'node:v8';
import type { Runtime } from '../../core/runtime.ts';
import type { Scope } from '../../core/scope.ts';
import { FairQueue } from '../../resilience/fair-queue.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { charactersIn } from '../limits/value-sizes.ts';

const LIMITS = LIMIT_DEFAULTS.responses;

/** Bounds the large answers that clients have not read yet. While others wait for room, one who doesn't read is cut off. */
export class ResponseBuffer {
  readonly #runtime: Runtime;
  readonly #unsent = new Map<Socket, { bytes: number; forget(): void }>();
  readonly #waiting: FairQueue<(hasRoom: boolean) => void>;
  #bytes = 0;
  #memoryBefore = 0;
  #calling = false;
  #stalledMs: number = LIMITS.stalledMs;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#waiting = new FairQueue(runtime.clock, (resolve) => resolve(false));
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** True if `data` may be encoded now. That must follow at once, or as soon as the promise has given true. */
  roomFor(data: unknown, { callerId, cancellation, deadline }: Scope): true | Promise<boolean> {
    const isShort = this.#waiting.size > 0;
    if ((this.#bytes < LIMITS.maxUnsentBytes && !isShort) || charactersIn(data) < LIMITS.largeBytes)
      return true;
    if (!isShort) this.#memoryBefore = memoryInUse();
    else if (memoryInUse() > this.#memoryBefore + LIMITS.maxHeapGrowthBytes) return Promise.resolve(false);
    const waitMs = Math.min(LIMITS.maxWaitMs, deadline - this.#runtime.clock.now());
    return new Promise((resolve) => {
      this.#waiting.join(resolve, { callerId, cancellation, waitMs });
      this.#adjustPatience();
    });
  }

  /** For bytes that were written to `socket`. Returns what to call once they have left. */
  hold(socket: Socket, bytes: number): () => void {
    if (socket.destroyed) return () => {};
    const held = this.#unsent.get(socket) ?? this.#watch(socket);
    held.bytes += bytes;
    this.#bytes += bytes;
    return () => {
      if (this.#unsent.get(socket) !== held) return;
      held.bytes -= bytes;
      this.#free(bytes);
      if (held.bytes === 0) held.forget();
    };
  }

  #watch(socket: Socket): { bytes: number; forget(): void } {
    const cutOff = (): void => {
      this.#runtime.events.emit('gateway.readerCutOff', { unsentBytes: held.bytes });
      // A plain close would leave the kernel to offer its buffer for minutes.
      socket.resetAndDestroy();
    };
    const forget = (): void => {
      socket.off('timeout', cutOff).off('close', forget).setTimeout(0);
      this.#unsent.delete(socket);
      this.#free(held.bytes);
    };
    const held = { bytes: 0, forget };
    socket.setTimeout(this.#stalledMs);
    this.#unsent.set(socket.prependOnceListener('timeout', cutOff).once('close', forget), held);
    return held;
  }

  /** While the room stays used up, so does the shortage: a change starts every socket's time anew. */
  #adjustPatience(): void {
    if (this.#waiting.size === 0 && this.#bytes >= LIMITS.maxUnsentBytes) return;
    const stalledMs = this.#waiting.size > 0 ? LIMITS.stalledWhileFullMs : LIMITS.stalledMs;
    if (stalledMs === this.#stalledMs) return;
    this.#stalledMs = stalledMs;
    for (const socket of this.#unsent.keys()) socket.setTimeout(stalledMs);
  }

  #free(bytes: number): void {
    this.#bytes -= bytes;
    if (!this.#calling) this.#callNext();
  }

  /** One in each turn of the event loop, by when its bytes are counted. Newest first: the oldest came with the crowd. */
  readonly #callNext = (): void => {
    const admit = this.#bytes < LIMITS.maxUnsentBytes ? this.#waiting.latest() : undefined;
    this.#calling = admit !== undefined;
    if (!admit) return this.#adjustPatience();
    admit(true);
    setImmediate(this.#callNext);
  };
}

function memoryInUse(): number {
  const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
  return heap + external;
}
