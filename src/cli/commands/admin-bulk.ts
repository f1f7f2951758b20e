import type { Command } from 'commander';

/** The options that make an action apply to all that match a filter. */
export interface BulkOptions {
  readonly all?: boolean;
  readonly dryRun?: boolean;
  readonly asOf?: string;
}

/** `matching` says what `--all` acts on. `change` says what spares one of those from `--as-of`, as in "have stopped". */
export function withBulkOptions(command: Command, matching: string, change: string): Command {
  return command
    .option('--all', `every ${matching}`)
    .option('--dry-run', 'with --all: only count them')
    .option('--as-of <time>', `with --all: spare those that ${change} since --dry-run printed this time`);
}
