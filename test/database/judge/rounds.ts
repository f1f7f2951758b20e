import { times } from '../fixture.ts';
import type { Call, CallKind } from './call.ts';
import { add, addAndSet, anAmount, type Change } from './changes.ts';
import { CHANGING_UNITS, readAndChange, SERIALIZABLE_UNIT } from './changing-units.ts';
import { createUnless, CREATING_UNITS, lockAndInsertTwice } from './creating-units.ts';
import { INVALID_IN_BETWEEN } from './invalid-in-between.ts';
import { Random } from './random.ts';
import type { GeneratorOptions, Schema } from './schema.ts';
import type { Named } from './selection.ts';
import { READS, update, UPDATE } from './single-calls.ts';
import { CallGenerator } from './call-generator.ts';

export interface PlannedCall {
  readonly call: Call;
  readonly tenant: string | undefined;
  /** The index of a call for whose answer it waits. The others start together. */
  readonly after: number | undefined;
}

export interface Round {
  readonly calls: readonly PlannedCall[];
  /** The names of what it is made of. */
  readonly parts: readonly string[];
}

interface RoundKind extends Named {
  /** Its calls must land in one batch, which calls with and without settings never do. */
  readonly oneTenant?: boolean;
  /** For each call, the kinds that it may be. */
  plan(generator: CallGenerator): (readonly CallKind[])[];
}

const UNITS = [...CHANGING_UNITS, ...CREATING_UNITS];
export const CALL_KINDS = [UPDATE, ...READS, ...UNITS];

function drawn(name: string, size: number, ...groups: (readonly CallKind[])[]): RoundKind {
  return {
    name,
    plan({ random, selection }) {
      const allowed = selection.from(CALL_KINDS);
      const narrowed = groups.map((group) => group.filter((kind) => allowed.includes(kind)));
      const usable = narrowed.filter(({ length }) => length > 0);
      return times(size, () => (usable.length > 0 ? random.pick(usable) : allowed));
    },
  };
}

/** Two calls, each of which rests on what the other writes. */
function crossed(
  name: string,
  keys: number[],
  make: (generator: CallGenerator, own: number, other: number) => Call,
) {
  const plan = ({ random }: CallGenerator) => {
    const [a, b] = random.shuffle(keys) as [number, number];
    return [
      [{ name, make: (generator: CallGenerator) => make(generator, a, b) }],
      [{ name, make: (generator: CallGenerator) => make(generator, b, a) }],
    ];
  };
  return { name, plan };
}

/** Updates whose sum is harmless, so that an engine which writes only the sum is refused nothing. */
const THERE_AND_BACK: RoundKind = {
  name: 'there-and-back',
  plan(generator) {
    const { random, schema } = generator;
    const [row, other] = random.shuffle([1, 2]) as [number, number];
    const steps: [number, Change][] = [
      [other, addAndSet(5, schema.main, random)!],
      [0, add(5)],
      ...[-100, 100, 100, -100].map((amount): [number, Change] => [row, add(amount)]),
    ];
    return steps.map(([index, change]) => [
      { name: 'update', make: () => update(generator.target(schema.main, index), change) },
    ]);
  },
};
/** A free key and then one that may be taken, among calls that share their batch. */
const PREDICTED_INSERT: RoundKind = {
  name: 'predicted-insert',
  plan() {
    const make = (generator: CallGenerator) => {
      const { side } = generator.schema;
      const first = generator.newRow(side, 3);
      const second = generator.newRow(side, generator.random.pick([1, 4]), first);
      return lockAndInsertTwice(generator.row(), first, second);
    };
    return [[{ name: 'lock-and-insert-twice', make }], ...times(3, () => [UPDATE])];
  },
};
const ONLY_UPDATES = drawn('updates-round', 8, [UPDATE]);
const MIXED = drawn('mixed-round', 8, [UPDATE], READS, UNITS);
const ONLY_UNITS = drawn('units-round', 6, UNITS);
const SPECIAL_ROUNDS: RoundKind[] = [
  crossed('crossed-writes', [0, 1, 2], (generator, ...indexes) => {
    const rows = indexes.map((index) => generator.target(generator.schema.main, index));
    return readAndChange(generator, rows, add(anAmount(generator.random)));
  }),
  crossed('crossed-creates', [3, 4], createUnless),
  PREDICTED_INSERT,
  { name: 'serializable', plan: () => times(3, () => [SERIALIZABLE_UNIT]) },
];
export const ROUND_KINDS: RoundKind[] = [
  INVALID_IN_BETWEEN,
  THERE_AND_BACK,
  ONLY_UPDATES,
  MIXED,
  ONLY_UNITS,
  ...SPECIAL_ROUNDS,
];

export const ROUNDS_PER_SCHEMA = 6;

/** Each round starts from the rows that the one before left, so those that remove rows come after the others on the same tables. */
export function makeRounds(
  { seed, selection }: GeneratorOptions,
  schema: Schema,
  snapshots: readonly unknown[],
): Round[] {
  const random = new Random(`${seed} rounds ${schema.number}`);
  const allowed = selection.from(ROUND_KINDS);
  const wanted = [
    random.pick(SPECIAL_ROUNDS),
    THERE_AND_BACK,
    ONLY_UPDATES,
    MIXED,
    random.pick([MIXED, ONLY_UNITS]),
    INVALID_IN_BETWEEN,
  ];

  return wanted.map((wish) => {
    const kind = allowed.includes(wish) ? wish : random.pick(allowed);
    const generator = new CallGenerator(schema, random, selection, snapshots);
    // Calls of one tenant share more, and calls of several must be kept apart.
    const oneTenant = schema.hasPolicies ? ['a'] : [undefined];
    const tenants = kind.oneTenant ? oneTenant : random.pick([oneTenant, ['a', 'b', undefined]]);
    const calls = kind.plan(generator).flatMap((kinds) => {
      const tenant = (generator.tenant = random.pick(tenants));
      const callKind = random.pick(kinds);
      const call = callKind.make(generator);
      if (call) generator.used.add(callKind.name);
      return call ? [{ call, tenant }] : [];
    });
    const after = (index: number) => {
      if (!selection.allows('concurrency')) return index > 0 ? index - 1 : undefined;
      return index > 2 && random.chance(20) ? random.below(index) : undefined;
    };
    return {
      calls: calls.map((each, index) => ({ ...each, after: after(index) })),
      parts: [kind.name, ...generator.used],
    };
  });
}
