/** Where a value that a watch yielded came from. */
export interface ValueOrigin {
  /** The same object for all the watchers that were served by one read. */
  readonly read: object;
  /** Makes the value again, as the watch yielded it. */
  remake(): unknown;
}

/** A constructor that returns its argument makes its subclass add private fields to that argument. */
// oxlint-disable-next-line typescript/no-extraneous-class
class Given {
  constructor(value: object) {
    return value;
  }
}

/**
 * Keeps the origin in a private field of the value, which no other code can see or copy. A WeakMap would do the same,
 * but an entry for each subscriber and event slows every garbage collection.
 */
class WithOrigin extends Given {
  readonly #origin: ValueOrigin;

  constructor(value: object, origin: ValueOrigin) {
    super(value);
    this.#origin = origin;
  }

  static originOf(value: object): ValueOrigin | undefined {
    return #origin in value ? value.#origin : undefined;
  }
}

export function withOrigin<Value>(value: Value, origin: ValueOrigin): Value {
  return isObject(value) ? (new WithOrigin(value, origin) as Value) : value;
}

/** Undefined unless a watch yielded this very object. Its holder may have changed it since. */
export function originOf(value: unknown): ValueOrigin | undefined {
  return isObject(value) ? WithOrigin.originOf(value) : undefined;
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
