import { globSync } from 'node:fs';
import { join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { StartupError } from '../../core/startup-error.ts';
import { readTextFile } from '../../core/settings/text-file.ts';
import type { Config } from './config.ts';

export interface ProjectModule {
  /** Its path from the project's root. */
  readonly name: string;
  readonly exports: Readonly<Record<string, unknown>>;
}

const CONFIG_FILE = 'breakwater.config.*';
/** The name is not written in the import, because compilers and bundlers would look for the package. */
const VITEST = 'vitest';
const NOT_A_PART = /\.(d|test|spec|generated)\.ts$/i;

export function listFiles(root: string, pattern: string, extension: RegExp): string[] {
  const names = globSync(pattern, { cwd: root }).map((name) => name.replaceAll(sep, '/'));
  return names.filter((name) => extension.test(name) && !NOT_A_PART.test(name)).sort();
}

export function listModules(root: string, pattern: string): string[] {
  return listFiles(root, pattern, /\.[tj]s$/);
}

export async function importModule(root: string, name: string): Promise<ProjectModule> {
  // This checks that the file is UTF-8. Node would load another encoding, with U+FFFD in place of each accented letter.
  await readTextFile(join(root, name), name);
  try {
    return {
      name,
      exports: (await importFile(join(root, name))) as ProjectModule['exports'],
    };
  } catch (cause) {
    const { stack = String(cause) } = cause as Error;
    const outsideNode = stack.split('\n').filter((line) => !/^\s+at .*node:internal/.test(line));
    throw new StartupError(`${name} could not be loaded:\n${outsideNode.join('\n')}`, [], { cause });
  }
}

/**
 * Vitest loads a test's imports with a loader of its own. Through Node's, we would get second copies of the entities and
 * workflows that the test uses.
 */
async function importFile(path: string): Promise<unknown> {
  if (!('__vitest_worker__' in globalThis)) return import(pathToFileURL(path).href);
  const { vi } = (await import(VITEST)) as { vi: { importActual(path: string): Promise<unknown> } };
  return vi.importActual(path.replaceAll(sep, '/'));
}

export async function importModules(root: string, names: readonly string[]): Promise<ProjectModule[]> {
  const modules: ProjectModule[] = [];
  // Modules are loaded one at a time, so that an error always names the same file.
  for (const name of names) modules.push(await importModule(root, name));
  return modules;
}

export function exportsOf<T>(
  modules: readonly ProjectModule[],
  matches: (value: unknown) => value is T,
): T[] {
  return [...new Set(modules.flatMap(({ exports }) => Object.values(exports).filter(matches)))];
}

export function listSchemaFiles(root: string): string[] {
  return listFiles(root, 'schema/**/*', /\.(graphqls?|gql)$/i);
}

/** Reads the SDL alone, which runs none of the project's code. A project whose schema is made in code has none. */
export function readSchemaFiles(root: string): Promise<{ name: string; text: string }[]> {
  return Promise.all(
    listSchemaFiles(root).map(async (name) => ({ name, text: await readTextFile(join(root, name), name) })),
  );
}

export function assertProject(root: string): void {
  if (listSchemaFiles(root).length + listModules(root, CONFIG_FILE).length === 0) throw noSchema(root);
}

export async function loadConfig(root: string): Promise<Config> {
  const [module] = await importModules(root, listModules(root, CONFIG_FILE));
  return (module?.exports.default ?? {}) as Config;
}

/** The config of a project whose schema is made in code. With SDL files it gives undefined, and runs no code. */
export async function loadCodeFirstConfig(
  root: string,
): Promise<(Config & Required<Pick<Config, 'schema'>>) | undefined> {
  if (listSchemaFiles(root).length > 0) return undefined;
  const { schema, ...config } = await loadConfig(root);
  if (!schema) throw noSchema(root);
  return { ...config, schema };
}

function noSchema(root: string): StartupError {
  return new StartupError(
    `There is no schema/*.graphql in ${root}, and no \`schema\` in a breakwater.config.ts. Run this in a project's folder, or make one with \`breakwater init DIR\`.`,
  );
}
