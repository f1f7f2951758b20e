export type MaybePromise<T> = T | Promise<T>;

/** Calls `next` at once if the value is there, so that an event that waits for nothing makes no promise. */
export function andThen<T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}
