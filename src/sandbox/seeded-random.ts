import { hash } from 'node:crypto';

/** Each name gets its own stream of numbers, so that calls to one provider don't change which calls fail at another. */
export function seededRandom(seed: number, name: string): () => number {
  let draws = 0;
  return () => hash('sha256', `${seed} ${name} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
}
