/**
 * Resolves once all code that was only waiting for promises has run, and before any timer or I/O. Node runs a
 * `nextTick` callback that was queued from a microtask only after the microtask queue is empty.
 */
export function drained(): Promise<void> {
  return new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));
}
