/** The lines of an indented table. A cell that is longer than `widest` shifts only its own row. */
export function aligned(rows: readonly string[][], widest = Infinity): string[] {
  const widths = rows[0]!.map((_, column) =>
    rows
      .map((row) => row[column]!.length)
      .reduce((most, width) => (width > most && width <= widest ? width : most), 0),
  );
  return rows.map((row) =>
    `  ${row.map((cell, column) => cell.padEnd(widths[column]!)).join('  ')}`.trimEnd(),
  );
}
