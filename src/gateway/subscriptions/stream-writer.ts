import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import type { CancelTimer, Clock } from '../../core/clock.ts';
import { LIMIT_DEFAULTS } from '../../resilience/limit-defaults.ts';
import type { ResponseBuffer } from '../http/response-buffer.ts';

/** Proxies close a connection that is silent for 30 to 60 s. */
const HEARTBEAT_MS = 20_000;
const MOST_MISSED_BEATS = 3;
/** For a client to take its last message. */
const GOODBYE_MS = 1_000;

/** The sending side of a connection that stays open: it says when there is room, and gives up on a dead reader. */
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

  write(data: string | Buffer): void {
    // What is gathered for one write stays below twice this, unless a message is large.
    if (data.length < 2 * LIMIT_DEFAULTS.responses.largeBytes) return void this.#writable.write(data);
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    this.#writable.write(bytes, this.#responseBuffer.hold(this.#socket, bytes.length));
  }

  /** Undefined while there is room. If the connection closes, the promise never settles. */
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
      if (this.#missed++ === MOST_MISSED_BEATS) return void this.#writable.destroy();
      beat();
      this.keepAlive(beat);
    });
  }

  noteAlive(): void {
    this.#missed = 0;
  }

  /** In case the client doesn't take what is left, or doesn't close its side. */
  destroySoon(): void {
    this.#after(GOODBYE_MS, () => this.#writable.destroy());
  }

  #after(ms: number, callback: () => void): void {
    this.#stopTimer?.();
    if (!this.#writable.destroyed) this.#stopTimer = this.#clock.after(ms, callback);
  }
}
