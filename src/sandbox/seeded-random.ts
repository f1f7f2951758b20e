import { hash } from 'node:crypto';

/** Each name gets its own stream of numbers, so that calls to one provider don't change which calls fail at another. */
export function seededRandom(seed: number, name: string): () => number {
  let draws = 0;
  return () => parseInt(hash('sha256', `${seed} ${name} ${draws++}`).slice(0, 8), 16) / 2 ** 32;
}
