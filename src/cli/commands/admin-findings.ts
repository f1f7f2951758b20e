import { type Command, Option } from 'commander';
import type { AdminClient } from '../../admin/admin-client.ts';
import { counted } from '../../admin/wording.ts';
import { FINDING_STATUSES } from '../../durable/inspection/finding-reports.ts';
import { printFindings } from '../output/print-findings.ts';
import { printJson, printLines } from '../output/terminal.ts';
import { type BulkOptions, withBulkOptions } from './admin-bulk.ts';

interface DismissOptions extends BulkOptions {
  readonly search?: string;
  readonly reconciliation?: string;
}

function withFilter(command: Command): Command {
  return command
    .option('--search <text>', 'only those with this text in their reference, problem or provider')
    .option('--reconciliation <name>', 'only those of this reconciliation');
}

/** Adds `admin findings` and `admin dismiss`. */
export function addFindingCommands(admin: Command, connect: () => Promise<AdminClient>): void {
  withFilter(admin.command('findings').description("list reconciliations' findings, newest first"))
    .addOption(
      new Option('--status <status>', 'those with this status (default: open)').choices(FINDING_STATUSES),
    )
    .option('--limit <count>', 'so many at most, up to 500 (default: 50)')
    .option('--after <cursor>', 'go on where an earlier page ended')
    .option('--json', 'print them as JSON')
    .action(async ({ json, ...filter }: { json?: boolean }) =>
      (json ? printJson : printFindings)(await (await connect()).read('findings', filter)),
    );

  const dismiss = admin
    .command('dismiss [id]')
    .description("close a reconciliation's finding, or all that match");
  withBulkOptions(
    withFilter(dismiss),
    'open finding that matches --search and --reconciliation',
    'have changed',
  ).action(async (id: string | undefined, options: DismissOptions, command: Command) => {
    const { all, dryRun, asOf: seenAt, ...filter } = options;
    if (id === undefined ? !all : Object.keys(options).length > 0)
      command.error('error: give either an id, or --all with any of --search and --reconciliation');
    const client = await connect();
    if (id !== undefined) return printLines((await client.act('dismiss-finding', { id })).message);

    const { open, asOf } = await client.read('findings', { ...filter, asOf: seenAt, limit: 1 });
    if (!dryRun) return printLines((await client.act('dismiss-findings', { ...filter, asOf })).message);
    printLines(
      `${counted(open, 'open finding')}. Nothing was done.`,
      `To dismiss these, and none that appears later, give --as-of ${asOf}`,
    );
  });
}
