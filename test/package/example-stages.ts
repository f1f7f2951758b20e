import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../support/replica.ts';

export const EXAMPLE = join(ROOT, 'examples/donations');

/** The text of each file, by its path in the example. */
export type Files = Record<string, string>;

const read = (path: string) => readFileSync(join(EXAMPLE, path), 'utf8');

/**
 * The example before its first step and after each one. Only the last stage is stored. The others come from undoing
 * the README's steps, so the README can't leave a line out or differ from the code.
 */
export function exampleStages(): Files[] {
  const paths = ['package.json', ...globSync('src/**/*.ts', { cwd: EXAMPLE })];
  const stages = [Object.fromEntries(paths.map((path) => [path, read(path)]))];
  const sections = read('README.md').split(/^## /m);
  for (const step of sections.filter((text) => text.startsWith('Step ')).reverse())
    stages.unshift(undoStep(step, stages[0]!));
  return stages;
}

/** A step names each new file as "Add [`path`]", and shows its other changes as a diff whose hunks begin "@@ path". */
export function undoStep(step: string, after: Files): Files {
  const files = { ...after };
  for (const [, path] of step.matchAll(/Add\s\[`([^`]+)`\]/g)) delete files[path!];
  for (const [, path, hunk] of step.matchAll(/^@@ (.+)\n((?:[ +-].*\n)+)/gm)) {
    const without = (sign: string) =>
      hunk!.replace(/^(.)(.*\n)/gm, (_, first, line) => (first === sign ? '' : line));
    const parts = files[path!]?.split(without('-'));
    if (parts?.length !== 2) throw new Error(`${path} must have these lines exactly once:\n${without('-')}`);
    files[path!] = parts.join(without('+'));
  }
  return files;
}

export function writeFiles(folder: string, files: Files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
