import type { BankBehaviour } from './bank.ts';

export type Instruction =
  | { kind: 'transaction'; name: string; refuses: boolean; pointOfNoReturn: boolean }
  | { kind: 'call'; name: string; conduct: BankBehaviour; plain: boolean; pointOfNoReturn: boolean }
  | { kind: 'sleep'; name: string; hours: number }
  | {
      kind: 'signal';
      name: string;
      hours: number;
      sent: 'early' | 'later' | 'never';
      keyPerIteration?: boolean;
    }
  | { kind: 'throw'; name: string }
  | { kind: 'child' | 'loop'; name: string; parts: [Instruction] }
  | { kind: 'branch' | 'try'; name: string; parts: [Instruction, Instruction] }
  | { kind: 'chain' | 'all' | 'race'; name: string; parts: Instruction[] };

export interface Scenario {
  seed: number;
  part: Instruction;
  /** Nothing in it is left to chance or to who comes first, so it has only one ending. */
  isStraight: boolean;
  cancelAtMinute?: number;
  deadlineMinutes?: number;
}

export const MAX_ITERATIONS = 3;

export function randomOf(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export function flatten(part: Instruction): Instruction[] {
  return [part, ...('parts' in part ? part.parts.flatMap(flatten) : [])];
}

export function generateScenario(seed: number): Scenario {
  const random = randomOf(seed);
  const pick = <T>(...all: T[]) => all[Math.floor(random() * all.length)]!;
  const isStraight = seed % 4 === 0;
  let count = 0;
  type Place = { inLoop?: boolean; inChild?: boolean; inTry?: boolean };

  function leaf({ inChild, inTry }: Place): Instruction {
    const name = `s${++count}`;
    const fails = random() < (inTry ? 0.4 : 0.08);
    const pointOfNoReturn = !inChild && random() < 0.06;
    const kind = pick(
      ...(['transaction', 'transaction', 'transaction', 'call', 'call', 'call', 'sleep', 'signal'] as const),
    );
    if (kind === 'transaction') return { kind, name, refuses: fails, pointOfNoReturn };
    if (kind === 'sleep') return fails ? { kind: 'throw', name } : { kind, name, hours: pick(0, 1, 2) };
    if (kind === 'signal') return { kind, name, hours: pick(1, 2), sent: pick('early', 'later', 'never') };
    const conduct = fails
      ? pick<BankBehaviour>('declines', 'void')
      : pick<BankBehaviour>('pays', 'pays', 'loses the answer', 'loses the request');
    return { kind, name, conduct, plain: !isStraight && random() < 0.3, pointOfNoReturn };
  }

  function part(size: number, place: Place): Instruction {
    if (size <= 1) return leaf(place);
    const name = `s${++count}`;
    const first = 1 + Math.floor(random() * (size - 1));
    const two = (within = place): [Instruction, Instruction] => [
      part(first, within),
      part(size - first, place),
    ];
    const together = isStraight ? [] : (['all', 'all', 'race', 'race'] as const);
    const kind = pick('chain', 'chain', 'try', 'branch', 'child', 'loop', ...together);
    if (kind === 'try') return { kind, name, parts: two({ ...place, inTry: true }) };
    if (kind === 'branch') return { kind, name, parts: two() };
    if (kind === 'child') return { kind, name, parts: [part(size - 1, { ...place, inChild: true })] };
    if (kind !== 'loop') return { kind, name, parts: two() };
    if (place.inLoop) return { kind: 'chain', name, parts: two() };
    return { kind, name, parts: [part(size >> 1, { ...place, inLoop: true })] };
  }

  const parts = [part(pick(3, 4, 5, 6), {}), part(pick(1, 2), {})];
  const fate = pick('goes on', 'goes on', 'fails', 'is cancelled', 'has a deadline');
  if (fate === 'fails') parts.push({ kind: 'throw', name: 'end' });
  else if (fate !== 'goes on') parts.push({ kind: 'sleep', name: 'end', hours: 1 });
  // The engine refuses a second wait on one key if another step ran beside the first, so such a loop needs several keys.
  const instructions = parts.flatMap(flatten);
  if (instructions.some(({ kind }) => kind === 'all' || kind === 'race'))
    for (const each of instructions) if (each.kind === 'signal') each.keyPerIteration = true;
  return {
    seed,
    isStraight,
    part: { kind: 'chain', name: 'all', parts },
    ...(fate === 'is cancelled' && { cancelAtMinute: pick(...(isStraight ? [30, 90] : [0, 0, 30, 90])) }),
    ...(fate === 'has a deadline' && { deadlineMinutes: pick(40, 100) }),
  };
}
