import { cpus, totalmem } from 'node:os';

export function describeMachine() {
  const memory = Math.round(totalmem() / 2 ** 30);
  return `${cpus().length} × ${cpus()[0]?.model} (${process.arch}), ${memory} GiB, Node ${process.versions.node}`;
}

export function figure(value: number) {
  return value.toLocaleString(
    'en-US',
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
}

/** As Markdown, ready for the docs. */
export function printTable(rows: readonly Record<string, string | number>[]) {
  const names = Object.keys(rows[0] ?? {});
  const cells = rows.map((row) =>
    Object.values(row).map((cell) => (typeof cell === 'number' ? figure(cell) : cell)),
  );
  const widths = names.map((name, i) => Math.max(name.length, ...cells.map((row) => row[i]!.length)));
  const lines = [names, widths.map((width) => '-'.repeat(width)), ...cells];
  for (const line of lines) console.log(`| ${line.map((cell, i) => cell.padEnd(widths[i]!)).join(' | ')} |`);
}
