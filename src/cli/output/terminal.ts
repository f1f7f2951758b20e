import { printable } from '../../admin/printable.ts';
import { aligned } from './aligned.ts';

const WIDEST_COLUMN = 80;

export type TableRow = Readonly<Record<string, string | number | null | undefined>>;

export function printLines(...lines: (string | false | null | undefined)[]): void {
  for (const line of lines) if (typeof line === 'string') console.log(printable(line));
}

/** Prints JSON with control characters escaped. The escapes are valid JSON, so a parser reads the same value. */
export function printJson(value: unknown, indent = ''): void {
  const lines = JSON.stringify(value, null, 2).split('\n');
  console.log(lines.map((line) => indent + printable(line)).join('\n'));
}

/** Leaves out the columns that no row fills. */
export function printTable(title: string, rows: readonly TableRow[]): void {
  if (!rows[0]) return printLines('', `${title}: none`);
  const columns = Object.keys(rows[0]).filter((column) => rows.some((row) => row[column] != null));
  const cells = rows.map((row) => columns.map((column) => printable(String(row[column] ?? '-'))));
  printLines('', title);
  console.log(aligned([columns.map((column) => column.toUpperCase()), ...cells], WIDEST_COLUMN).join('\n'));
}
