import type { Command } from 'commander';
import type { Duration } from '../../core/duration.ts';

interface TokenOptions {
  readonly scope?: readonly string[];
  readonly lifetime: Duration;
}

export function addTokenCommand(program: Command): void {
  program
    .command('token')
    .description('print a token that this project accepts in development')
    .argument('[id]', "the caller's id", 'demo')
    .option('--scope <names...>', 'the scopes to grant')
    .option('--lifetime <duration>', 'such as 15m or 2h', '30d')
    .action(async (id: string, { scope, lifetime }: TokenOptions) => {
      const { developmentToken } = await import('../../app/development-token.ts');
      const scopes = scope?.flatMap((list) => list.split(','));
      console.log(await developmentToken(process.cwd(), process.env, { id, scopes, lifetime }));
    });
}
