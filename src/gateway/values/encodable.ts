import { jsonInteger } from '../../core/values/exact-json.ts';

/** Well short of where JSON.stringify runs out of stack. */
const DEEPEST = 1000;

/**
 * The value in a form that JSON.stringify writes exactly, with each bigint as its digits. Only what holds a bigint is
 * copied. Throws for a value that has no such form, while the failure can still be kept to one field.
 */
export function encodable(value: unknown, ancestors?: Set<unknown>): unknown {
  if (typeof value !== 'bigint' && (typeof value !== 'object' || value === null)) return value;
  const { toJSON } = value as { toJSON?: unknown };
  const data: unknown = typeof toJSON === 'function' ? toJSON.call(value) : value;
  if (typeof data === 'bigint') return jsonInteger(data);
  if (typeof data !== 'object' || data === null) return value;

  ancestors ??= new Set();
  if (ancestors.has(value)) throw new TypeError('A value that contains itself cannot be sent as JSON.');
  if (ancestors.size === DEEPEST) throw new TypeError(`A value is nested more than ${DEEPEST} deep.`);
  ancestors.add(value);
  let copy: object | undefined;
  for (const key of Array.isArray(data) ? data.keys() : Object.keys(data)) {
    const member: unknown = Reflect.get(data, key);
    const exact = encodable(member, ancestors);
    if (Object.is(exact, member)) continue;
    copy ??= Array.isArray(data) ? [...data] : { ...data };
    Reflect.set(copy, key, exact);
  }
  ancestors.delete(value);
  return copy ?? value;
}

/** An answer's or an error's `extensions`, less each member that can't be encoded. */
export function encodableMembers(
  extensions: Readonly<Record<string, unknown>>,
  onDropped?: (error: unknown) => void,
): Record<string, unknown> {
  const members = Object.entries(extensions).flatMap(([name, member]) => {
    try {
      return [[name, encodable(member)] as const];
    } catch (error) {
      onDropped?.(error);
      return [];
    }
  });
  return Object.fromEntries(members);
}
