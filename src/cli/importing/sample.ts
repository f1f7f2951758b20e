import { existsSync, globSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { listModules, listSchemaFiles } from '../../app/project/project-files.ts';
import { MIGRATIONS_FOLDER } from '../../app/project/project.ts';
import { StartupError } from '../../core/startup-error.ts';
import { TEMPLATE } from '../create-project.ts';

export const CONFIG_FILE = 'breakwater.config.ts';
const SOURCES = '{datasources,resolvers,sandbox,test,workflows}/**/*';

/**
 * Returns the untouched files of the sample that `init` made, if they can be removed. The sample's migration must not
 * run on a user's own database unasked, so this throws if the migration is there and the user's code depends on the
 * sample.
 */
export function removableSample(root: string): string[] {
  const read = (folder: string, path: string): string =>
    readFileSync(join(folder, path), 'utf8').replaceAll('\r\n', '\n');
  const present = sourcesIn(TEMPLATE).filter((path) => existsSync(join(root, path)));
  const untouched = present.filter((path) => read(root, path) === read(TEMPLATE, path));
  const obstacles = sourcesIn(root).flatMap((path) => {
    if (untouched.includes(path)) return [];
    if (uses(path, read(root, path), untouched)) return `${path} uses it`;
    // Every project has a configuration file, so an edited one is no obstacle unless it uses the sample.
    return present.includes(path) && path !== CONFIG_FILE ? `${path} was edited` : [];
  });
  if (obstacles.length === 0) return untouched;
  const migration = untouched.find((path) => path.startsWith(MIGRATIONS_FOLDER));
  if (!migration) return [];
  throw new StartupError(
    `Nothing was written, as a start would run the sample's ${migration} on that database. Delete what you don't need of the sample, or pass --keep-sample. It can't be removed for you:`,
    obstacles,
  );
}

function sourcesIn(root: string): string[] {
  const tests = globSync('test/**/*.test.[tj]s', { cwd: root }).map((path) => path.replaceAll(sep, '/'));
  return [
    ...listModules(root, CONFIG_FILE),
    ...listModules(root, SOURCES),
    ...listSchemaFiles(root),
    ...tests,
  ];
}

function uses(path: string, text: string, sample: readonly string[]): boolean {
  if (path.startsWith('schema/')) return sample.includes('schema/shows.graphql') && /\bShow\b/.test(text);
  if (path.startsWith(MIGRATIONS_FOLDER) && /\bshows\b/.test(text)) return true;
  return [...text.matchAll(/(?<=['"])\.\.?\/[^'"]+/g)].some(([target]) =>
    sample.includes(posix.join(posix.dirname(path), target)),
  );
}
