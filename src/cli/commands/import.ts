import type { Command } from 'commander';
import type { DatabaseImportRequest } from '../importing/import-database.ts';
import type { ImportRequest } from '../importing/import-service.ts';

export function addImportCommand(program: Command): void {
  const command = program
    .command('import')
    .description('put an existing service or database behind the gateway');
  command
    .command('openapi')
    .description('generate a schema, a datasource and resolvers from a Swagger 2.0 or OpenAPI 3 document')
    .argument('<file>', 'the document, as JSON or YAML')
    .requiredOption('--name <name>', 'of the files, the upstream and its scope, and the prefix of its types')
    .option('--only <tags-or-ids...>', 'import only the operations with these tags or ids')
    .option('--force', 'overwrite the three files if they exist')
    .action(async (file: string, options: Omit<ImportRequest, 'file'>) => {
      const { importService } = await import('../importing/import-service.ts');
      console.log(await importService(process.cwd(), { file, ...options }));
    });
  command
    .command('database')
    .description("generate entities and a migration from DATABASE_URL's tables, which are only read")
    .option('--api', 'also a schema and resolvers that read, behind the scope "database"')
    .option('--write <tables...>', 'also mutations for these tables, behind the scope "database:write"')
    .option(
      '--only <tables...>',
      'import these instead of the search path, such as film, sales.orders or "sales.*"',
    )
    .option('--force', 'overwrite the files that differ, instead of showing the difference')
    .option(
      '--keep-sample',
      'keep the sample that init made; a start then creates its table in that database',
    )
    .action(async (request: DatabaseImportRequest) => {
      const { importDatabase } = await import('../importing/import-database.ts');
      console.log(await importDatabase(process.cwd(), process.env, request));
    });
}
