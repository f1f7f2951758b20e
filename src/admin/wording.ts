export type Tone = 'good' | 'warn' | 'bad' | 'plain';

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const;

export function listOf(items: readonly string[]): string {
  return new Intl.ListFormat('en').format(items);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function amount(number: number): string {
  return number.toLocaleString('en', { maximumFractionDigits: number < 10 ? 1 : 0 });
}

export function duration(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? ['ms', 1];
  return `${amount(ms / size)} ${unit}`;
}

/** Joins sentences with spaces, and skips the values that are false or empty. */
export function sentences(...all: (string | false | null | undefined)[]): string {
  return all.filter(Boolean).join(' ');
}
