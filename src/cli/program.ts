import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { Command } from 'commander';
import { StartupError } from '../core/startup-error.ts';
import { addAdminCommand } from './commands/admin.ts';
import { addImportCommand } from './commands/import.ts';
import { addSchemaCommand } from './commands/schema.ts';
import { addStartCommand } from './commands/start.ts';
import { addTypesCommand } from './commands/types.ts';

const FAILURE = 1;
const WRONG_USAGE = 2;

/** Each command imports what it needs when it runs, so that the others stay quick. */
export async function runProgram(argv: readonly string[]): Promise<void> {
  const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  const { version, description } = JSON.parse(manifest) as { version: string; description: string };
  const program = new Command('breakwater')
    .description(description)
    .version(version)
    .showHelpAfterError('Run `breakwater --help` for the commands and their options.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : WRONG_USAGE))
    .hook('preAction', loadEnvFile);
  addStartCommand(program);
  addTypesCommand(program);
  addSchemaCommand(program);
  addImportCommand(program);
  addAdminCommand(program);

  try {
    await program.parseAsync(argv);
  } catch (error) {
    console.error(error instanceof StartupError ? error.message : error);
    process.exit(FAILURE);
  }
}

/** What the environment already sets wins. */
function loadEnvFile(): void {
  if (!existsSync('.env')) return;
  // `loadEnvFile` would keep a byte order mark as part of the first name; TextDecoder drops it.
  const variables = parseEnv(new TextDecoder().decode(readFileSync('.env')));
  for (const [name, value] of Object.entries(variables)) process.env[name] ??= value;
}
