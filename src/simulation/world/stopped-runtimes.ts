import type { Runtime } from '../../core/runtime.ts';

const stopped = new WeakSet<Runtime>();

/** A crashed replica's work is not failed but frozen: nothing that it waits for ever happens. */
export function stopRuntime(runtime: Runtime): void {
  stopped.add(runtime);
}

export function isStopped(runtime: Runtime | undefined): boolean {
  return runtime !== undefined && stopped.has(runtime);
}

/** Each call makes its own promise, so that the frozen work can be collected as garbage. */
export function forever(): Promise<never> {
  return new Promise(() => {});
}
