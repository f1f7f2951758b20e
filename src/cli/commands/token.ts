import { type Command, InvalidArgumentError } from 'commander';
import type { Duration } from '../../core/values/duration.ts';

interface TokenOptions {
  readonly scope?: readonly string[];
  readonly claims?: Readonly<Record<string, unknown>>;
  readonly lifetime: Duration;
}

export function addTokenCommand(program: Command): void {
  program
    .command('token')
    .description('print a token that this project accepts in development')
    .argument('[id]', "the caller's id", 'demo')
    .option(
      '--scope <names...>',
      'the scopes to grant; an operator needs breakwater:view or breakwater:operate',
    )
    .option('--claims <json>', `further claims, such as '{"org_id":"a"}'`, parseClaims)
    .option('--lifetime <duration>', 'such as 15m or 2h', '30d')
    .action(async (id: string, { scope, claims, lifetime }: TokenOptions) => {
      const { developmentToken } = await import('../../app/tools/development-token.ts');
      const scopes = scope?.flatMap((list) => list.split(','));
      console.log(await developmentToken(process.cwd(), process.env, { id, scopes, claims, lifetime }));
    });
}

function parseClaims(text: string): unknown {
  try {
    if (text.trim().startsWith('{')) return JSON.parse(text);
  } catch {
    // The error below covers invalid JSON too.
  }
  throw new InvalidArgumentError('It must be a JSON object.');
}
