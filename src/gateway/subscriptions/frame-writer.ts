import { lengthOf, type StreamWriter } from './stream-writer.ts';

/** The first byte of a frame that holds a whole text message. */
const FINAL_TEXT = 0x81;
/** These stand in place of a length that needs two more bytes, or eight. */
const LENGTH_IN_2_BYTES = 126;
const LENGTH_IN_8_BYTES = 127;
/** Backpressure sees only what was written, so no more than this is held back. */
const MAX_HELD_BYTES = 16 * 1024;

/**
 * Sends text messages on a WebSocket, in the frames of RFC 6455, section 5.2. `ws` would need each message in one piece,
 * and so a copy of a shared result for each subscriber. It would also make two writes for each message.
 */
export class FrameWriter {
  readonly #writer: StreamWriter;
  readonly #isOpen: () => boolean;
  #held: Buffer[] = [];
  #heldBytes = 0;

  constructor(writer: StreamWriter, isOpen: () => boolean) {
    this.#writer = writer;
    this.#isOpen = isOpen;
  }

  /** Sends one message, which is these parts in a row. If more may follow in this tick, they are written together. */
  send(parts: readonly Buffer[], moreMayFollow: boolean): void {
    const length = lengthOf(parts);
    const isFirst = this.#held.length === 0;
    this.#held.push(headerFor(length));
    for (const part of parts) this.#held.push(part);
    this.#heldBytes += length;
    if (!moreMayFollow || this.#heldBytes >= MAX_HELD_BYTES) this.flush();
    else if (isFirst) process.nextTick(this.flush);
  }

  readonly flush = (): void => {
    // No message may follow a close frame, which `ws` sends by itself in answer to the client's.
    if (this.#held.length > 0 && this.#isOpen()) this.#writer.write(this.#held);
    this.#held = [];
    this.#heldBytes = 0;
  };
}

function headerFor(length: number): Buffer {
  if (length < LENGTH_IN_2_BYTES) return Buffer.from([FINAL_TEXT, length]);
  if (length < 2 ** 16) return Buffer.from([FINAL_TEXT, LENGTH_IN_2_BYTES, length >> 8, length & 0xff]);
  const header = Buffer.alloc(10);
  header.set([FINAL_TEXT, LENGTH_IN_8_BYTES]);
  header.writeBigUInt64BE(BigInt(length), 2);
  return header;
}
