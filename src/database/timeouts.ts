import { type Duration, milliseconds } from '../core/values/duration.ts';
import { UsageError } from '../core/usage-error.ts';

export interface TimeoutOptions {
  /** How long to wait for a free connection. Default 5 s. */
  readonly poolWait?: Duration;
  /**
   * How long to wait for a locked row. Default 3 s, so that this wait ends before callers waiting for the pool give up.
   */
  readonly lock?: Duration;
  /** How long one statement may run. Default 10 s. */
  readonly statement?: Duration;
  /** How long a transaction may pause between two statements. Default 10 s. */
  readonly idleInTransaction?: Duration;
}

export type Timeouts = { readonly [Name in keyof TimeoutOptions]-?: number };

export function resolveTimeouts(options: TimeoutOptions = {}): Timeouts {
  const resolve = (name: keyof TimeoutOptions, fallback: Duration): number => {
    const ms = Math.ceil(milliseconds(options[name] ?? fallback, `timeouts.${name}`));
    // PostgreSQL reads 0 as "no limit".
    if (ms === 0) throw new UsageError(`timeouts.${name} must be above 0: every wait has a limit.`);
    return ms;
  };
  return {
    poolWait: resolve('poolWait', '5s'),
    lock: resolve('lock', '3s'),
    statement: resolve('statement', '10s'),
    idleInTransaction: resolve('idleInTransaction', '10s'),
  };
}
