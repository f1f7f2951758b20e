import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';

export function addTypesCommand(program: Command): void {
  program
    .command('types')
    .description("generate the resolvers' TypeScript types from the schema")
    .action(async () => {
      const { loadCodeFirstConfig } = await import('../../app/project/project-files.ts');
      if (await loadCodeFirstConfig(process.cwd()))
        return console.log('The schema is made in code, so there are no types to generate.');
      const { generateResolverTypes, RESOLVER_TYPES_FILE } =
        await import('../../app/tools/resolver-types.ts');
      const types = await generateResolverTypes(process.cwd());
      await mkdir(dirname(RESOLVER_TYPES_FILE), { recursive: true });
      await writeFile(RESOLVER_TYPES_FILE, types);
      console.log(`Wrote ${RESOLVER_TYPES_FILE}`);
    });
}
