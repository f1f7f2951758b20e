const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const names = new Intl.ListFormat('en');
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
];

export const amount = (number) => compact.format(number);
export const listOf = (items) => names.format(items);
export const timeOfDay = (iso) => clock.format(new Date(iso));
export const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? '' : 's'}`;
export const sumOf = (items, field) => items.reduce((sum, item) => sum + item[field], 0);

export function duration(ms) {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ['ms', 1];
  const number = ms / size;
  return `${number < 10 ? amount(number) : Math.round(number)} ${unit}`;
}

export function fromNow(iso) {
  const ms = Math.round((new Date(iso) - Date.now()) / 1000) * 1000;
  if (ms === 0) return 'now';
  return ms > 0 ? `in ${duration(ms)}` : `${duration(-ms)} ago`;
}
