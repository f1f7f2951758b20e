import { StartupError } from '../core/startup-error.ts';
import { UsageError } from '../core/usage-error.ts';
import { valueHiding, withoutValues } from './without-values.ts';

const MAX_CAUSES = 4;
const MAX_FRAMES = 20;

/** The SQLSTATEs whose messages name only tables, columns, constraints and the server's condition. */
const STATES_WITHOUT_VALUES = /^(08|23|25|28|3D|3F|40|53|55|57|42P01|42703|42501)/;

export interface ErrorDescription {
  readonly type: string;
  readonly message: string;
  readonly code?: string;
  readonly stack?: string;
  readonly cause?: ErrorDescription;
}

interface Thrown extends Partial<Error> {
  readonly code?: unknown;
  readonly errors?: unknown;
  /** These two fields come from PostgreSQL, and MikroORM copies them onto its own exceptions. */
  readonly severity?: unknown;
  readonly routine?: unknown;
}

/**
 * Extracts what logs and traces may keep of an error. It copies a few known fields instead of dropping dangerous ones,
 * because drivers and HTTP clients attach statements, rows, headers and bodies to their errors.
 */
export function describeError(thrown: unknown, causesLeft = MAX_CAUSES): ErrorDescription {
  if (typeof thrown !== 'object' || thrown === null) {
    return { type: typeof thrown, message: withoutValues(String(thrown)) };
  }
  const error: Thrown = thrown;
  const type = typeof error.name === 'string' ? error.name : 'object';
  const message = safeMessage(isQueryWrapper(error) ? error.cause : error);
  const cause: unknown =
    error.cause ?? (error.name === 'AggregateError' ? Object(error.errors)[0] : undefined);
  return {
    type,
    message,
    ...(typeof error.code === 'string' && { code: error.code }),
    ...(typeof error.stack === 'string' && { stack: [`${type}: ${message}`, ...frames(error)].join('\n') }),
    ...(cause !== undefined && causesLeft > 0 && { cause: describeError(cause, causesLeft - 1) }),
  };
}

/** Drizzle's errors give only the statement and its parameters. What went wrong is in their cause. */
function isQueryWrapper(error: Thrown): error is Thrown & { readonly cause: Thrown } {
  return 'query' in error && 'params' in error && typeof error.cause === 'object' && error.cause !== null;
}

function safeMessage(error: Thrown): string {
  const { message, code, severity, routine } = error;
  if (typeof message !== 'string') return '';
  if (error instanceof UsageError || error instanceof StartupError || !valueHiding.isOn()) return message;
  if (severity === undefined || typeof code !== 'string') return withoutValues(message);

  // A trigger may RAISE any text under any code. MikroORM appends the row's values on further lines.
  const namesOnly = STATES_WITHOUT_VALUES.test(code) && routine !== 'exec_stmt_raise';
  return namesOnly ? message.split('\n', 1)[0]! : `PostgreSQL answered with SQLSTATE ${code}.`;
}

function frames({ stack = '', message = '' }: Thrown): string[] {
  const lines = stack.replace(message, '').split('\n');
  return lines.filter((line) => /^\s+at .*(:\d+\)?|\(<anonymous>\))$/.test(line)).slice(0, MAX_FRAMES);
}
