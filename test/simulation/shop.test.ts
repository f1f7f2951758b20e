import { expect, test } from '@jest/globals';
import { run, succeeds } from '../support/linked-project.ts';
import { propertyOptions } from '../support/property.ts';
import { ROOT } from '../support/replica.ts';

const { seed, numRuns } = propertyOptions({ seed: 1, numRuns: 80 });

test(
  'the example shop passes its simulation, in which every kind of fault strikes',
  async () => {
    const call = ['--conditions=breakwater-source', 'bench/simulate-shop.ts', `${numRuns}`, `${seed}`];
    const output = await succeeds(run(process.execPath, call, ROOT, {}));
    expect(output).toContain(`histories: ${numRuns},`);
    const webhooks = ['early', 'late', 'duplicate', 'lost'].map((delivery) => `${delivery} webhook`);
    for (const fault of [
      'crash',
      'lost request',
      'lost answer',
      'late write',
      'outage',
      'repeated request',
      ...webhooks,
    ])
      expect(output).toMatch(new RegExp(`${fault}'?: [1-9]`));
  },
  numRuns * 2_000,
);
