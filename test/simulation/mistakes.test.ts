import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { simulate } from '../../src/testing.ts';
import { run, succeeds } from '../support/linked-project.ts';
import { propertyOptions } from '../support/property.ts';
import { ROOT } from '../support/replica.ts';
import { mistakes } from './mistakes.ts';
import type { Trial } from './try-mistakes.ts';

const USUAL = { seed: 1, numRuns: 6 };
const { seed, numRuns } = propertyOptions(USUAL);
const names = Object.keys(mistakes).filter((name) => numRuns > USUAL.numRuns || !mistakes[name]!.isExtra);
const SHOWN = 'an undo that pays an amount back instead of cancelling';
let trials: Record<string, Trial>;

beforeAll(async () => {
  const call = [
    '--conditions=breakwater-source',
    'test/simulation/try-mistakes.ts',
    `${seed}`,
    `${numRuns}`,
    ...names,
  ];
  trials = JSON.parse(await succeeds(run(process.execPath, call, ROOT, {})));
}, numRuns * 100_000);

test.each(names)('%s is found, and told in a few lines', (name) => {
  const { message, history } = trials[name]!.failure!;
  expect(message).toMatch(mistakes[name]!.says);
  expect(history.length).toBeLessThanOrEqual(3);
  expect(message.match(/^ +\d+\. /gm)!.length).toBeLessThanOrEqual(10);
});

test.each(names)('the right twin of %s passes', (name) => {
  expect(trials[name]!.twinsFailure).toBeUndefined();
});

test("another process and test runner finds the same history with the failure's seed", async () => {
  const { failure } = trials[SHOWN]!;
  await expect(simulate({ ...mistakes[SHOWN]!.program(true), seed: failure!.seed })).rejects.toMatchObject(
    failure!,
  );
});

test('the printed line repeats exactly the story of a race', async () => {
  const name = 'a check outside its transaction';
  const { message } = trials[name]!.failure!;
  const replay = JSON.parse(/^ +replay: (.*),$/m.exec(message)![1]!);
  await expect(simulate({ ...mistakes[name]!.program(true), replay })).rejects.toMatchObject({
    message: message.replace(/.*/, 'This history fails:'),
  });
});

(seed === USUAL.seed ? test : test.skip).each(['README.md', 'docs/guides/simulation.md'])(
  '%s shows a failure as it is printed',
  (page) => {
    const shown = /^SimulationFailure: (.*?)\n```/ms.exec(readFileSync(join(ROOT, page), 'utf8'))?.[1];
    expect(shown).toBe(trials[SHOWN]!.failure!.message);
  },
);
