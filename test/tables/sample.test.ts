import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { removableSample } from '../../src/cli/importing/sample.ts';
import { type LinkedProject, linkedProject, succeeds } from '../support/linked-project.ts';
import { createTestDatabase, describeOnPostgres } from '../support/postgres.ts';

const MIGRATION = 'datasources/database/migrations/20260101000000-shows.ts';
let project: LinkedProject;

beforeEach(async () => void (project = await linkedProject()));
afterEach(() => project.remove());

test("a configuration of the user's own stays, and what they have deleted is no obstacle", () => {
  project.write('breakwater.config.ts', 'export default {};');
  project.write('test/own.test.ts', "// It shows nothing.\nimport '../resolvers/own.ts';");
  rmSync(join(project.root, 'sandbox'), { recursive: true });
  expect(removableSample(project.root).sort()).toEqual([
    MIGRATION,
    'datasources/database/show.ts',
    'datasources/pricing.ts',
    'resolvers/shows.ts',
    'schema/shows.graphql',
    'test/shows.test.ts',
    'test/simulation.test.ts',
  ]);
});

test.each([
  ['resolvers/shows.ts', '// Mine.', 'was edited'],
  ['breakwater.config.ts', "import './datasources/database/show.ts';", 'uses it'],
  ['test/deep/own.test.ts', 'import "../../sandbox/pricing.ts";', 'uses it'],
  ['schema/own.graphql', 'extend type Show { own: Int }', 'uses it'],
  ['datasources/database/migrations/3-own.ts', '// alter table shows', 'uses it'],
])(
  'a sample that %s builds on is never removed, and stops the import while it has its migration',
  (path, text, why) => {
    project.write(path, text);
    expect(() => removableSample(project.root)).toThrow(`${path} ${why}`);
    rmSync(join(project.root, MIGRATION));
    expect(removableSample(project.root)).toEqual([]);
  },
);

describeOnPostgres('the first import into a new project', () => {
  test('takes the place of the sample, whose table never reaches the database', async () => {
    const source = await createTestDatabase();
    try {
      await source.sql('create table films (id int primary key); create table "Show" (id int primary key)');
      const environment = { DATABASE_URL: source.url };
      await succeeds(project.command(['import', 'database', '--only', 'FILMS,public."Show",'], environment));
      expect(readFileSync(join(project.root, 'datasources/database/tables/show.ts'), 'utf8')).toContain(
        'const Show =',
      );
      expect(existsSync(join(project.root, 'resolvers/shows.ts'))).toBe(false);

      const readOnly = `${source.url}?options=-c%20default_transaction_read_only%3Don`;
      expect(await project.command(['migration', 'up'], { DATABASE_URL: readOnly })).toEqual({
        code: 1,
        output: expect.stringMatching(/^Breakwater keeps its own tables.*\n.*read-only transaction\n$/),
      });
      await succeeds(project.command(['migration', 'up'], environment));
      expect(
        await source.sql(
          `select tablename from pg_tables where schemaname = 'public' order by lower(tablename)`,
        ),
      ).toEqual([{ tablename: 'films' }, { tablename: 'Show' }]);
    } finally {
      await source.drop();
    }
  });
});
