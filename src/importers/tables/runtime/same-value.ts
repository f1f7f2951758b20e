import { microsecondsOf } from '../../../core/values/exact-date.ts';

/** Whether a client's value equals the stored one. The order of JSON members and prototypes are ignored. */
export function isSameValue(given: unknown, stored: unknown): boolean {
  if (typeof given !== 'object' || typeof stored !== 'object' || !given || !stored)
    return (given ?? null) === (stored ?? null) || Object.is(given, stored);
  if (given instanceof Date)
    return (
      stored instanceof Date &&
      given.getTime() === stored.getTime() &&
      microsecondsOf(given) === microsecondsOf(stored)
    );
  if (ArrayBuffer.isView(given))
    return ArrayBuffer.isView(stored) && Buffer.compare(given as Buffer, stored as Buffer) === 0;
  const members = Object.entries(given);
  return (
    Array.isArray(given) === Array.isArray(stored) &&
    members.length === Object.keys(stored).length &&
    members.every(
      ([name, member]) => Object.hasOwn(stored, name) && isSameValue(member, stored[name as keyof object]),
    )
  );
}

/** Compares decimals without their trailing zeros, as a column with two decimals returns 4.9 as 4.90. */
export function isSameDecimal(given: unknown, stored: unknown): boolean {
  const trimmed = (value: unknown): unknown =>
    typeof value === 'string' && /^-?\d+\.\d+$/.test(value) ? value.replace(/\.?0*$/, '') : value;
  return isSameValue(trimmed(given), trimmed(stored));
}
