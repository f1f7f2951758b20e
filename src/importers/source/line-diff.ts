const CONTEXT_LINES = 2;
/**
 * The comparison takes quadratic time. Above this many pairs of lines, everything from the first change to the last is
 * shown as changed.
 */
const MAX_PAIRS = 25_000_000;

/** The lines that differ, with a few around them: `-` for those of `old`, and `+` for those of `fresh`. */
export function lineDiff(old: string, fresh: string): string[] {
  const lines = markedLines(old.split(/\r?\n/), fresh.split('\n'));
  const isShown = (at: number): boolean =>
    lines.slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1).some((line) => line[0] !== ' ');
  const shown: string[] = [];
  let lineNumber = 1;
  for (const [at, line] of lines.entries()) {
    if (isShown(at)) shown.push(...(at > 0 && isShown(at - 1) ? [] : [`@@ line ${lineNumber}`]), line);
    if (line[0] !== '+') lineNumber += 1;
  }
  return shown;
}

function markedLines(old: readonly string[], fresh: readonly string[]): string[] {
  const shorterLength = Math.min(old.length, fresh.length);
  let start = 0;
  let end = 0;
  while (start < shorterLength && old[start] === fresh[start]) start += 1;
  while (start + end < shorterLength && old.at(-1 - end) === fresh.at(-1 - end)) end += 1;
  return [
    ...mark(' ', old.slice(0, start)),
    ...diffByCommonSubsequence(old.slice(start, old.length - end), fresh.slice(start, fresh.length - end)),
    ...mark(' ', old.slice(old.length - end)),
  ];
}

/** Marks the lines so that the longest common subsequence of the two texts is unchanged. */
function diffByCommonSubsequence(old: readonly string[], fresh: readonly string[]): string[] {
  const lines: string[] = [];
  let i = 0;
  let j = 0;
  if (old.length * fresh.length <= MAX_PAIRS) {
    const common = Array.from({ length: old.length + 1 }, () => new Uint16Array(fresh.length + 1));
    for (let a = old.length - 1; a >= 0; a -= 1) {
      const row = common[a]!;
      const next = common[a + 1]!;
      for (let b = fresh.length - 1; b >= 0; b -= 1)
        row[b] = old[a] === fresh[b] ? next[b + 1]! + 1 : Math.max(next[b]!, row[b + 1]!);
    }
    while (i < old.length && j < fresh.length) {
      const sign = old[i] === fresh[j] ? ' ' : common[i + 1]![j]! >= common[i]![j + 1]! ? '-' : '+';
      lines.push(sign + (sign === '+' ? fresh[j]! : old[i]!));
      if (sign !== '+') i += 1;
      if (sign !== '-') j += 1;
    }
  }
  return [...lines, ...mark('-', old.slice(i)), ...mark('+', fresh.slice(j))];
}

function mark(sign: string, lines: readonly string[]): string[] {
  return lines.map((line) => sign + line);
}
