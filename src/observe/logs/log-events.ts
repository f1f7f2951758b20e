import type { Logger } from 'pino';
import type { EventName } from '../../core/events/events.ts';
import type { Runtime } from '../../core/runtime.ts';
import { describeError, type ErrorDescription } from '../describe-error.ts';
import { type LogLine, notableLines, routineLines } from './log-lines.ts';
import { Throttle } from './throttle.ts';

type Describe = (event: object) => LogLine | undefined;

export function logEvents({ events, clock }: Runtime, logger: Logger): void {
  const throttle = new Throttle(clock);
  const conditions = new Map<string, string>();
  const lines = { ...notableLines, ...(logger.isLevelEnabled('debug') && routineLines) };

  for (const [name, describe] of Object.entries(lines) as [EventName, Describe][]) {
    events.on(name, (event) => {
      const line = describe(event);
      if (!line || !logger.isLevelEnabled(line.level)) return;
      if (line.conditionOf !== undefined) {
        if (conditions.get(line.conditionOf) === line.message) return;
        conditions.set(line.conditionOf, line.message);
      }
      const admitted = line.subject === undefined ? {} : throttle.admit(`${name} ${line.subject}`);
      if (!admitted) return;
      const { error, cause, ...fields } = event as { error?: unknown; cause?: unknown };
      const failure = describeFailure(line, error ?? cause);
      logger[line.level]({ event: name, ...fields, ...line.fields, ...admitted, ...failure }, line.message);
    });
  }
}

/** Every error reaches the logs through this function, which keeps users' values out. A warning gets no stack. */
function describeFailure({ level }: LogLine, error: unknown): object | undefined {
  if (error === undefined) return undefined;
  const err = describeError(error);
  return level === 'error' ? { err } : { reason: rootCause(err).message };
}

function rootCause(error: ErrorDescription): ErrorDescription {
  return error.cause ? rootCause(error.cause) : error;
}
