import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UnderscoreNamingStrategy } from '@mikro-orm/core';
import type { Config } from '../../app/project/config.ts';
import {
  exportsOf,
  importModules,
  listFiles,
  listModules,
  listSchemaFiles,
} from '../../app/project/project-files.ts';
import { isEntity } from '../../app/definitions.ts';
import { loadEntityModules, MIGRATIONS_FOLDER } from '../../app/project/project.ts';
import { type Environment, SettingsReader } from '../../core/settings/settings-reader.ts';
import { StartupError } from '../../core/startup-error.ts';
import { readTextFile } from '../../core/settings/text-file.ts';
import { readDatabaseSettings } from '../../database/database-settings.ts';
import { findFederationLink } from '../../gateway/schema/federation-link.ts';
import { lineDiff } from '../../importers/source/line-diff.ts';
import {
  type ImportedTables,
  importTables,
  type ExistingProject,
} from '../../importers/tables/import-tables.ts';
import { SCOPE, WRITE_SCOPE } from '../../importers/tables/model/api-model.ts';
import { lineOf } from '../../importers/tables/model/model.ts';
import { COPY_FILE, FOLDERS } from '../../importers/tables/print/paths.ts';
import { readDatabase } from '../../importers/tables/read/read-database.ts';
import {
  printable,
  readOtherSchemas,
  section,
  splitLists,
  takenNames,
  writeFiles,
} from './import-helpers.ts';
import { CONFIG_FILE, removableSample } from './sample.ts';

const PLACEHOLDER = {
  'schema/placeholder.graphql':
    '# A schema needs a query. Delete this file and its resolvers once you have one of your own.\ntype Query {\n  placeholder: Boolean\n}\n',
  'resolvers/placeholder.ts': 'export const resolvers = { Query: { placeholder: () => null } };\n',
};

export interface DatabaseImportRequest {
  readonly api?: boolean;
  readonly only?: readonly string[];
  readonly write?: readonly string[];
  readonly force?: boolean;
  readonly keepSample?: boolean;
}

/**
 * Imports the database's tables, and returns the report to print. Without `force`, it changes no existing file of the
 * user's.
 */
export async function importDatabase(
  root: string,
  environment: Environment,
  request: DatabaseImportRequest,
): Promise<string> {
  if (request.write && !request.api)
    throw new StartupError('--write adds mutations to the API, so it needs --api.');
  const reader = new SettingsReader(environment);
  const { url, ...settings } = readDatabaseSettings(reader);
  reader.assertValid();
  if (!url) throw new StartupError('Set DATABASE_URL to the database to import. It is only read.');
  if (!existsSync(join(root, 'package.json')))
    throw new StartupError("Run this in a project's folder, or make one with `breakwater init DIR`.");

  const isFirst = !existsSync(join(root, COPY_FILE));
  const sample = isFirst && !request.keepSample ? removableSample(root) : [];
  const [configModule] = await importModules(root, listModules(root, 'breakwater.config.*'));
  const config = (configModule?.exports.default ?? {}) as Config;
  const [database, project] = await Promise.all([
    readDatabase({ url, ...settings, password: config.database?.password }),
    describeProject(root, config, sample),
  ]);
  const imported = importTables(database, project, {
    only: splitLists(request.only),
    api: request.api ?? false,
    write: splitLists(request.write),
  });
  const paths = Object.keys(imported.files);
  const fresh = paths.filter((path) => !existsSync(join(root, path)));
  const differences = new Map<string, string[]>();
  for (const path of paths.filter((each) => !fresh.includes(each))) {
    const lines = lineDiff(await readTextFile(join(root, path), path), imported.files[path]!);
    if (lines.length > 0) differences.set(path, lines);
  }
  const shown = [...differences].flatMap(([path, lines]) => [
    '',
    `--- ${path}, as it is`,
    `+++ ${path}, as the database has it`,
    ...lines,
  ]);
  // Writing only the new files isn't safe, because a new entity may refer to a relation that an old one lacks.
  if (!request.force && differences.size > 0 && fresh.some((path) => dirname(path) === FOLDERS.entities)) {
    throw new StartupError(
      printable(
        [
          ...shown,
          ...section('New:', fresh),
          '',
          'Nothing was written, as the new tables need the changes above. Commit your edits, and use --force.',
        ]
          .join('\n')
          .trim(),
      ),
    );
  }

  const written = request.force ? [...fresh, ...differences.keys()] : fresh;
  await writeFiles(root, Object.fromEntries(written.map((path) => [path, imported.files[path]!])));
  if (sample.length > 0) await replaceSample(root, sample, imported);
  const folders = request.api ? Object.values(FOLDERS) : [FOLDERS.entities];
  const spare = folders
    .flatMap((folder) => listFiles(root, `${folder}/*`, /./))
    .filter((path) => !paths.includes(path));
  const isSchemaNew = sample.length > 0 || (written.length > 0 && request.api);
  const notes = isSchemaNew ? await writeResolverTypes(root) : [];
  if (request.api)
    notes.push(
      request.write
        ? `A mutation needs the scopes ${SCOPE} and ${WRITE_SCOPE}.`
        : 'The API only reads. For mutations, name their tables with --write.',
    );
  if (sample.length > 0) notes.push(`The untouched sample was removed: ${sample.join(', ')}.`);
  if (isFirst)
    for (const path of listModules(root, `${MIGRATIONS_FOLDER}/*`).filter((each) => each !== COPY_FILE))
      notes.push(`A start on that database runs ${path}, unless it has run there.`);
  if (written.includes(COPY_FILE) && !isFirst)
    notes.push('A migration runs once, so delete DATA_DIR to give `dev` the new copy.');
  return printable(
    [
      ...report(imported, written, notes),
      ...section(
        'These files are no part of this import. They were kept, and are in use until you delete them:',
        spare,
      ),
      ...(request.force || shown.length === 0
        ? []
        : [...shown, '', 'The files that differ were kept as they are. --force overwrites them.']),
    ].join('\n'),
  );
}

/** Removes the sample, and leaves a project that starts and whose demo request works. */
async function replaceSample(
  root: string,
  sample: readonly string[],
  { example }: ImportedTables,
): Promise<void> {
  for (const path of sample) await rm(join(root, path));
  if (listSchemaFiles(root).length === 0) await writeFiles(root, PLACEHOLDER);
  if (!example || !sample.includes(CONFIG_FILE)) return;
  const config = `import { defineConfig } from 'breakwater';

export default defineConfig({
  demo: {
    caller: { id: 'demo', scopes: ['${SCOPE}', '${WRITE_SCOPE}'] },
    operation: '{ ${example} { totalCount } }',
  },
});
`;
  await writeFiles(root, { [CONFIG_FILE]: config });
}

async function describeProject(
  root: string,
  { database, gateway }: Config,
  sample: readonly string[],
): Promise<ExistingProject> {
  const definitions = await readOtherSchemas(
    root,
    (path) => dirname(path) === FOLDERS.schema || sample.includes(path),
  );
  const modules = (await loadEntityModules(root, FOLDERS.entities)).filter(
    ({ name }) => !sample.includes(name),
  );
  const naming = new (database?.orm?.namingStrategy ?? UnderscoreNamingStrategy)();
  const entities = exportsOf(modules, isEntity).map(({ meta }) => ({
    name: meta.className,
    schema: meta.schema,
    table: meta.tableName ?? naming.classToTableName(meta.className),
  }));
  const hasKey = definitions.some(
    (node) => 'directives' in node && node.directives?.some(({ name }) => name.value === 'key'),
  );
  return {
    takenNames: [...takenNames(definitions), ...entities.map(({ name }) => name)],
    entities,
    defaultSchema: database?.orm?.schema,
    hasNamingStrategy: database?.orm?.namingStrategy !== undefined,
    isSubgraph: gateway?.subgraph ?? (hasKey || findFederationLink(definitions) !== undefined),
  };
}

/** The files are written by now, so a failure here is only a note. */
async function writeResolverTypes(root: string): Promise<string[]> {
  try {
    const { generateResolverTypes, RESOLVER_TYPES_FILE } = await import('../../app/tools/resolver-types.ts');
    await writeFiles(root, { [RESOLVER_TYPES_FILE]: await generateResolverTypes(root) });
    return [];
  } catch (error) {
    return [`Run \`breakwater types\`, which failed here: ${(error as Error).message}`];
  }
}

function report(
  { tables, leftOut, example }: ImportedTables,
  written: readonly string[],
  notes: readonly string[],
): string[] {
  const views = tables.filter(({ catalog }) => catalog.query !== null);
  const counted = (count: number, what: string): string => `${count} ${what}${count === 1 ? '' : 's'}`;
  const folders = [...Map.groupBy(written, dirname)].map(([folder, own]) =>
    own.length === 1 ? own[0]! : `${folder}/: ${own.length} files`,
  );
  return [
    `Mapped ${counted(tables.length - views.length, 'table')} and ${counted(views.length, 'view')}.${written.length > 0 ? '' : ' Nothing was written.'}`,
    ...section('Wrote:', folders),
    ...section('Left out:', leftOut.entities.map(lineOf)),
    ...section(
      'Read-only, as they have no primary key:',
      tables.filter((table) => !table.writable && !views.includes(table)).map(({ title }) => title),
    ),
    ...section('Left out of the API:', leftOut.api.map(lineOf)),
    ...section('Left out of the copy for tests and `dev`:', leftOut.copy.map(lineOf)),
    ...section('Notes:', [
      ...views
        .filter(({ catalog }) => !catalog.populated)
        .map(({ title }) => `${title} can't be read until it is refreshed.`),
      ...notes,
    ]),
    ...section(
      'Next:',
      written.length === 0
        ? []
        : [
            'With DATABASE_URL, `breakwater dev` serves that database. Without it, and in tests, you get an empty copy.',
            example
              ? `Ask for { ${example} { totalCount } } with the token from \`NODE_ENV=development breakwater token --scope ${SCOPE}\`.`
              : 'Write resolvers on the entities, or run this again with --api.',
          ],
    ),
  ];
}
