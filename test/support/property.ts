// Property tests use fixed seeds and few rounds, so that the suite is quick and repeatable. To search further:
//
//   PROPERTY_SEED=7        a whole number that replaces each test's seed
//   PROPERTY_ROUNDS=5000   how many cases each test generates
//   PROPERTY_ROUNDS=10x    ten times each test's usual number, as one case costs far more in some tests than in others

function seedFrom(text: string) {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new Error(`PROPERTY_SEED must be a whole number from 0 to 999999999, but is "${text}".`);
}

function roundsFrom(text: string, usualRounds: number) {
  const [, number, isFactor] = /^([1-9]\d{0,8})(x?)$/.exec(text) ?? [];
  if (number) return Number(number) * (isFactor ? usualRounds : 1);
  throw new Error(`PROPERTY_ROUNDS must be a count such as 5000 or a factor such as 10x, but is "${text}".`);
}

/** A test's usual seed and number of rounds, or those of the variables. The result is what `fc.assert` takes. */
export function propertyOptions(usual: { seed: number; numRuns: number }) {
  const { PROPERTY_SEED, PROPERTY_ROUNDS } = process.env;
  return {
    seed: PROPERTY_SEED ? seedFrom(PROPERTY_SEED) : usual.seed,
    numRuns: PROPERTY_ROUNDS ? roundsFrom(PROPERTY_ROUNDS, usual.numRuns) : usual.numRuns,
  };
}
