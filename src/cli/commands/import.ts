import type { Command } from 'commander';
import type { ImportRequest } from '../import-service.ts';

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('put an existing service behind the gateway')
    .command('openapi')
    .description('generate a schema, a datasource and resolvers from a Swagger 2.0 or OpenAPI 3 document')
    .argument('<file>', 'the document, as JSON or YAML')
    .requiredOption('--name <name>', 'of the files, the upstream and its scope, and the prefix of its types')
    .option('--only <tags-or-ids...>', 'import only the operations with these tags or ids')
    .option('--force', 'overwrite the three files if they exist')
    .action(async (file: string, options: Omit<ImportRequest, 'file'>) => {
      const { importService } = await import('../import-service.ts');
      console.log(await importService(process.cwd(), { file, ...options }));
    });
}
