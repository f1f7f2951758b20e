import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { fixture, scratchProject } from './scratch-project.ts';

let project: ReturnType<typeof scratchProject>;
const read = (path: string) => readFileSync(join(project.root, path), 'utf8');
afterEach(() => rmSync(project.root, { recursive: true }));

test('reports what it mapped, what it left and what to do next, from a file saved on Windows', async () => {
  const saved = `\uFEFF${readFileSync(fixture('library.yaml'), 'utf8').replaceAll('\n', '\r\n')}`;
  project = scratchProject({ 'API.YML': saved });
  const { code, output } = await project.importOpenApi('API.YML', '--name', 'town-library');
  expect(output).toContain('Mapped 7 of 8 operations (reads: 3, idempotent writes: 3, plain writes: 1).');
  expect(output).toContain('GET /login: it answers only with a redirect');
  expect(output).toMatch(/TOWN_LIBRARY_URL.*TOWN_LIBRARY_API_KEY.*scope "town-library"/s);
  expect(code).toBe(0);
});

test('overwrites nothing unasked, and keeps its own names when asked', async () => {
  project = scratchProject({ 'schema/library.graphql': 'type LibraryBook { mine: Int }' });
  const args = [fixture('library.yaml'), '--name', 'library', '--only', 'books,removeBook'];
  expect(await project.importOpenApi(...args)).toEqual({
    code: 1,
    output: expect.stringContaining('--force'),
  });
  expect(read('schema/library.graphql')).toContain('mine');
  expect(existsSync(join(project.root, 'datasources'))).toBe(false);

  expect((await project.importOpenApi(...args, '--force')).output).toContain('Mapped 4 of 4');
  expect(read('schema/library.graphql')).toContain('type LibraryBook {');
});

test("refuses a name that would share another datasource's variables, even when forced", async () => {
  project = scratchProject({ 'datasources/town_library.ts': '' });
  const result = await project.importOpenApi(fixture('library.yaml'), '--name', 'Town-Library', '--force');
  expect(result).toEqual({ code: 1, output: expect.stringContaining('datasources/town_library.ts') });
});

test('names a file that it cannot read', async () => {
  project = scratchProject();
  const result = await project.importOpenApi('missing.yaml', '--name', 'library');
  expect(result).toEqual({
    code: 1,
    output: expect.stringMatching(/^The document must be a local file.*missing\.yaml/),
  });
});
