import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type DefinitionNode, parse, Source } from 'graphql';
import { listSchemaFiles, readSchemaFiles } from '../../app/project/project-files.ts';
import { StartupError } from '../../core/startup-error.ts';

/** Splits an option's values, each of which may be a comma-separated list. */
export function splitLists(values: readonly string[] | undefined): string[] | undefined {
  return values?.flatMap((list) => list.split(',')).map((selector) => selector.trim());
}

export async function writeFiles(root: string, files: Readonly<Record<string, string>>): Promise<void> {
  for (const [path, text] of Object.entries(files)) {
    await mkdir(join(root, dirname(path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
}

/** Parses the project's SDL, except for the files that the importer writes. */
export async function readOtherSchemas(
  root: string,
  isOwn: (path: string) => boolean,
): Promise<DefinitionNode[]> {
  if (listSchemaFiles(root).length === 0) return [];
  const others = (await readSchemaFiles(root)).filter(({ name }) => !isOwn(name));
  return others.flatMap(({ name, text }) => {
    try {
      return text.replaceAll(/#.*/g, '').trim() === '' ? [] : parse(new Source(text, name)).definitions;
    } catch (error) {
      throw new StartupError(`Mend the project's schema first: ${String(error)}`);
    }
  });
}

/** Returns the names of the types and root fields that are in use. Extending a type doesn't take its name. */
export function takenNames(definitions: readonly DefinitionNode[]): string[] {
  return definitions.flatMap((definition) => {
    const name = 'name' in definition ? definition.name?.value : undefined;
    if (name !== 'Query' && name !== 'Mutation')
      return name && !definition.kind.endsWith('Extension') ? [name] : [];
    return 'fields' in definition ? (definition.fields ?? []).map((field) => field.name.value) : [];
  });
}

export function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines.map((line) => `  ${line}`)] : [];
}

/** Replaces control characters, so that imported text can't reach the terminal as escape sequences. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n]/gu, ' ');
}
