import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROOT } from '../support/replica.ts';

/** Code in backticks that ends in a source file's extension or a slash, or that begins with one of the main folders. */
const PATH = /^(?:[\w.-]+\/)*[\w.-]+(?:\.(?:ts|js|md|json)|\/)$|^(?:src|test|bench|\.ci)\/[\w./-]+$/;

/** A path starts at the root, at src/ or at test/. In a README under src/ it may also start at or below that folder. */
function missingPathsOn(page: string, markdown: string) {
  const folder = dirname(page);
  const ownFolders = page.startsWith('src/') ? globSync(`${folder}/**/`, { cwd: ROOT }) : [];
  const startsOf = (path: string) =>
    path.startsWith('../') ? [folder] : ['.', 'src', 'test', ...ownFolders];
  return [...markdown.replace(/^ *```.*$/gm, '').matchAll(/`([^`]+)`/g)]
    .map(([, code]) => code!)
    .filter((code) => PATH.test(code))
    .filter((path) => !startsOf(path).some((start) => existsSync(join(ROOT, start, path))))
    .map((path) => `${page}: ${path}`);
}

test('every file and folder that the pages for contributors name exists', () => {
  const pages = globSync(['docs/internals/*.md', 'src/**/README.md'], { cwd: ROOT });
  expect(pages).toEqual(expect.arrayContaining(['docs/internals/architecture.md', 'src/fleet/README.md']));
  expect(pages.flatMap((page) => missingPathsOn(page, readFileSync(join(ROOT, page), 'utf8')))).toEqual([]);
});

test('a missing path is reported, and so is a file of another folder', () => {
  const present =
    '`gateway.ts` `cors.ts` `../core/` `core/scope.ts` `test/docs` `db.get` `breakwater/testing`';
  const missing = ['gone.ts', 'gone/', 'src/gone', 'scope.ts', '../cors.ts'];
  const markdown = `${present} ${missing.map((path) => `\`${path}\``).join(' ')}`;
  expect(missingPathsOn('src/gateway/README.md', markdown)).toEqual(
    missing.map((path) => `src/gateway/README.md: ${path}`),
  );
});
