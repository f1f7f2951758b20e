const ids = new WeakMap<object, number>();
let last = 0;

/** A number that no other object gets, so that an object's identity can be part of a string key. */
export function objectId(object: object): number {
  if (!ids.has(object)) ids.set(object, (last += 1));
  return ids.get(object)!;
}
