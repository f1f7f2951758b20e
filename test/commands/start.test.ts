import { expect, test } from '@jest/globals';
import { linkedProject } from '../support/linked-project.ts';

// The heap's limit is the old space and three semi-spaces.
const PRINTS_SEMI_SPACE = `
  import { getHeapStatistics } from 'node:v8';
  console.log((getHeapStatistics().heap_size_limit / 2 ** 20 - 500) / 3, process.env.MALLOC_ARENA_MAX);
  process.exit(3);`;

test.each([
  ['', '32 1'],
  ['--max-semi-space-size=4', '4 undefined'],
])('with NODE_OPTIONS "%s", start has these semi-spaces and malloc arenas: %s', async (option, size) => {
  const project = await linkedProject();
  try {
    project.write('breakwater.config.ts', PRINTS_SEMI_SPACE);
    const NODE_OPTIONS = `--max-old-space-size=500 ${option}`;
    expect(await project.command(['start'], { NODE_OPTIONS })).toEqual({ code: 3, output: `${size}\n` });
  } finally {
    project.remove();
  }
});
