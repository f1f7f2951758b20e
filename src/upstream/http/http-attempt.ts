import type { Dispatcher } from 'undici';
import type { CancelTimer, Clock } from '../../core/clock.ts';
import {
  type AttemptOptions,
  cancelled,
  type AttemptFailure,
  labelOf,
  timedOut,
  timeLimit,
} from '../calls/attempt.ts';
import type { HttpResponse } from '../definition/operation-options.ts';
import { proxyStatusOf } from './plain-http-proxy.ts';

export interface RawResponse {
  readonly kind: 'answer';
  readonly status: number;
  readonly headers: HttpResponse['headers'];
  /** Undefined if the status is an error and the body didn't arrive completely. */
  readonly body: Buffer | undefined;
}

const FIRST_ERROR_STATUS = 400;
/**
 * In TLS 1.3 the client writes before the server has checked its certificate. These alerts mean that the server read
 * nothing.
 */
const CERTIFICATE_REFUSED = /^ERR_SSL_.*ALERT_(.*CERTIFICATE|UNKNOWN_CA)/;
const stopped = new Error('The attempt was stopped.');

/**
 * The undici handler for one HTTP request and its response. It uses `onRequestStart` to know whether the request was
 * sent; error codes can't tell, as a reset can come before or after. It has its own timers, because undici's are coarse
 * and restart with each chunk of a slow body.
 */
export class HttpAttempt implements Dispatcher.DispatchHandler {
  readonly #attemptOptions: AttemptOptions;
  readonly #clock: Clock;
  readonly #maxBytes: number;
  readonly #chunks: Buffer[] = [];
  readonly #stopListening: () => void;
  #resolve: ((result: RawResponse | AttemptFailure) => void) | undefined;
  #stopTimer: CancelTimer;
  /** Set from the moment when the request may have been sent. */
  #sent: Dispatcher.DispatchController | undefined;
  #status = 0;
  #headers: RawResponse['headers'] = {};
  #bytes = 0;

  constructor(
    attemptOptions: AttemptOptions,
    clock: Clock,
    maxBytes: number,
    resolve: (result: RawResponse | AttemptFailure) => void,
  ) {
    this.#attemptOptions = attemptOptions;
    this.#clock = clock;
    this.#maxBytes = maxBytes;
    this.#resolve = resolve;
    this.#stopTimer = this.#startTimer('connect');
    this.#stopListening = attemptOptions.cancellation.onCancel(() => this.#fail(cancelled));
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    // undici restarts a request when it drops a connection for its own reasons. That could repeat a write, so it is
    // aborted.
    if (this.#sent) this.#fail({ kind: 'unknown', problem: 'the connection was dropped' });
    if (!this.#resolve) return controller.abort(stopped);
    this.#sent = controller;
    if (this.#attemptOptions.isWrite) this.#stopListening();
    this.#stopTimer();
    this.#stopTimer = this.#startTimer('read');
  }

  onResponseStart(_controller: unknown, status: number, headers: RawResponse['headers']): void {
    this.#status = status;
    this.#headers = headers;
  }

  onResponseData(_controller: unknown, chunk: Buffer): void {
    this.#bytes += chunk.length;
    if (this.#bytes <= this.#maxBytes) this.#chunks.push(chunk);
    else this.#fail({ kind: 'unknown', problem: `an answer of more than ${this.#maxBytes} bytes` });
  }

  onResponseEnd(): void {
    this.#answer(this.#chunks.length === 1 ? this.#chunks[0] : Buffer.concat(this.#chunks));
  }

  onResponseError(_controller: unknown, error: Error): void {
    const label = labelOf(error);
    const proxyStatus = proxyStatusOf(error);
    if (this.#sent && !proxyStatus && !(this.#status === 0 && CERTIFICATE_REFUSED.test(label))) {
      return this.#fail({ kind: 'unknown', problem: `the connection broke (${label})` });
    }
    const cause = proxyStatus ? `the proxy answered ${proxyStatus}` : label;
    this.#fail({ kind: 'notSent', problem: `no connection (${cause})` });
  }

  #startTimer(stage: 'connect' | 'read'): CancelTimer {
    const { ms, kind } = timeLimit(this.#attemptOptions, stage, this.#clock.now());
    return this.#clock.after(ms, () => this.#fail(timedOut(this.#sent ? 'unknown' : 'notSent', kind)));
  }

  #answer(body: Buffer | undefined): void {
    this.#finish({ kind: 'answer', status: this.#status, headers: this.#headers, body });
  }

  #fail(failure: AttemptFailure): void {
    if (!this.#resolve) return;
    if (this.#status >= FIRST_ERROR_STATUS) this.#answer(undefined);
    else this.#finish(failure);
    this.#sent?.abort(stopped);
  }

  #finish(result: RawResponse | AttemptFailure): void {
    this.#stopTimer();
    this.#stopListening();
    this.#resolve?.(result);
    this.#resolve = undefined;
  }
}
