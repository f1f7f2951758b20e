import { Argument, type Command } from 'commander';
import type { ActionName } from '../../admin/actions.ts';
import type { AdminClient } from '../../admin/admin-client.ts';

export function addAdminCommand(program: Command): void {
  const admin = program
    .command('admin')
    .description('see and steer a running gateway, through its admin port')
    .option(
      '--url <url>',
      'the admin port (default: from ADMIN_HOST and ADMIN_PORT); ADMIN_TOKEN is sent to it',
    )
    .configureHelp({ showGlobalOptions: true });

  async function connect(): Promise<AdminClient> {
    const { AdminClient } = await import('../../admin/admin-client.ts');
    return new AdminClient(process.env, admin.opts<{ url?: string }>().url);
  }

  async function act(action: ActionName, input: object): Promise<void> {
    await (await connect()).act(action, input);
    console.log('Done.');
  }

  admin
    .command('status')
    .description('show breakers, and the work that is not settled')
    .option('--json', 'print everything that the console shows')
    .action(async ({ json }: { json?: boolean }) => {
      const status = await (await connect()).status();
      if (json) console.log(JSON.stringify(status, null, 2));
      else (await import('../print-status.ts')).printStatus(status);
    });

  admin
    .command('breaker')
    .description('force a breaker on every replica, or let it decide for itself again')
    .argument('<upstream>')
    .addArgument(new Argument('<mode>').choices(['open', 'closed', 'automatic']))
    .option('--provider <name>', 'only this one of its providers')
    .action((upstream: string, mode: string, options: object) =>
      act('force-breaker', { upstream, mode, ...options }),
    );

  admin
    .command('retry <id>')
    .description('run a dead letter again')
    .option('--resend', 'also its writes of unknown outcome, once you know that they did not happen')
    .action((id: string, options: object) => act('retry-dead-letter', { id, ...options }));

  admin
    .command('discard <id>')
    .description('delete a dead letter')
    .action((id: string) => act('discard-dead-letter', { id }));

  admin
    .command('resume <id>')
    .description("try a parked saga's step again")
    .action((id: string) => act('resume-saga', { id }));

  admin
    .command('resolve <id>')
    .description("say whether the work of a parked saga's step has happened")
    .addArgument(new Argument('<verdict>').choices(['done', 'not-done']))
    .action((id: string, verdict: string) => act('resolve-saga', { id, verdict }));

  admin
    .command('run <schedule>')
    .description('start a schedule or a reconciliation now')
    .action((name: string) => act('run-schedule', { name }));

  admin
    .command('dismiss <id>')
    .description("close a reconciliation's finding")
    .action((id: string) => act('dismiss-finding', { id }));
}
