import { hiddenField } from '../../core/values/hidden-field.ts';

/** Where a value that a watch yielded came from. */
export interface ValueOrigin {
  /** The same object for all the watchers that were served by one read. */
  readonly read: object;
  /** Makes the value again, as the watch yielded it. */
  remake(): unknown;
}

const origins = hiddenField<ValueOrigin>();

export function withOrigin<Value>(value: Value, origin: ValueOrigin): Value {
  if (isObject(value)) origins.set(value, origin);
  return value;
}

/** Undefined unless a watch yielded this very object. Its holder may have changed it since. */
export function originOf(value: unknown): ValueOrigin | undefined {
  return isObject(value) ? origins.get(value) : undefined;
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
