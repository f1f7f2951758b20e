import { counted } from '../../admin/wording.ts';
import type { PatchUse, RunCheck, RunProblem, VersionUse } from '../../durable/check/run-check.ts';
import { printLines } from './terminal.ts';

const MAX_PATCH_LINES = 30;

export function printRunCheck({
  ok,
  format,
  checked,
  problems,
  warnings,
  patches,
  oldVersions,
  notes,
}: RunCheck): void {
  for (const problem of problems) printGroup('Would break', problem);
  for (const warning of warnings) printGroup('Warning', warning);
  const inUseFirst = patches.toSorted((a, b) => b.oldBranch - a.oldBranch);
  const lines = [
    ...inUseFirst.slice(0, MAX_PATCH_LINES).map(describePatch),
    ...(patches.length > MAX_PATCH_LINES
      ? [`--json lists ${patches.length - MAX_PATCH_LINES} more patches.`]
      : []),
    ...oldVersions.map(describeVersion),
    ...notes,
  ];
  if (lines.length > 0) printLines(...lines, '');

  const { workflows, tasks, signals } = checked;
  const broken = problems.reduce((sum, { count }) => sum + count, 0);
  printLines(
    `Checked ${counted(workflows, 'workflow run')}, ${counted(tasks, 'task')} and ${counted(signals, 'undelivered signal')}.`,
    ok && format !== null && patches.length === 0 && 'No run takes the old branch of any patch.',
    ok
      ? 'This code can continue all of them.'
      : `This code can't continue ${broken.toLocaleString('en')} of them.`,
  );
}

function printGroup(
  title: string,
  { kind, name, version, step, count, example, problem, remedy }: RunProblem,
): void {
  const subject = `${counted(count, kind === 'workflow' ? 'run' : kind)} of ${name}`;
  printLines(
    `${title}: ${subject}${version === null ? '' : `, version ${version}`}${step === null ? '' : `, at "${step}"`}`,
    `  ${problem}`,
    `  Example: ${example}`,
    `  Remedy: ${remedy}`,
    '',
  );
}

function describePatch({ workflow, version, patch, oldBranch, canBeDeleted }: PatchUse): string {
  const subject = `The patch "${patch}" of ${workflow}, version ${version}`;
  if (canBeDeleted)
    return `${subject}: no run takes its old branch, which can be deleted once every replica has the patch.`;
  if (oldBranch > 0) return `${subject}: keep its old branch for ${counted(oldBranch, 'run')}.`;
  return `${subject}: keep its old branch, because some runs could not be replayed.`;
}

function describeVersion({ workflow, version, runs, canBeDeleted }: VersionUse): string {
  const subject = `Version ${version} of ${workflow}`;
  return canBeDeleted
    ? `${subject}: no run needs it, so it can be deleted once no replica starts it.`
    : `${subject}: keep it for ${counted(runs, 'run')}.`;
}
