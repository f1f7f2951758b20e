// Property tests use fixed seeds and few rounds, so that the suite is quick and repeatable. To search further:
//
//   PROPERTY_SEED=7        a whole number that replaces each test's seed
//   PROPERTY_ROUNDS=5000   how many cases each test generates

function wholeNumberFrom(variable: string, least: number) {
  const text = process.env[variable];
  if (!text) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${variable} must be a whole number from ${least} to 999999999, but is "${text}".`);
}

/** A test's usual seed and number of rounds, or those of the variables. The result is what `fc.assert` takes. */
export function propertyOptions(usual: { seed: number; numRuns: number }) {
  return {
    seed: wholeNumberFrom('PROPERTY_SEED', 0) ?? usual.seed,
    numRuns: wholeNumberFrom('PROPERTY_ROUNDS', 1) ?? usual.numRuns,
  };
}
