// Hidden, so that the value stays an ordinary Date to everything else.
const FRACTION = Symbol('breakwater.microseconds');

type ExactDate = Date & { [FRACTION]?: { readonly time: number; readonly microseconds: number } };

/** Lets a date remember the microseconds past its millisecond, which PostgreSQL stores and a `Date` can't. */
export function withMicroseconds(date: Date, microseconds: number): Date {
  if (microseconds === 0) return date;
  return Object.defineProperty(date, FRACTION, { value: { time: date.getTime(), microseconds } });
}

/** From 0 to 999. A date that was set to another time since has none. */
export function microsecondsOf(date: ExactDate): number {
  const fraction = date[FRACTION];
  return fraction?.time === date.getTime() ? fraction.microseconds : 0;
}

/** Puts a date's microseconds after the milliseconds in its text. */
export function addMicroseconds(text: string, date: Date): string {
  const microseconds = microsecondsOf(date);
  return microseconds === 0 ? text : text.replace(/\.\d{3}/, `$&${String(microseconds).padStart(3, '0')}`);
}

function toExactIsoString(this: Date): string {
  return addMicroseconds(Date.prototype.toISOString.call(this), this);
}

/** For a date that is part of a key: its text and its JSON must name its own row, not a neighbour. */
export function spellingMicroseconds(date: Date): Date {
  if (microsecondsOf(date) === 0) return date;
  return Object.defineProperty(date, 'toISOString', { value: toExactIsoString, configurable: true });
}

export function copyDate(date: Date): Date {
  const copy = withMicroseconds(new Date(date), microsecondsOf(date));
  return Object.hasOwn(date, 'toISOString') ? spellingMicroseconds(copy) : copy;
}
