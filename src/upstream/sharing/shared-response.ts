import { copyData } from '../../core/values/plain-data.ts';
import type { AnsweredOutcome, CallResult } from '../calls/execute-call.ts';

const WORD_BYTES = 8;

/** A response that several callers receive. Each gets a copy, so none can change it for the others. */
export class SharedResponse {
  readonly #callResult: CallResult;
  #bytes: number | undefined;

  constructor(callResult: CallResult) {
    this.#callResult = callResult;
  }

  /** The approximate size of one copy. */
  get bytes(): number {
    const { outcome } = this.#callResult;
    return (this.#bytes ??= sizeOf(outcome.kind === 'done' ? outcome.value : outcome.body));
  }

  get keptBytes(): number {
    return this.bytes + (this.#callResult.reparse?.bytes ?? 0);
  }

  /** Copies the response. If a schema turned it into class instances, which can't be copied, it is parsed again. */
  copy(): AnsweredOutcome | Promise<AnsweredOutcome> {
    const { outcome, reparse } = this.#callResult;
    let isPlain = true;
    const copy = copyData(outcome, (instance) => {
      isPlain = false;
      return instance;
    });
    if (isPlain || !reparse) return copy;
    return reparse.run().then((again) => (again.kind === 'done' ? { ...copy, value: again.value } : copy));
  }
}

function sizeOf(value: unknown, seen = new Set<object>()): number {
  if (typeof value === 'string') return WORD_BYTES + value.length;
  if (typeof value !== 'object' || value === null || seen.has(value)) return WORD_BYTES;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return value.byteLength;
  seen.add(value);
  const parts: unknown[] = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
  return parts.reduce<number>((bytes, part) => bytes + sizeOf(part, seen), WORD_BYTES);
}
