import type { Platform } from '@mikro-orm/core';
import type { Statement } from './connections/driver.ts';
import { timeText } from './orm/exact-values.ts';

/**
 * Makes the statement for `db.query`. A time is formatted as an entity's would be, whatever the process's time zone.
 */
export function userStatement(
  platform: Platform,
  sql: string,
  parameters: readonly unknown[] = [],
): Statement {
  const withTimes = (value: unknown): unknown => {
    if (value instanceof Date) return timeText(platform, value);
    return Array.isArray(value) ? value.map(withTimes) : value;
  };
  return { sql, parameters: parameters.map(withTimes), reused: parameters.length > 0 };
}
