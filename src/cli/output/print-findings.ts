import type { FindingPage, FindingStatus } from '../../admin/api.ts';
import { printLines, printTable } from './terminal.ts';

export function printFindings({ findings, next }: FindingPage): void {
  printFindingsTable('Findings', findings);
  if (next) printLines('', `For older ones, add --after ${next}`);
}

export function printFindingsTable(title: string, findings: readonly FindingStatus[]): void {
  printTable(
    title,
    findings.map(({ id, reference, reconciliation, provider, at, problem }) => ({
      id,
      reference,
      reconciliation,
      provider,
      at,
      problem,
    })),
  );
}
