import type { Socket } from 'node:net';
import { getHeapStatistics } from 'node:v8';
import type { Runtime } from '../../core/runtime.ts';
import type { Scope } from '../../core/scope.ts';
import { FairQueue } from '../../resilience/fair-queue.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import { charactersIn } from '../limits/value-sizes.ts';

const LIMITS = LIMIT_DEFAULTS.responses;

/**
 * Limits the memory of large responses that clients have not read yet. A client who stops reading is cut off, and
 * sooner while others wait for room.
 */
export class ResponseBuffer {
  readonly #runtime: Runtime;
  readonly #unsent = new Map<Socket, { bytes: number; forget(): void }>();
  readonly #waiting: FairQueue<(hasRoom: boolean) => void>;
  #bytes = 0;
  #memoryBefore = 0;
  #isAdmitting = false;
  #stalledMs: number = LIMITS.stalledMs;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#waiting = new FairQueue(runtime.clock, (resolve) => resolve(false));
  }

  get bytes(): number {
    return this.#bytes;
  }

  /**
   * Gives true once there is room for `data`. The caller must then encode and write it at once, so that its bytes are
   * counted.
   */
  roomFor(data: unknown, { callerId, cancellation, deadline }: Scope): true | Promise<boolean> {
    const isFull = this.#waiting.size > 0;
    if ((this.#bytes < LIMITS.maxUnsentBytes && !isFull) || charactersIn(data) < LIMITS.largeBytes)
      return true;
    if (!isFull) this.#memoryBefore = memoryInUse();
    else if (memoryInUse() > this.#memoryBefore + LIMITS.maxHeapGrowthBytes) return Promise.resolve(false);
    const waitMs = Math.min(LIMITS.maxWaitMs, deadline - this.#runtime.clock.now());
    return new Promise((resolve) => {
      this.#waiting.join(resolve, { callerId, cancellation, waitMs });
      this.#adjustStallTimeout();
    });
  }

  /** Counts bytes that were written to `socket`. Call the returned function once they have been sent. */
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
      try {
        // A plain close would leave the kernel to offer its buffer for minutes.
        socket.resetAndDestroy();
      } catch {
        // Only a TCP socket can be reset, and the host's server may use TLS or a Unix socket.
        socket.destroy();
      }
    };
    const { timeout: hostTimeout = 0 } = socket;
    const forget = (): void => {
      socket.off('timeout', cutOff).off('close', forget).setTimeout(hostTimeout);
      this.#unsent.delete(socket);
      this.#free(held.bytes);
    };
    const held = { bytes: 0, forget };
    socket.setTimeout(this.#stalledMs);
    this.#unsent.set(socket.prependOnceListener('timeout', cutOff).once('close', forget), held);
    return held;
  }

  /** Changing the timeout restarts every socket's timer, so the short one stays for as long as the buffer is full. */
  #adjustStallTimeout(): void {
    if (this.#waiting.size === 0 && this.#bytes >= LIMITS.maxUnsentBytes) return;
    const stalledMs = this.#waiting.size > 0 ? LIMITS.stalledWhileFullMs : LIMITS.stalledMs;
    if (stalledMs === this.#stalledMs) return;
    this.#stalledMs = stalledMs;
    for (const socket of this.#unsent.keys()) socket.setTimeout(stalledMs);
  }

  #free(bytes: number): void {
    this.#bytes -= bytes;
    if (!this.#isAdmitting) this.#admitNext();
  }

  /**
   * Admits one waiter in each tick, so that its bytes are counted before the next. The newest goes first, because the
   * oldest probably came with the clients who don't read.
   */
  readonly #admitNext = (): void => {
    const admit = this.#bytes < LIMITS.maxUnsentBytes ? this.#waiting.latest() : undefined;
    this.#isAdmitting = admit !== undefined;
    if (!admit) return this.#adjustStallTimeout();
    admit(true);
    setImmediate(this.#admitNext);
  };
}

function memoryInUse(): number {
  const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
  return heap + external;
}
