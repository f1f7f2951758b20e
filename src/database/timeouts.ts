import { type Duration, milliseconds } from '../core/values/duration.ts';
import { UsageError } from '../core/usage-error.ts';

export interface TimeoutOptions {
  /** For a free connection. Default 5 s. */
  readonly poolWait?: Duration;
  /** For a row that somebody else holds. Default 3 s, so that it ends before those waiting for the pool give up. */
  readonly lock?: Duration;
  /** For one statement. Default 10 s. */
  readonly statement?: Duration;
  /** Between two statements of a transaction. Default 10 s. */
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
