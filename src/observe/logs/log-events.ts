import type { Logger } from 'pino';
import type { EventName } from '../../core/events/events.ts';
import type { Runtime } from '../../core/runtime.ts';
import { type LogLine, notableLines, routineLines } from './log-lines.ts';
import { Throttle } from './throttle.ts';

type Describe = (event: object) => LogLine | undefined;

export function logEvents({ events, clock }: Runtime, logger: Logger): void {
  const throttle = new Throttle(clock);
  const lines = { ...notableLines, ...(logger.isLevelEnabled('debug') && routineLines) };

  for (const [name, describe] of Object.entries(lines) as [EventName, Describe][]) {
    events.on(name, (event) => {
      const line = describe(event);
      if (!line || !logger.isLevelEnabled(line.level)) return;
      const admitted = line.subject === undefined ? {} : throttle.admit(`${name} ${line.subject}`);
      if (!admitted) return;
      // Errors go under `err` alone, whose serializer keeps users' values out.
      const { error, cause, ...fields } = event as { error?: unknown; cause?: unknown };
      logger[line.level](
        { event: name, ...fields, ...line.fields, ...admitted, err: error ?? cause },
        line.message,
      );
    });
  }
}
