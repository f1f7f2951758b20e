import { type HistoryStep, isAction } from './history.ts';

export interface StoryEvent {
  readonly at: number;
  /** The number of the action that has caused it, or 0. */
  readonly action: number;
  readonly text: string;
  readonly isKey: boolean;
}

interface Line {
  readonly text: string;
  readonly isKey: boolean;
  times: number;
}

/** A shorter pause, such as that before a retry, isn't worth a mention. */
const NOTABLE_PAUSE_MS = 5_000;
const LONGEST_CYCLE = 3;
const MAX_LINES = 20;
const UNITS = Object.entries({ day: 86_400_000, hour: 3_600_000, minute: 60_000, second: 1_000 });

export function spell(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size || ms === size) ?? UNITS.at(-1)!;
  const count = Math.round(ms / size) || ms / size;
  return `${count} ${unit}${count === 1 ? '' : 's'}`;
}

/** Tells a history's events as numbered lines. */
export function tell(events: readonly StoryEvent[], steps: readonly HistoryStep[]): string[] {
  const actions = steps.filter(isAction);
  const subjectOf = (n: number): string => {
    const step = actions.length > 1 && actions.find((each) => each.n === n);
    return step ? `[${step.action} ${n}] ` : '';
  };
  const lines: Line[] = [];
  const shown: string[] = [];
  let lastAt = events[0]?.at ?? 0;
  for (const { at, action, text, isKey } of events) {
    const subject = subjectOf(action);
    const repeated = shown.slice(-LONGEST_CYCLE).lastIndexOf(subject + text);
    const earlier = repeated < 0 ? undefined : lines.slice(-LONGEST_CYCLE)[repeated]!;
    if (earlier && !lines.slice(lines.indexOf(earlier) + 1).some((line) => line.isKey)) earlier.times += 1;
    else {
      const pause = at - lastAt >= NOTABLE_PAUSE_MS ? `${spell(at - lastAt)} later, ` : '';
      lines.push({ text: subject + pause + text, isKey, times: 1 });
      shown.push(subject + text);
    }
    lastAt = at;
  }
  const texts = shortened(lines).map(({ text, times }) => (times > 1 ? `${text} (${times} times)` : text));
  return texts.map((text, index) => `${`${index + 1}.`.padStart(`${texts.length}.`.length)} ${text}`);
}

/** Leaves out the plain lines that are furthest from any action, fault or end. */
function shortened(lines: readonly Line[]): Line[] {
  const anchors = [...lines.keys().filter((index) => lines[index]!.isKey), lines.length - 1];
  const distances = lines.map((_, index) => Math.min(...anchors.map((anchor) => Math.abs(anchor - index))));
  const limit = distances.toSorted((a, b) => a - b)[MAX_LINES] ?? Infinity;
  const isKept = (index: number): boolean => distances[index]! < Math.max(limit, 1);
  return lines.flatMap((line, index) => {
    if (isKept(index)) return line;
    return index > 0 && !isKept(index - 1) ? [] : { text: '…', isKey: false, times: 1 };
  });
}
