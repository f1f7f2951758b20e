import type { FormattedExecutionResult } from 'graphql';

/**
 * Encodes the results of streams. Subscribers whose results have the same text get the same bytes, so that a large
 * event is in memory once, however many slow readers have yet to take it.
 */
export class ResultEncoder {
  #last: { readonly json: string; readonly bytes: Buffer } | undefined;

  /** The caller must not change the bytes. */
  encode(result: FormattedExecutionResult): Buffer {
    const json = JSON.stringify(result);
    if (this.#last?.json === json) return this.#last.bytes;
    if (!this.#last) setImmediate(() => (this.#last = undefined));
    this.#last = { json, bytes: Buffer.from(json) };
    return this.#last.bytes;
  }
}
