import { Duplex } from 'node:stream';
import type { PGlite } from '@electric-sql/pglite';

const READY_FOR_QUERY = 'Z'.charCodeAt(0);

/** Lets `pg` talk to PGlite as to any server, so that both databases take and give the very same values. */
export class EmbeddedSocket extends Duplex {
  readonly #pglite: PGlite;

  constructor(pglite: PGlite) {
    super();
    this.#pglite = pglite;
  }

  connect(): void {
    setImmediate(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  ref(): void {}

  unref(): void {}

  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: (error?: Error) => void): void {
    const request = Buffer.concat(chunks.map(({ chunk }) => chunk));
    const answer: Buffer[] = [];
    // `execProtocolRaw` would also parse each answer, and keep it for ever. These bytes are a view of PGlite's memory.
    const onRawData = (bytes: Uint8Array): void => void answer.push(Buffer.from(bytes));
    this.#pglite.execProtocolRawStream(request, { onRawData }).then(() => {
      // PGlite answers without ever returning to the event loop, which would starve sockets and timers.
      setImmediate(() => {
        done();
        this.push(readyOnce(Buffer.concat(answer)));
      });
    }, done);
  }

  override _final(done: () => void): void {
    this.push(null);
    done();
  }
}

/** After an error in a pipeline PGlite says twice that it is ready, and `pg` would take the second for the next answer. */
function readyOnce(answer: Buffer): Buffer {
  let end = 0;
  while (end < answer.length) {
    const type = answer[end];
    end += 1 + answer.readUInt32BE(end + 1);
    if (type === READY_FOR_QUERY) break;
  }
  return answer.subarray(0, end);
}
