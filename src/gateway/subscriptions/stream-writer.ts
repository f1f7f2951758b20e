import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import type { CancelTimer, Clock } from '../../core/clock.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import type { ResponseBuffer } from '../http/response-buffer.ts';

/** Proxies close a connection that is silent for 30 to 60 s. */
const HEARTBEAT_MS = 20_000;
const MAX_MISSED_HEARTBEATS = 3;
/** How long a client has to read its last message. */
const CLOSE_TIMEOUT_MS = 1_000;

/**
 * Writes to a connection that stays open. It reports backpressure, and closes the connection if the reader seems dead.
 */
export class StreamWriter {
  readonly #clock: Clock;
  readonly #writable: Writable;
  readonly #socket: Socket;
  readonly #responseBuffer: ResponseBuffer;
  #drained: Promise<void> | undefined;
  #missed = 0;
  #stopTimer: CancelTimer | undefined;

  constructor(clock: Clock, responseBuffer: ResponseBuffer, socket: Socket, writable: Writable = socket) {
    this.#responseBuffer = responseBuffer;
    this.#socket = socket;
    this.#clock = clock;
    this.#writable = writable;
    writable.on('close', () => this.#stopTimer?.());
  }

  /** Writes the parts in a row. It never changes them, so other connections may be given the same ones. */
  write(parts: readonly Buffer[]): void {
    const length = lengthOf(parts);
    if (length < 2 * LIMIT_DEFAULTS.responses.largeBytes)
      return void this.#writable.write(Buffer.concat(parts, length));
    // Backpressure bounds small messages. A large one counts against the response buffer until it has been sent.
    const onSent = this.#responseBuffer.hold(this.#socket, length);
    this.#writable.cork();
    for (const part of parts.slice(0, -1)) this.#writable.write(part);
    this.#writable.write(parts.at(-1), onSent);
    this.#writable.uncork();
  }

  /**
   * Gives undefined while there is room, or else a promise of room. If the connection closes, the promise never
   * settles.
   */
  congestion(): Promise<void> | undefined {
    if (this.#drained || !this.#writable.writableNeedDrain) return this.#drained;
    return (this.#drained = new Promise((resolve) =>
      this.#writable.once('drain', () => {
        this.#drained = undefined;
        resolve();
      }),
    ));
  }

  /** Closes the connection if `noteAlive` isn't called for several beats. */
  keepAlive(beat: () => void): void {
    this.#after(HEARTBEAT_MS, () => {
      if (this.#missed++ === MAX_MISSED_HEARTBEATS) return void this.#writable.destroy();
      beat();
      this.keepAlive(beat);
    });
  }

  noteAlive(): void {
    this.#missed = 0;
  }

  /** Closes the connection after a moment, in case the client doesn't read what is left, or doesn't close its side. */
  destroySoon(): void {
    this.#after(CLOSE_TIMEOUT_MS, () => this.#writable.destroy());
  }

  #after(ms: number, callback: () => void): void {
    this.#stopTimer?.();
    if (!this.#writable.destroyed) this.#stopTimer = this.#clock.after(ms, callback);
  }
}

export function lengthOf(parts: readonly Buffer[]): number {
  let length = 0;
  for (const part of parts) length += part.length;
  return length;
}
