import type { Readings } from '../../admin/api.ts';
import { printLines, printTable } from './terminal.ts';

export function printAudit({ entries, next }: Readings['audit']): void {
  printTable(
    'Audit trail',
    entries.map(({ at, who, what, run, reason }) => ({
      at,
      who,
      what,
      run: run && `${run.name} ${run.reference ?? run.id}`,
      state: run && `${run.status} ${run.state}`,
      reason,
    })),
  );
  if (next) printLines('', `For older ones, add --after ${next}`);
}
