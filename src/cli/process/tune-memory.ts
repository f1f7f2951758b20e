import { setFlagsFromString } from 'node:v8';

/** Tunes V8's garbage collector for a busy server. The flags affect only speed and memory, never results. */
export function tuneMemory(): void {
  // On a machine with much memory, V8 otherwise lets the heap grow to several times its live contents.
  setFlagsFromString('--heap-growing-percent=30');
  // Requests that wait for one batch look long-lived, and V8 would then allocate all later ones in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // V8's idle collections discard optimized code, which the next burst of requests must then compile again.
  setFlagsFromString('--memory-reducer-gc-count=0');
}
