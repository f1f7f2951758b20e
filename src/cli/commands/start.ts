import type { Command } from 'commander';

export function addStartCommand(program: Command): void {
  program
    .command('start')
    .description('run the gateway until it gets SIGTERM or SIGINT')
    .action(async () => (await import('../serve.ts')).serve(process.cwd()));
}
