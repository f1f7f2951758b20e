import { styleText } from 'node:util';
import type { ErrorDescription } from '../describe-error.ts';

const COLOURS: Readonly<Record<string, 'red' | 'yellow' | 'green'>> = {
  fatal: 'red',
  error: 'red',
  warn: 'yellow',
  info: 'green',
};
/** These fields are the same on every line, or repeat the message. */
const UNSHOWN = new Set(['pid', 'hostname', 'event']);

interface Line {
  readonly time: string;
  readonly level: string;
  readonly msg?: string;
  readonly err?: ErrorDescription;
}

/** Formats a JSON log line for a person: one line, with any error and its causes below it. */
export function prettyLine(json: string): string {
  const { time, level, msg = '', err, ...rest } = JSON.parse(json) as Line;
  const fields = Object.entries(rest).filter(([name]) => !UNSHOWN.has(name));
  const heading = [
    `[${new Date(time).toTimeString().slice(0, 8)}]`,
    `${styleText(COLOURS[level] ?? 'blue', level.toUpperCase())}:`,
    styleText('cyan', printable(msg)),
    ...(fields.length > 0 ? [styleText('gray', JSON.stringify(Object.fromEntries(fields)))] : []),
  ];
  const below = err ? errorLines(err).map((line) => `    ${printable(line)}`) : [];
  return `${[heading.join(' '), ...below].join('\n')}\n`;
}

function errorLines({ type, code, message, stack, cause }: ErrorDescription, prefix = ''): string[] {
  const text = `${prefix}${code ? `[${code}] ` : ''}${stack ?? `${type}: ${message}`}`;
  return [...text.split('\n'), ...(cause ? errorLines(cause, 'caused by ') : [])];
}

/** What a client or an upstream sent must not reach the terminal as escape sequences. */
function printable(text: string): string {
  return text.replaceAll(/\p{Cc}/gu, ' ');
}
