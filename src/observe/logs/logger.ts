import { type Logger, pino } from 'pino';
import type { Runtime } from '../../core/runtime.ts';
import { currentScope } from '../../core/scope.ts';
import type { LogSettings } from './log-settings.ts';
import { prettyLine } from './pretty-line.ts';

export interface LogDestination {
  write(line: string): void;
}

export interface LogEntry {
  readonly level: 'debug' | 'info' | 'warn' | 'error';
  readonly msg: string;
  readonly [field: string]: unknown;
}

export type LogFunction = (entry: LogEntry) => void;

/**
 * Opens a synchronous logger, so that the last lines before an exit are never lost. It writes to standard output by
 * default.
 */
export function openLogger(
  { tracer }: Runtime,
  { level, format }: LogSettings,
  destination?: LogDestination | LogFunction,
): Logger {
  const stream =
    typeof destination === 'function'
      ? { write: (line: string) => destination(JSON.parse(line) as LogEntry) }
      : (destination ?? (format === 'pretty' ? prettyStream() : undefined));
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // Errors have already been through `describeError`, so pino's own serializer is turned off.
      serializers: { err: (described: unknown) => described },
      mixin() {
        const scope = currentScope();
        return {
          requestId: scope?.background ? undefined : scope?.id,
          traceId: tracer.carrier()?.traceparent?.split('-')[1],
        };
      },
    },
    stream,
  );
}

function prettyStream(): LogDestination {
  const output = pino.destination({ sync: true });
  return { write: (line) => void output.write(prettyLine(line)) };
}
