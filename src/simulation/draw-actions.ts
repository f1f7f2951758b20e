import { milliseconds } from '../core/values/duration.ts';
import type { ActionStep, WaitStep } from './history.ts';

const LENGTHS = [1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 4, 5];
const RUSH_CHANCE = 0.1;
const RUSH_SIZES = [2, 2, 2, 4, 4, 4, 6, 11];
const WAITS = (['1s', '15s', '15s', '2m', '45m', '25h', '40d'] as const).map((wait) =>
  milliseconds(wait, 'A wait'),
);
const LONG_WAITS = (['45m', '25h', '40d', '40d'] as const).map((wait) => milliseconds(wait, 'A wait'));
const LONG_WAIT_CHANCE = 0.6;
const LONGEST_LIFE_CYCLE = 4;
const WAIT_CHANCE = 0.1;
const TOGETHER_CHANCES = [0, 0.4, 0.9];
/** Actions often choose their case by `n`, so it doesn't always start at 1. */
const HIGHEST_FIRST_N = 20;

export function pick<T>(random: () => number, choices: readonly T[]): T {
  return choices[Math.floor(random() * choices.length)]!;
}

/**
 * Draws the actions and waits of one history. Many bugs need one action several times, so some histories use only a few of
 * the actions, and some end in a rush of one. The first action often makes what the others work on, so it often comes first.
 */
export function drawActions(random: () => number, names: readonly string[]): (ActionStep | WaitStep)[] {
  const chosen = random() < 0.6 ? names : [pick(random, names), pick(random, names)];
  const togetherChance = pick(random, TOGETHER_CHANCES);
  const rush = random() < RUSH_CHANCE ? pick(random, RUSH_SIZES) : 0;
  const steps: (ActionStep | WaitStep)[] = [];
  let n = random() < 0.4 ? 0 : Math.floor(random() * HIGHEST_FIRST_N);
  let action = random() < 0.3 ? names[0]! : pick(random, chosen);
  let isTogether = false;
  for (let left = rush > 0 ? pick(random, [0, 1, 2]) : pick(random, LENGTHS); left > 0; left -= 1) {
    steps.push({ action, n: (n += 1), ...(isTogether && { together: true }) });
    if (random() < WAIT_CHANCE) steps.push({ wait: pick(random, WAITS) });
    isTogether = random() < togetherChance;
    if (!isTogether || random() < 0.7) action = pick(random, chosen);
  }
  for (let index = 0; index < rush; index += 1)
    steps.push({ action, n: (n += 1), ...(index > 0 && { together: true }) });
  return steps;
}

/**
 * Draws a history in which much time passes between actions. They come in the order in which they are declared, which is
 * often that of a thing's life: it is reserved, then paid for, then cancelled.
 */
export function drawLifeCycle(random: () => number, names: readonly string[]): (ActionStep | WaitStep)[] {
  const chosen = names.length === 1 ? [...names, ...names] : [...names];
  while (chosen.length > LONGEST_LIFE_CYCLE) chosen.splice(Math.floor(random() * chosen.length), 1);
  const firstN = 1 + Math.floor(random() * HIGHEST_FIRST_N);
  return chosen.flatMap((action, index) => [
    ...(index > 0 && random() < LONG_WAIT_CHANCE ? [{ wait: pick(random, LONG_WAITS) }] : []),
    { action, n: firstN + index },
  ]);
}
