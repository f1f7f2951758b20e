import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from '@jest/globals';

export function findProgram(name: string) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** A suite that needs a program. Without it the suite says that it was skipped, and in CI it fails. */
export function describeWithProgram(
  program: string,
  debianPackage: string,
  title: string,
  suite: (path: string) => void,
) {
  const path = findProgram(program);
  if (path) return describe(title, () => suite(path));
  const message = `No ${program} was found, which skips "${title}". Get it with \`apt-get install ${debianPackage}\`.`;
  if (process.env.CI === 'true') return test(title, () => Promise.reject(new Error(message)));
  process.stderr.write(`${message}\n`);
  test.skip(title, () => {});
}
