const FINAL_TEXT = 0x81;

/**
 * Encodes messages as a server's WebSocket frames (RFC 6455, 5.2), in one buffer. ws would write two chunks for each,
 * which is slower.
 */
export function textFrames(messages: readonly string[]): Buffer {
  const lengths = messages.map((message) => Buffer.byteLength(message));
  const frames = Buffer.allocUnsafe(lengths.reduce((sum, length) => sum + headerSize(length) + length, 0));
  let at = 0;
  for (let i = 0; i < messages.length; i += 1) {
    const length = lengths[i]!;
    const size = headerSize(length);
    frames[at] = FINAL_TEXT;
    frames[at + 1] = size === 2 ? length : size === 4 ? 126 : 127;
    if (size === 4) frames.writeUInt16BE(length, at + 2);
    if (size === 10) frames.writeBigUInt64BE(BigInt(length), at + 2);
    at += size + frames.write(messages[i]!, at + size);
  }
  return frames;
}

function headerSize(length: number): number {
  return length < 126 ? 2 : length < 2 ** 16 ? 4 : 10;
}
