import type { Command } from 'commander';
import type { AssemblyOptions } from '../../app/options.ts';

export function addMigrationCommand(program: Command): void {
  const migration = program.command('migration').description("write and run the database's migrations");

  migration
    .command('create')
    .description('write a migration that gives the database what the entities map; it drops nothing else')
    .argument('[name]', 'a few words for the name of the file', 'changes')
    .action(async (name: string) => {
      const { createMigration } = await import('../../app/tools/create-migration.ts');
      const { file, leftAlone } = await createMigration(process.cwd(), process.env, name);
      console.log(file ? `Wrote ${file}` : 'Nothing to do: the database has all that the entities map.');
      if (leftAlone.length === 0) return;
      console.log('\nLeft as they are. To change one, write the SQL in a migration yourself:');
      for (const difference of leftAlone) console.log(`  - ${difference}`);
    });

  migration
    .command('up')
    .description("run the project's and the engine's pending migrations, and exit")
    .option('--engine-only', "run only the engine's, for a service that uses createBreakwater")
    .action(async ({ engineOnly }: { engineOnly?: true }) => {
      const options: AssemblyOptions = engineOnly
        ? { definitions: [] }
        : await (await import('../../app/project/project.ts')).loadProject(process.cwd(), process.env);
      if (options.database === false) return console.log('This project has no database.');
      const { migrate } = await import('../../app/tools/migrate.ts');
      await migrate(options, (name) => console.log(`Ran ${name}`));
      console.log('The database is up to date.');
    });
}
