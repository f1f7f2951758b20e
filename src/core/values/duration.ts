import { UsageError } from '../usage-error.ts';

const UNITS = { ms: 1, s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const;

/** Milliseconds, or text such as `'250ms'`, `'3s'`, `'5m'`, `'1h'` or `'7d'`. */
export type Duration = number | `${number}${keyof typeof UNITS}`;

export function milliseconds(duration: Duration, optionName = 'A duration'): number {
  const [, amount, unit] = /^(.+?)(ms|s|m|h|d)$/.exec(String(duration)) ?? [];
  const ms = typeof duration === 'number' ? duration : Number(amount) * UNITS[unit as keyof typeof UNITS];
  if (Number.isFinite(ms) && ms >= 0) return ms;
  throw new UsageError(
    `${optionName} must be milliseconds or text such as '3s', but is ${String(duration)}.`,
  );
}
