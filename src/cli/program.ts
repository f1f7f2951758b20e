import { existsSync } from 'node:fs';
import util from 'node:util';
import { Command } from 'commander';
import { manifest } from '../core/settings/manifest.ts';
import { StartupError } from '../core/startup-error.ts';
import { readTextFile } from '../core/settings/text-file.ts';
import { UsageError } from '../core/usage-error.ts';
import { addAdminCommand } from './commands/admin.ts';
import { addCheckCommand } from './commands/check.ts';
import { addDevCommand } from './commands/dev.ts';
import { addImportCommand } from './commands/import.ts';
import { addInitCommand } from './commands/init.ts';
import { addMigrationCommand } from './commands/migration.ts';
import { addSandboxCommand } from './commands/sandbox.ts';
import { addSchemaCommand } from './commands/schema.ts';
import { addStartCommand } from './commands/start.ts';
import { addTokenCommand } from './commands/token.ts';
import { addTypesCommand } from './commands/types.ts';
import { assertNodeIsNewEnough } from './process/node-version.ts';
import { followNpmShell } from './process/npm-shell.ts';

const FAILURE = 1;
const WRONG_USAGE = 2;

/** Each command imports what it needs when it runs, so that the others stay quick. */
export async function runProgram(argv: readonly string[]): Promise<void> {
  followNpmShell();
  const program = new Command('breakwater')
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError('Run `breakwater --help` for the commands and their options.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : WRONG_USAGE))
    .hook('preSubcommand', (_, command) => {
      if (command.name() === 'init') return;
      command.hook('preAction', assertNodeIsNewEnough).hook('preAction', loadEnvFile);
    });
  addInitCommand(program);
  addDevCommand(program);
  addStartCommand(program);
  addCheckCommand(program);
  addMigrationCommand(program);
  addTokenCommand(program);
  addSandboxCommand(program);
  addTypesCommand(program);
  addSchemaCommand(program);
  addImportCommand(program);
  addAdminCommand(program);

  try {
    await program.parseAsync(argv);
  } catch (error) {
    console.error(error instanceof StartupError || error instanceof UsageError ? error.message : error);
    process.exit(FAILURE);
  }
}

/** Loads .env. Variables that are already set in the environment win. */
async function loadEnvFile(): Promise<void> {
  if (!existsSync('.env')) return;
  // Node's own `loadEnvFile` would keep a byte order mark as part of the first name.
  const variables = util.parseEnv(await readTextFile('.env'));
  // An empty NODE_ENV must not hide the file's NODE_ENV=production.
  if (!process.env.NODE_ENV?.trim()) delete process.env.NODE_ENV;
  for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
}
