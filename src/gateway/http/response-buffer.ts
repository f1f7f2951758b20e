import type { Socket } from 'node:net';
import { getHeapStatistics } from 'node:v8';
import type { Runtime } from '../../core/runtime.ts';
import type { Scope } from '../../core/scope.ts';
import { FairQueue } from '../../resilience/fair-queue.ts';
import { charactersIn } from '../limits/value-sizes.ts';

/** The kernel takes a smaller answer whole, read or not. */
export const LARGE_BYTES = 64 * 2 ** 10;
const MOST_UNSENT = 64 * 2 ** 20;
/** Results that wait may be many references to one value, or all different. Only the heap can tell. */
const MOST_GROWTH = 128 * 2 ** 20;
const LONGEST_WAIT_MS = 15_000;
/** Node closes a socket that has made no progress between two such looks. */
const STALLED_MS = 15_000;
/** Progress shows only when a third of the kernel's buffer is free, which can be over a megabyte. */
const STALLED_WHILE_SHORT_MS = 4_000;

/** Bounds the large answers that clients have not read yet. While others wait for room, one who doesn't read is cut off. */
export class ResponseBuffer {
  readonly #runtime: Runtime;
  readonly #unsent = new Map<Socket, { bytes: number; forget(): void }>();
  readonly #waiting: FairQueue<(hasRoom: boolean) => void>;
  #bytes = 0;
  #memoryBefore = 0;
  #calling = false;
  #stalledMs = STALLED_MS;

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
    if ((this.#bytes < MOST_UNSENT && !isShort) || charactersIn(data) < LARGE_BYTES) return true;
    if (!isShort) this.#memoryBefore = memoryInUse();
    else if (memoryInUse() > this.#memoryBefore + MOST_GROWTH) return Promise.resolve(false);
    const waitMs = Math.min(LONGEST_WAIT_MS, deadline - this.#runtime.clock.now());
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
    if (this.#waiting.size === 0 && this.#bytes >= MOST_UNSENT) return;
    const stalledMs = this.#waiting.size > 0 ? STALLED_WHILE_SHORT_MS : STALLED_MS;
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
    const admit = this.#bytes < MOST_UNSENT ? this.#waiting.latest() : undefined;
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
