import { lengthOf, type StreamWriter } from './stream-writer.ts';

/** The first byte of a frame that holds a whole text message. */
const FINAL_TEXT = 0x81;
/** These stand in place of a length that needs two more bytes, or eight. */
const LENGTH_IN_2_BYTES = 126;
const LENGTH_IN_8_BYTES = 127;
/** Backpressure sees only what was written, so no more than this is held back. */
const MAX_HELD_BYTES = 16 * 1024;
const SHORT_HEADERS = Array.from({ length: LENGTH_IN_2_BYTES }, (_, length) =>
  Buffer.from([FINAL_TEXT, length]),
);

const unflushed: FrameWriter[] = [];

/**
 * Sends text messages on a WebSocket, in the frames of RFC 6455, section 5.2. `ws` would need each message in one piece,
 * and so a copy of a shared result for each subscriber. It would also make two writes for each message.
 */
export class FrameWriter {
  readonly #writer: StreamWriter;
  readonly #isOpen: () => boolean;
  #held: Buffer[] | undefined;
  #heldBytes = 0;

  constructor(writer: StreamWriter, isOpen: () => boolean) {
    this.#writer = writer;
    this.#isOpen = isOpen;
  }

  /** Sends one message, which is these parts in a row. The messages of one tick are written together. */
  send(parts: readonly Buffer[]): void {
    const length = lengthOf(parts);
    if (this.#held) this.#held.push(headerFor(length), ...parts);
    else {
      this.#held = [headerFor(length), ...parts];
      if (unflushed.push(this) === 1) process.nextTick(flushAll);
    }
    this.#heldBytes += length;
    if (this.#heldBytes >= MAX_HELD_BYTES) this.flush();
  }

  flush(): void {
    // No message may follow a close frame, which `ws` sends by itself in answer to the client's.
    if (this.#held && this.#isOpen()) this.#writer.write(this.#held);
    this.#held = undefined;
    this.#heldBytes = 0;
  }
}

/** System calls in a row take much less time than calls with other work between them. */
function flushAll(): void {
  for (const writer of unflushed.splice(0)) writer.flush();
}

function headerFor(length: number): Buffer {
  if (length < LENGTH_IN_2_BYTES) return SHORT_HEADERS[length]!;
  if (length < 2 ** 16) return Buffer.from([FINAL_TEXT, LENGTH_IN_2_BYTES, length >> 8, length & 0xff]);
  const header = Buffer.alloc(10);
  header.set([FINAL_TEXT, LENGTH_IN_8_BYTES]);
  header.writeBigUInt64BE(BigInt(length), 2);
  return header;
}
