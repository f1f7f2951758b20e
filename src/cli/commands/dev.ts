import type { Command } from 'commander';

export function addDevCommand(program: Command): void {
  // The environment is copied before .env is loaded, so that each restart reads that file anew.
  const environment = { ...process.env, NODE_ENV: 'development' };
  program
    .command('dev')
    .description("run the gateway, and on each change regenerate the resolvers' types and restart it")
    .action(async () => (await import('../develop.ts')).develop(process.cwd(), environment));
}
