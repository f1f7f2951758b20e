// The key is a non-enumerable symbol, so that other code sees an ordinary Date.
const FRACTION = Symbol('breakwater.microseconds');

type ExactDate = Date & { [FRACTION]?: { readonly time: number; readonly microseconds: number } };

/** Lets a date remember the microseconds past its millisecond, which PostgreSQL stores and a `Date` can't. */
export function withMicroseconds(date: Date, microseconds: number): Date {
  if (microseconds === 0) return date;
  return Object.defineProperty(date, FRACTION, { value: { time: date.getTime(), microseconds } });
}

/** Returns the microseconds past the date's millisecond, from 0 to 999. They are lost if the date has been mutated. */
export function microsecondsOf(date: ExactDate): number {
  const fraction = date[FRACTION];
  return fraction?.time === date.getTime() ? fraction.microseconds : 0;
}

/** Inserts the date's microseconds into `text`, after the three digits of its milliseconds. */
export function addMicroseconds(text: string, date: Date): string {
  const microseconds = microsecondsOf(date);
  return microseconds === 0 ? text : text.replace(/\.\d{3}/, `$&${String(microseconds).padStart(3, '0')}`);
}

function toExactIsoString(this: Date): string {
  return addMicroseconds(Date.prototype.toISOString.call(this), this);
}

/**
 * Makes the date's ISO text and JSON include microseconds. A date in a key needs this, or it could name another row.
 */
export function spellingMicroseconds(date: Date): Date {
  if (microsecondsOf(date) === 0) return date;
  return Object.defineProperty(date, 'toISOString', { value: toExactIsoString, configurable: true });
}

export function copyDate(date: Date): Date {
  const copy = withMicroseconds(new Date(date), microsecondsOf(date));
  return Object.hasOwn(date, 'toISOString') ? spellingMicroseconds(copy) : copy;
}
