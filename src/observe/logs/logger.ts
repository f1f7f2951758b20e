import { type Logger, pino } from 'pino';
import type { Runtime } from '../../core/runtime.ts';
import { currentScope } from '../../core/scope.ts';
import type { LogSettings } from './log-settings.ts';

export interface LogDestination {
  write(line: string): void;
}

/** Writes at once, to standard output by default, so that the last lines before an exit are never lost. */
export async function openLogger(
  { tracer }: Runtime,
  { level, format }: LogSettings,
  destination?: LogDestination,
): Promise<Logger> {
  const stream = destination ?? (format === 'pretty' ? await prettyStream() : undefined);
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // Errors arrive described. pino's own serializer would take them apart again.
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

async function prettyStream(): Promise<LogDestination> {
  const { build } = await import('pino-pretty');
  return build({ sync: true, singleLine: true, ignore: 'pid,hostname,event', translateTime: 'SYS:HH:MM:ss' });
}
