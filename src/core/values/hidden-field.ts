export interface HiddenField<Value> {
  get(object: object): Value | undefined;
  /** An object's field can be set only once. */
  set(object: object, value: Value): void;
}

/** A constructor that returns its argument makes its subclass add private fields to that argument. */
// oxlint-disable-next-line typescript/no-extraneous-class
class Given {
  constructor(object: object) {
    return object;
  }
}

/**
 * Makes a private field that any object can be given, and that no other code can see or copy. A WeakMap would do the
 * same, but V8's quick collections keep all its values, so those of short-lived keys end up in the old generation.
 */
export function hiddenField<Value>(): HiddenField<Value> {
  class Holder extends Given {
    readonly #value: Value;

    constructor(object: object, value: Value) {
      super(object);
      this.#value = value;
    }

    static readonly get = (object: object): Value | undefined =>
      #value in object ? object.#value : undefined;
  }
  return { get: Holder.get, set: (object, value) => new Holder(object, value) };
}
