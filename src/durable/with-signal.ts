import type { Cancellation } from '../core/cancellation.ts';
import { hiddenField } from '../core/values/hidden-field.ts';

const cancellations = hiddenField<Cancellation>();

// Every context shares this getter. V8 allocates a new getter in the old generation, from where it would keep the whole
// run alive until the next full collection.
const SIGNAL = {
  enumerable: true,
  get(this: object): AbortSignal {
    return cancellations.get(this)!.signal;
  },
};

/** Gives the context of a step or a task its `signal`, which is made only if the code reads it. */
export function withSignal<Context extends object>(
  context: Context,
  cancellation: Cancellation,
): Context & { readonly signal: AbortSignal } {
  cancellations.set(context, cancellation);
  return Object.defineProperty(context, 'signal', SIGNAL) as Context & { signal: AbortSignal };
}
