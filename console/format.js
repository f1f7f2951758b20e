const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const date = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium' });
const clock = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });

const zone = new Intl.DateTimeFormat('en-GB', { timeZoneName: 'short' });

const UNITS = /** @type {const} */ ([
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
]);

let now = Date.now();

/**
 * Sets the present time from the gateway's clock, as this device's clock may be wrong.
 * @param {number} ms
 */
export const setNow = (ms) => void (now = ms);

/** @param {number} number */
export const amount = (number) => compact.format(number);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((all, number) => all + number, 0);

/** @param {string} iso */
export const timeOfDay = (iso) => clock.format(new Date(iso));

/** @param {string} iso */
export const dateAndTime = (iso) => `${date.format(new Date(iso))}, ${timeOfDay(iso)}`;

/**
 * Returns the name of this device's time zone, in which all times are shown.
 * @param {string} iso
 */
export const zoneAt = (iso) => zone.formatToParts(new Date(iso)).at(-1)?.value;

/** @param {number} ms */
export function duration(ms) {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ['ms', 1];
  const number = ms / size;
  return `${number < 10 ? amount(number) : Math.round(number)} ${unit}`;
}

/** @param {string} iso */
export function fromNow(iso) {
  const ms = Math.round((Date.parse(iso) - now) / 1000) * 1000;
  if (ms === 0) return 'now';
  return ms > 0 ? `in ${duration(ms)}` : `${duration(-ms)} ago`;
}
