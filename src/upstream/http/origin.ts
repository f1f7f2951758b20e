import { promisify } from 'node:util';
import { brotliDecompress, unzip, zstdDecompress } from 'node:zlib';
import { Pool } from 'undici';
import type { Clock } from '../../core/clock.ts';
import { type AttemptTerms, cancelled, type Failure } from '../calls/attempt.ts';
import { Exchange, type RawAnswer } from './exchange.ts';
import type { HeaderMap } from './headers.ts';

export interface Message {
  readonly method: string;
  readonly path: string;
  readonly headers: HeaderMap;
  readonly body: string | Buffer | undefined;
}

export interface OriginLimits {
  readonly connections: number;
  readonly longestConnectMs: number;
  readonly maxAnswerBytes: number;
}

const MAX_REDIRECTS = 3;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const decompressors = new Map<
  string,
  (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>
>([
  ['gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
  ['zstd', promisify(zstdDecompress)],
]);

/** The connections to one host. */
export class Origin {
  readonly #origin: string;
  readonly #pool: Pool;
  readonly #clock: Clock;
  readonly #maxBytes: number;
  readonly #ended: (() => void)[] = [];

  constructor(url: URL, limits: OriginLimits, clock: Clock) {
    this.#origin = url.origin;
    this.#clock = clock;
    this.#maxBytes = limits.maxAnswerBytes;
    this.#pool = new Pool(url.origin, {
      connections: limits.connections,
      // Over HTTP/2 one broken connection would make every write on it unknown.
      allowH2: false,
      // Each attempt has its own exact timers. This coarse one only clears away the socket that it gave up on.
      connectTimeout: limits.longestConnectMs + 1_000,
      headersTimeout: 0,
      bodyTimeout: 0,
      // A socket that the server closes just as we write looks sent, so we let go well before its hint says.
      keepAliveTimeoutThreshold: 2_000,
      keepAliveTimeout: 4_000,
    });
  }

  /** Gives the whole answer, decompressed. Never rejects. */
  async send(message: Message, terms: AttemptTerms, redirects = 0): Promise<RawAnswer | Failure> {
    if (terms.cancellation.reason) return cancelled;
    const startedAt = this.#clock.now();
    const result = await new Promise<RawAnswer | Failure>((resolve) => {
      this.#pool.dispatch(
        message,
        new Exchange(terms, this.#clock, this.#maxBytes, (ended) => this.#handOver(() => resolve(ended))),
      );
    });
    if (result.kind !== 'answer') return result;
    const next = !terms.isWrite && redirects < MAX_REDIRECTS && this.#redirected(message, result);
    if (next) {
      const readMs = terms.timeout.readMs - (this.#clock.now() - startedAt);
      return this.send(next, { ...terms, timeout: { ...terms.timeout, readMs } }, redirects + 1);
    }
    return result.headers['content-encoding'] ? this.#decompressed(result) : result;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  /** Never to another origin, which would be handed our credentials. */
  #redirected(message: Message, { status, headers }: RawAnswer): Message | undefined {
    if (!REDIRECTS.has(status) || typeof headers.location !== 'string') return undefined;
    const target = URL.parse(headers.location, this.#origin + message.path);
    if (target?.origin !== this.#origin) return undefined;
    const path = target.pathname + target.search;
    return status === 303 ? { ...message, path, method: 'GET', body: undefined } : { ...message, path };
  }

  async #decompressed(answer: RawAnswer): Promise<RawAnswer | Failure> {
    const decompress = decompressors.get(String(answer.headers['content-encoding']).toLowerCase());
    if (!decompress || !answer.body?.length) return answer;
    try {
      return { ...answer, body: await decompress(answer.body, { maxOutputLength: this.#maxBytes }) };
    } catch {
      if (answer.status >= 400) return { ...answer, body: undefined };
      return { kind: 'unknown', problem: `an answer that doesn't unpack into ${this.#maxBytes} bytes` };
    }
  }

  /** Callers resume together at the end of the event loop's turn: taking each step for many at once is cheaper. */
  #handOver(resume: () => void): void {
    if (this.#ended.push(resume) > 1) return;
    setImmediate(() => this.#ended.splice(0).forEach((each) => each()));
  }
}
