// These recognise a resolver's promises and lists as graphql-js does.

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return (
    typeof value === 'object' && typeof (value as Partial<PromiseLike<unknown>> | null)?.then === 'function'
  );
}

export function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === 'object' && value !== null && Symbol.iterator in value;
}
