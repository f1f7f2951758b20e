/**
 * Runs `work` with `Date.now()` and `new Date()` giving `time`. The work must be synchronous, so that no other code in
 * the process can see the change.
 */
export function asOf<T>(time: number, work: () => T): T {
  const present = globalThis.Date;
  let isOver = false;
  // A module that loads during `work` may keep this `Date`, which must then tell the present time again.
  const now = (): number => (isOver ? present.now() : time);
  globalThis.Date = new Proxy(present, {
    get: (target, key) => (key === 'now' ? now : (Reflect.get(target, key) as unknown)),
    construct: (target, given, subclass) =>
      Reflect.construct(target, given.length === 0 ? [now()] : given, subclass) as object,
    apply: (target) => new target(now()).toString(),
  });
  try {
    return work();
  } finally {
    isOver = true;
    globalThis.Date = present;
  }
}
