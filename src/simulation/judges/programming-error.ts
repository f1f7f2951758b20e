const NAMES = new Set(['TypeError', 'ReferenceError', 'UsageError']);

/** Tells by the name, because under jest the classes of Node's own errors are not the test's. */
export function isProgrammingError(error: unknown): boolean {
  const { name = '', cause } = Object(error) as Partial<Error>;
  // `fetch` reports a broken connection as a TypeError with a cause.
  return NAMES.has(name) && cause === undefined;
}
