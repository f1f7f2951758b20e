import type { AsyncLocalStorage } from 'node:async_hooks';
import type { Socket } from 'node:net';
import type { World } from './world.ts';

export type Context = ReturnType<typeof AsyncLocalStorage.snapshot>;

interface Chunk {
  readonly chunk: string | Buffer;
  readonly encoding: BufferEncoding;
}

export function networkError(code: 'ECONNREFUSED' | 'ECONNRESET'): Error {
  const syscall = code === 'ECONNREFUSED' ? 'connect' : 'read';
  return Object.assign(new Error(`${syscall} ${code}`), { code, syscall });
}

/** Makes a `net.Socket` that has no real connection pass its bytes to another, by replacing its stream methods. */
export class MemorySocket {
  /** What was written before there was a peer. Null is the end. */
  readonly #unsent: (Buffer | null)[] = [];
  #send = (bytes: Buffer | null): void => void this.#unsent.push(bytes);

  constructor(world: World, socket: Socket) {
    let stopTimer = (): void => {};
    let hasEnded = false;
    const write = (chunks: readonly Chunk[], done: () => void): void => {
      this.#send(
        Buffer.concat(
          chunks.map(({ chunk, encoding }) =>
            typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk,
          ),
        ),
      );
      done();
    };
    const end = (done?: () => void): void => {
      if (!hasEnded) this.#send(null);
      hasEnded = true;
      done?.();
    };
    Object.assign(socket, {
      _read() {},
      _write: (chunk: Chunk['chunk'], encoding: BufferEncoding, done: () => void) =>
        write([{ chunk, encoding }], done),
      _writev: write,
      _final: end,
      ref: () => socket,
      unref: () => socket,
      setTimeout(ms: number, callback?: () => void): Socket {
        stopTimer();
        if (ms > 0 && callback) socket.once('timeout', callback);
        if (ms > 0 && !socket.destroyed) stopTimer = world.after(ms, () => socket.emit('timeout'));
        return socket;
      },
    });
    const destroy = (): void => void socket.on('error', () => {}).destroy(networkError('ECONNRESET'));
    world.cleanUps.add(destroy);
    socket.once('close', () => {
      stopTimer();
      end();
      world.cleanUps.delete(destroy);
    });
  }

  /** The peer receives in its own context, as it would on another machine. Nothing arrives while `isFrozen`. */
  sendTo(peer: Socket, context: Context, isFrozen: () => boolean): void {
    const arrive = (bytes: Buffer | null): void => {
      if (peer.destroyed) return;
      peer.push(bytes);
      // A stream reports its end only once it is read.
      if (bytes === null) peer.read(0);
    };
    this.#send = (bytes) => {
      if (!isFrozen()) context(() => setImmediate(arrive, bytes));
    };
    for (const bytes of this.#unsent.splice(0)) this.#send(bytes);
  }
}
