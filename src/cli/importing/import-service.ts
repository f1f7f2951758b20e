import { stat } from 'node:fs/promises';
import { parse as parsePath, resolve } from 'node:path';
import { listFiles, listModules } from '../../app/project/project-files.ts';
import { StartupError } from '../../core/startup-error.ts';
import { readTextFile } from '../../core/settings/text-file.ts';
import { variablePrefix } from '../../core/settings/upstream-variables.ts';
import { ImportError } from '../../importers/openapi/import-error.ts';
import { type ImportedService, importOpenApi } from '../../importers/openapi/import-openapi.ts';
import {
  printable,
  readOtherSchemas,
  section,
  splitLists,
  takenNames,
  writeFiles,
} from './import-helpers.ts';

const MAX_DOCUMENT_MB = 64;

export interface ImportRequest {
  readonly file: string;
  readonly name: string;
  /** The tags or operation ids to import. Each item may be a comma-separated list. */
  readonly only?: readonly string[];
  readonly force?: boolean;
}

/** Writes all three files or none, and returns the report to print. */
export async function importService(
  root: string,
  { file, name, only, force }: ImportRequest,
): Promise<string> {
  const imported = await importOpenApi(await readText(resolve(root, file)), {
    name,
    only: splitLists(only),
    takenNames: takenNames(await readOtherSchemas(root, (path) => path === `schema/${name}.graphql`)),
  }).catch((error: unknown) => {
    throw error instanceof ImportError
      ? new StartupError(printable(`Cannot import ${file}. ${error.message}`))
      : error;
  });

  const paths = Object.keys(imported.files);
  const inTheWay = namesakes(root, name).filter((path) => !force || !paths.includes(path));
  if (inTheWay.length > 0) {
    const remedy = inTheWay.every((path) => paths.includes(path)) ? ', or overwrite them with --force' : '';
    throw new StartupError(
      `Nothing was written, as these files exist. Choose another --name${remedy}.`,
      inTheWay,
    );
  }
  await writeFiles(root, imported.files);
  return printable(report(name, imported));
}

async function readText(path: string): Promise<string> {
  try {
    if ((await stat(path)).size > MAX_DOCUMENT_MB * 2 ** 20)
      throw new Error(`it is over ${MAX_DOCUMENT_MB} MB`);
    return await readTextFile(path);
  } catch (cause) {
    if (cause instanceof StartupError) throw cause;
    throw new StartupError(
      `The document must be a local file. Cannot read ${path}: ${(cause as Error).message}`,
    );
  }
}

/**
 * Finds files whose names collide with `name`. My-Shop and my_shop would share their variables, and on some systems
 * their files.
 */
function namesakes(root: string, name: string): string[] {
  const files = [
    ...listFiles(root, 'schema/*', /\.graphql$/),
    ...listModules(root, '{datasources,resolvers}/*'),
  ];
  return files.filter((path) => variablePrefix(parsePath(path).name) === variablePrefix(name));
}

function report(name: string, imported: ImportedService): string {
  const { files, mapped, skipped, warnings, urlVariable, credentialVariables } = imported;
  const count = (safety: string): number => mapped.filter((each) => each.safety === safety).length;
  return [
    `Mapped ${mapped.length} of ${mapped.length + skipped.length} operations ` +
      `(reads: ${count('read')}, idempotent writes: ${count('idempotentWrite')}, plain writes: ${count('write')}).`,
    ...section('Wrote:', Object.keys(files)),
    ...section(
      'Not mapped:',
      skipped.map(({ operation, reason }) => `${operation}: ${reason}`),
    ),
    ...section('Notes:', warnings),
    ...section('Next:', [
      `Set ${urlVariable} to the service's base URL, such as in .env. The project won't start without it.`,
      `For tests, which don't read .env, export a stand-in named '${name}' from sandbox/.`,
      `Set those of these credentials that it needs: ${credentialVariables.join(', ')}.`,
      `Call a field such as ${mapped[0]!.field} with a token that has the scope "${name}".`,
    ]),
  ].join('\n');
}
