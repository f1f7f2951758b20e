/**
 * Keeps `work` in the set until it ends. It returns a new promise, so a failure that the caller ignores is still an
 * unhandled rejection.
 */
export function trackPromise<T>(running: Set<Promise<unknown>>, work: Promise<T>): Promise<T> {
  running.add(work);
  return work.finally(() => running.delete(work));
}
