import { Argument, type Command, Option } from 'commander';
import type { AdminClient } from '../../admin/admin-client.ts';
import type { ActionName, ActionInput, RunFilter, ShownRun } from '../../admin/api.ts';
import { BULK_WORDS, type BulkAction, counted } from '../../admin/wording.ts';
import { KINDS, STATUSES } from '../../durable/inspection/run-reports.ts';
import { printAudit } from '../output/print-audit.ts';
import { printRun, printRuns } from '../output/print-runs.ts';
import { printStatus } from '../output/print-status.ts';
import { printJson, printLines } from '../output/terminal.ts';
import { type BulkOptions, withBulkOptions } from './admin-bulk.ts';
import { addEraseCommand } from './admin-erase.ts';
import { addFindingCommands } from './admin-findings.ts';

const STEPS_AT_ONCE = 1_000;
const JSON_OPTION = ['--json', 'print everything that the console shows, as JSON'] as const;
const STATE_OPTION = [
  '--state <state>',
  'the one that `show` printed; refused if the run has changed since',
] as const;

interface Printing {
  readonly json?: boolean;
}

interface Decided {
  readonly state?: string;
}

type RunActionOptions = Decided &
  BulkOptions &
  Omit<RunFilter, 'status' | 'id'> & { readonly resend?: boolean };

function withFilter(command: Command): Command {
  return command
    .addOption(new Option('--kind <kind>', 'only runs of this kind').choices(KINDS))
    .option('--name <name>', 'only those of this workflow, task, webhook or schedule')
    .option('--tenant <tenant>', "only this tenant's");
}

function onAll(command: Command, noun = 'dead letter'): Command {
  return withBulkOptions(
    withFilter(command),
    `${noun} that matches --kind, --name and --tenant`,
    'have stopped',
  );
}

export function addAdminCommand(program: Command): void {
  const admin = program
    .command('admin')
    .description('see and steer a running gateway, through its admin port')
    .option(
      '--url <url>',
      'the admin port (default: from ADMIN_HOST and ADMIN_PORT); ADMIN_TOKEN is sent to it',
    )
    .option('--reason <text>', 'why you take an action, for the audit trail')
    .configureHelp({ showGlobalOptions: true });

  async function connect(): Promise<AdminClient> {
    const { AdminClient } = await import('../../admin/admin-client.ts');
    return new AdminClient(process.env, admin.opts());
  }

  async function act<Name extends ActionName>(action: Name, input: ActionInput<Name>): Promise<void> {
    printLines((await (await connect()).act(action, input)).message);
  }

  function oneOrAll(verb: BulkAction) {
    const { noun, done: participle } = BULK_WORDS[verb];
    return async (
      id: string | undefined,
      { all, state, resend, dryRun, asOf: seenAt, ...filter }: RunActionOptions,
      command: Command,
    ): Promise<void> => {
      if (id !== undefined && !all && !dryRun && seenAt === undefined && Object.keys(filter).length === 0)
        return verb === 'retry'
          ? act('retry-dead-letter', { id, state, resend })
          : act(verb === 'resume' ? 'resume-run' : 'discard-dead-letter', { id, state });
      if (id !== undefined || !all)
        command.error('error: give either an id, or --all with any of --kind, --name and --tenant');
      if (state || resend)
        command.error(`error: --${state ? 'state' : 'resend'} is for one ${noun}, and not for --all`);

      const client = await connect();
      const {
        asOf,
        count: matches,
        inDoubt,
      } = await client.read(verb === 'resume' ? 'parked-runs' : 'dead-letters', { ...filter, asOf: seenAt });
      if (dryRun) {
        return printLines(
          `${counted(matches, noun)}, ${inDoubt} with a write of unknown outcome. Nothing was done.`,
          `To ${verb} these, and none that ${verb === 'resume' ? 'is parked' : 'dies'} later, give --as-of ${asOf}`,
        );
      }
      let done = 0;
      let after: string | undefined;
      do {
        const { count, next } = await client.act(verb === 'resume' ? 'resume-runs' : `${verb}-dead-letters`, {
          ...filter,
          asOf,
          after,
        });
        done += count;
        after = next ?? undefined;
      } while (after);
      printLines(
        `${counted(done, noun)} ${participle}.`,
        inDoubt > 0 &&
          `${inDoubt} had a write of unknown outcome${verb === 'discard' ? '' : ', which is sent again only if it is idempotent'}.`,
      );
    };
  }

  admin
    .command('status')
    .description('show how the upstreams are doing, and the work that is not settled')
    .option(...JSON_OPTION)
    .action(async ({ json }: Printing) =>
      (json ? printJson : printStatus)(await (await connect()).read('status')),
    );

  withFilter(admin.command('list [id]').description('find runs, newest first'))
    .addOption(new Option('--status <status>', 'only those with this status').choices(STATUSES))
    .option('--limit <count>', 'so many at most, up to 500 (default: 50)')
    .option('--after <cursor>', 'go on where an earlier page ended')
    .option(...JSON_OPTION)
    .action(async (id: string | undefined, { json, ...filter }: Printing & RunFilter) =>
      (json ? printJson : printRuns)(await (await connect()).read('runs', { id, ...filter })),
    );

  admin
    .command('show <id>')
    .description('tell what has happened to a run, and what can be done about it')
    .option(...JSON_OPTION)
    .action(async (id: string, { json }: Printing) =>
      (json ? printJson : printRun)(await wholeRun(await connect(), id)),
    );

  admin
    .command('audit')
    .description('show who has taken which action, newest first')
    .option('--run <id>', 'only actions on this run, even one that is no longer kept')
    .option('--operator <id>', "only this operator's")
    .addOption(
      new Option('--by <kind>', 'only those of this kind of actor').choices([
        'operator',
        'shared-token',
        'loopback',
        'application',
      ]),
    )
    .option('--since <time>', 'from this time on, such as 2026-03-01 or 2026-03-01T09:00:00Z')
    .option('--until <time>', 'before this time')
    .option('--limit <count>', 'so many at most, up to 500 (default: 50)')
    .option('--after <cursor>', 'go on where an earlier page ended')
    .option(...JSON_OPTION)
    .action(async ({ json, ...filter }: Printing) =>
      (json ? printJson : printAudit)(await (await connect()).read('audit', filter)),
    );

  admin
    .command('breaker')
    .description('force a breaker on every replica, or let it decide for itself again')
    .argument('<upstream>')
    .addArgument(new Argument('<mode>').choices(['open', 'closed', 'automatic']))
    .option('--provider <name>', 'only this one of its providers')
    .action((upstream: string, mode: ActionInput<'force-breaker'>['mode'], options: object) =>
      act('force-breaker', { upstream, mode, ...options }),
    );

  onAll(admin.command('retry [id]').description('run a dead letter again, or all that match'))
    .option('--resend', 'also its writes of unknown outcome, once you know that they did not happen')
    .option(...STATE_OPTION)
    .action(oneOrAll('retry'));

  onAll(
    admin
      .command('discard [id]')
      .description('give up a dead letter or a stranded run, or all dead letters that match'),
  )
    .option(...STATE_OPTION)
    .action(oneOrAll('discard'));

  onAll(
    admin.command('resume [id]').description("try a parked workflow's step again, or all that match"),
    'parked workflow',
  )
    .option(...STATE_OPTION)
    .action(oneOrAll('resume'));

  admin
    .command('resolve <id>')
    .description("say whether the work of a parked workflow's step has happened")
    .addArgument(new Argument('<verdict>').choices(['done', 'not-done']))
    .option('--value <json>', 'with done: what the step gives to the code after it')
    .option(...STATE_OPTION)
    .action((id: string, verdict: 'done' | 'not-done', options: object) =>
      act('resolve-run', { id, verdict, ...options }),
    );

  admin
    .command('cancel <id>')
    .description("undo a workflow's run")
    .option(...STATE_OPTION)
    .action((id: string, { state }: Decided) => act('cancel-run', { id, state }));

  admin
    .command('signal <id> <signal> [json]')
    .description('send a run the signal that it waits for, with a value')
    .option('--key <key>', 'where it waits for this signal under several keys')
    .option(...STATE_OPTION)
    .action((id: string, signal: string, value: string | undefined, options: object) =>
      act('signal-run', { id, signal, value, ...options }),
    );

  admin
    .command('run <schedule>')
    .description('start a schedule or a reconciliation now')
    .option('--last-run <time>', 'the one that `status` printed, or never; refused if it has run since')
    .action((name: string, options: object) => act('run-schedule', { name, ...options }));

  addFindingCommands(admin, connect);
  addEraseCommand(admin, connect);

  admin
    .command('confirm-live')
    .description('say that a restored or moved database is the live one, so that its stored work goes on')
    .action(() => act('confirm-live', {}));
}

async function wholeRun(client: AdminClient, id: string): Promise<ShownRun> {
  const run = await client.read('run', { id, limit: STEPS_AT_ONCE });
  const pages = [run];
  for (let from = STEPS_AT_ONCE; from < run.stepCount; from += STEPS_AT_ONCE)
    pages.push(await client.read('run', { id: run.id, from, limit: STEPS_AT_ONCE }));
  return {
    ...run,
    steps: pages.flatMap(({ steps }) => steps),
    children: pages.flatMap(({ children }) => children),
  };
}
