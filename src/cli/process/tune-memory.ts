import { setFlagsFromString } from 'node:v8';

/** On a machine with much memory, V8 lets a busy server's heap grow to several times what it holds. */
export function tuneMemory(): void {
  setFlagsFromString('--heap-growing-percent=30');
  // Requests that wait for one batch look long-lived, and V8 would then make all later ones in the old space.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // These collections, after a few idle seconds, discard optimized code that the next burst must compile again.
  setFlagsFromString('--memory-reducer-gc-count=0');
}
