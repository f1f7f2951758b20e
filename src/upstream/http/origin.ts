import type { Clock } from '../../core/clock.ts';
import { type AttemptOptions, cancelled, type AttemptFailure } from '../calls/attempt.ts';
import { type ConnectionOptions, connectionsTo } from './connections.ts';
import { unpackedBody } from './content-coding.ts';
import { HttpAttempt, type RawResponse } from './http-attempt.ts';
import type { HeaderMap } from './headers.ts';
import type { Connections } from './plain-http-proxy.ts';

export interface HttpRequest {
  readonly method: string;
  readonly path: string;
  readonly headers: HeaderMap;
  readonly body: string | Buffer | undefined;
}

export interface OriginOptions extends ConnectionOptions {
  readonly maxAnswerBytes: number;
}

const MAX_REDIRECTS = 3;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Sends HTTP requests to one host. */
export class Origin {
  readonly #origin: string;
  readonly #pool: Connections;
  readonly #clock: Clock;
  readonly #maxBytes: number;
  readonly #ended: (() => void)[] = [];

  constructor(url: URL, options: OriginOptions, clock: Clock) {
    this.#origin = url.origin;
    this.#clock = clock;
    this.#maxBytes = options.maxAnswerBytes;
    this.#pool = connectionsTo(url, options);
  }

  /** Resolves to the whole response, decompressed, or to a failure. It never rejects. */
  async send(
    message: HttpRequest,
    attemptOptions: AttemptOptions,
    redirects = 0,
  ): Promise<RawResponse | AttemptFailure> {
    if (attemptOptions.cancellation.reason) return cancelled;
    const startedAt = this.#clock.now();
    const result = await new Promise<RawResponse | AttemptFailure>((resolve) => {
      const { method, path, headers, body } = message;
      this.#pool.dispatch(
        { origin: this.#origin, method, path, headers, body },
        new HttpAttempt(attemptOptions, this.#clock, this.#maxBytes, (ended) =>
          this.#resumeAtEndOfTick(() => resolve(ended)),
        ),
      );
    });
    if (result.kind !== 'answer') return result;
    const next = !attemptOptions.isWrite && redirects < MAX_REDIRECTS && this.#redirected(message, result);
    if (next) {
      const readMs = attemptOptions.timeout.readMs - (this.#clock.now() - startedAt);
      return this.send(
        next,
        { ...attemptOptions, timeout: { ...attemptOptions.timeout, readMs } },
        redirects + 1,
      );
    }
    return result.headers['content-encoding'] ? this.#decompressed(result) : result;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  /**
   * Returns the request for a redirect. It never follows one to another origin, which would receive our credentials.
   */
  #redirected(message: HttpRequest, { status, headers }: RawResponse): HttpRequest | undefined {
    if (!REDIRECTS.has(status) || typeof headers.location !== 'string') return undefined;
    const target = URL.parse(headers.location, this.#origin + message.path);
    if (target?.origin !== this.#origin) return undefined;
    const path = target.pathname + target.search;
    return status === 303 ? { ...message, path, method: 'GET', body: undefined } : { ...message, path };
  }

  async #decompressed(answer: RawResponse): Promise<RawResponse | AttemptFailure> {
    const body = await unpackedBody(answer, this.#maxBytes);
    if (body || answer.status >= 400) return { ...answer, body };
    return { kind: 'unknown', problem: `an answer that doesn't unpack into ${this.#maxBytes} bytes` };
  }

  /**
   * Resumes all callers together at the end of the tick, because running the same code for many in a row takes less
   * CPU.
   */
  #resumeAtEndOfTick(resume: () => void): void {
    if (this.#ended.push(resume) > 1) return;
    setImmediate(() => this.#ended.splice(0).forEach((each) => each()));
  }
}
