import { milliseconds } from '../core/values/duration.ts';
import type { ActionStep, WaitStep } from './history.ts';

const LENGTHS = [1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 7];
const WAITS = (['1s', '15s', '15s', '2m', '45m', '25h', '40d'] as const).map((wait) =>
  milliseconds(wait, 'A wait'),
);
const WAIT_CHANCE = 0.1;
const TOGETHER_CHANCES = [0, 0.4, 0.9];
/** Actions often choose their case by `n`, so it doesn't always start at 1. */
const HIGHEST_FIRST_N = 20;

export function pick<T>(random: () => number, choices: readonly T[]): T {
  return choices[Math.floor(random() * choices.length)]!;
}

/**
 * Draws the actions and waits of one history. Some histories use only a few of the actions, because many bugs need one
 * action several times in a row.
 */
export function drawActions(random: () => number, names: readonly string[]): (ActionStep | WaitStep)[] {
  const chosen = random() < 0.6 ? names : [pick(random, names), pick(random, names)];
  const togetherChance = pick(random, TOGETHER_CHANCES);
  const first = random() < 0.4 ? 1 : 1 + Math.floor(random() * HIGHEST_FIRST_N);
  const steps: (ActionStep | WaitStep)[] = [];
  for (let n = first, left = pick(random, LENGTHS); left > 0; n += 1, left -= 1) {
    const isTogether = steps.length > 0 && random() < togetherChance;
    steps.push({ action: pick(random, chosen), n, ...(isTogether && { together: true }) });
    if (random() < WAIT_CHANCE) steps.push({ wait: pick(random, WAITS) });
  }
  return steps;
}
