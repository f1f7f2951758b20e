import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { run } from '../support/linked-project.ts';
import { exampleStages, type Files, undoStep, writeFiles } from './example-stages.ts';

/** As git counts them: blank lines and imports are included, and a changed line is an added one. */
async function linesAdded(before: Files, after: Files) {
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-step-'));
  try {
    writeFiles(join(folder, 'before'), before);
    writeFiles(join(folder, 'after'), after);
    const args = ['diff', '--no-index', '--no-renames', '--shortstat', 'before', 'after'];
    const { output } = await run('git', args, folder, { PATH: process.env.PATH });
    return Number(/(\d+) insertion/.exec(output)![1]);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

test('the example begins without Breakwater, and adopts an upstream, then a workflow, then a webhook', () => {
  const uses = (files: Files) =>
    [/breakwater/i, /\bupstream\(/, /\bworkflow\(/, /\bwebhook\(/].map((word) =>
      word.test(Object.values(files).join()),
    );
  expect(exampleStages().map(uses)).toEqual([
    [false, false, false, false],
    [true, true, false, false],
    [true, true, true, false],
    [true, true, true, true],
  ]);
});

test.each([1, 2, 3])('step %i adds fewer than 30 lines', async (step) => {
  const stages = exampleStages();
  expect(await linesAdded(stages[step - 1]!, stages[step]!)).toBeLessThan(30);
});

test('a step is undone, and one that differs from the code is reported', () => {
  const step = 'Add [`new.ts`](new.ts).\n```diff\n@@ old.ts\n a\n-b\n+c\n```\n';
  expect(undoStep(step, { 'old.ts': 'a\nc\nd\n', 'new.ts': 'e\n' })).toEqual({ 'old.ts': 'a\nb\nd\n' });
  expect(() => undoStep(step, { 'old.ts': 'a\nx\n' })).toThrow('old.ts must have these lines exactly once');
});
