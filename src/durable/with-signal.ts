import type { Cancellation } from '../core/cancellation.ts';

/** Unlike a private field, a property is also found through a proxy of the context, or an object that inherits from it. */
const CANCELLATION = Symbol('cancellation');

// Every context shares this getter. V8 allocates a new getter in the old generation, from where it would keep the whole
// run alive until the next full collection.
const SIGNAL = {
  enumerable: true,
  get(this: { [CANCELLATION]: Cancellation }): AbortSignal {
    return this[CANCELLATION].signal;
  },
};

/** Gives the context of a step or a task its `signal`, which is made only if the code reads it. */
export function withSignal<Context extends object>(
  context: Context,
  cancellation: Cancellation,
): Context & { readonly signal: AbortSignal } {
  Object.defineProperty(context, CANCELLATION, { value: cancellation });
  return Object.defineProperty(context, 'signal', SIGNAL) as Context & { signal: AbortSignal };
}
