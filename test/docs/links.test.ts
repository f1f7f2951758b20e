import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { ROOT } from '../support/replica.ts';

type Read = (path: string) => string | undefined;

const withoutCodeBlocks = (markdown: string) => markdown.replace(/^( *)```.*?^\1```/gms, '');

/** GitHub makes an anchor from each heading, and numbers the repeats. */
function anchorsIn(markdown: string) {
  const anchors = new Set<string>();
  for (const [, heading] of withoutCodeBlocks(markdown).matchAll(/^#{1,6} +(.*)$/gm)) {
    const slug = heading!
      .replace(/\]\([^)]*\)/g, '')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-');
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}

function relativeLinksOn(page: string, read: Read) {
  const prose = withoutCodeBlocks(read(page)!).replace(/`[^`]*`/g, '');
  return [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)/gm)]
    .map(([, inline, defined]) => (inline ?? defined)!)
    .filter((link) => !URL.canParse(link))
    .map((link) => {
      const [path, anchor] = link.split('#');
      return { link, anchor, target: path ? join(dirname(page), path) : page };
    });
}

function brokenLinksOn(page: string, read: Read) {
  return relativeLinksOn(page, read)
    .filter(({ target, anchor }) => {
      const text = read(target);
      return text === undefined || (anchor !== undefined && !anchorsIn(text).has(anchor));
    })
    .map(({ link }) => `${page}: ${link}`);
}

const readFromRepository: Read = (path) => {
  if (!existsSync(join(ROOT, path))) return undefined;
  return path.endsWith('.md') ? readFileSync(join(ROOT, path), 'utf8') : '';
};

const manual = globSync('docs/**/*.md', { cwd: ROOT });

test('every relative link and anchor in the README, the changelog, the manual, src/ and examples/ resolves', () => {
  const readmes = globSync(['src/**/README.md', 'examples/*/README.md'], { cwd: ROOT });
  const pages = ['README.md', 'CHANGELOG.md', ...manual, ...readmes];
  expect(pages.flatMap((page) => brokenLinksOn(page, readFromRepository))).toEqual([]);
});

test('the index links to every page of the manual', () => {
  const index = 'docs/README.md';
  const listed = relativeLinksOn(index, readFromRepository).map(({ target }) => target);
  expect(manual.filter((page) => page !== index && !listed.includes(page))).toEqual([]);
});

test('a missing file or heading is reported, and code is not searched for links or headings', () => {
  const files: Record<string, string> = {
    'docs/a.md': [
      '# Top',
      '[a](#top) [b](../b.md#what-doesnt-run_at) [c](../b.md#twice-1) [d](https://example.com/x) `[e](code.md)`',
      '[f](b.md) [`g`](#bottom) [h](../b.md#comment)',
      '[i]: gone.md',
    ].join('\n'),
    'b.md': "## What doesn't `run_at`\n## Twice\n## Twice\n```sh\n# comment\n```",
  };
  expect(brokenLinksOn('docs/a.md', (path) => files[path])).toEqual([
    'docs/a.md: b.md',
    'docs/a.md: #bottom',
    'docs/a.md: ../b.md#comment',
    'docs/a.md: gone.md',
  ]);
});
