import { hash } from 'node:crypto';

/** Each name gives a stream of its own, so that calls to one provider don't change another's luck. */
export function seededRandom(seed: number, name: string): () => number {
  let draws = 0;
  return () => hash('sha256', `${seed} ${name} ${draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
}
