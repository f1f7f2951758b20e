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

/** Drops an error's code, or a class name that says nothing, from the front of a stored problem. */
export function problemInWords(problem: string | null): string | null {
  return problem && problem.replace(/^(?:Error|UsageError|[A-Z][A-Z_]+): (?=.)/, '');
}

/** Rewords what `describeTiming` stores. */
export function timingInWords(timing: string): string {
  const [, kind, ms] = /^fixed(Delay|Rate) (\d+) ms$/.exec(timing) ?? [];
  if (!kind) return timing;
  return kind === 'Rate' ? `every ${duration(Number(ms))}` : `${duration(Number(ms))} after each run`;
}

/** What each bulk action is for, and what has become of those runs afterwards. */
export const BULK_WORDS = {
  retry: { noun: 'dead letter', done: 'queued again' },
  discard: { noun: 'dead letter', done: 'discarded' },
  resume: { noun: 'parked run', done: 'resumed' },
} as const;

export type BulkAction = keyof typeof BULK_WORDS;
