import type { Command } from 'commander';
import type { AdminClient } from '../../admin/admin-client.ts';
import { counted } from '../../admin/wording.ts';
import type { LeftRun } from '../../durable/erasure/erase-runs.ts';
import { printLines } from '../output/terminal.ts';

export function addEraseCommand(admin: Command, connect: () => Promise<AdminClient>): void {
  admin
    .command('erase [id]')
    .description("remove an ended run's data for good, with that of its children and tasks")
    .option('--tenant <tenant>', "all of this tenant's runs that have ended")
    .action(async (id: string | undefined, { tenant }: { tenant?: string }, command: Command) => {
      if ((id === undefined) === (tenant === undefined))
        command.error('error: give either an id, or --tenant');
      const client = await connect();
      if (id === undefined) await eraseTenant(client, tenant!);
      else await eraseRun(client, id);
    });
}

async function eraseRun(client: AdminClient, id: string): Promise<void> {
  const { message, left } = await client.act('erase-run', { id });
  printLines(message);
  printLeft(left);
}

function printLeft(left: readonly LeftRun[]): void {
  for (const { id, name, reason } of left) printLines(`Left ${name} ${id}. ${reason}`);
}

async function eraseTenant(client: AdminClient, tenant: string): Promise<void> {
  let erased = 0;
  let left = 0;
  let after: string | undefined;
  do {
    const batch = await client.act('erase-tenant', { tenant, after });
    printLeft(batch.left);
    erased += batch.erased;
    left += batch.left.length;
    after = batch.next ?? undefined;
  } while (after);
  printLines(
    `${counted(erased, 'run')} erased.`,
    erased + left === 0 &&
      'No run with data is stored for this tenant. If you expected some, check its name.',
    left > 0 && `${counted(left, 'run')} had to be left. Erase the tenant again when they have ended.`,
  );
  if (left > 0) process.exitCode = 1;
}
