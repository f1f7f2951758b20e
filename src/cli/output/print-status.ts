import type { Cause, Overview } from '../../admin/api.ts';
import { problemInWords, sentences } from '../../admin/wording.ts';
import { printFindingsTable } from './print-findings.ts';
import { printLines, printTable } from './terminal.ts';

const because = (cause: Cause | null | undefined): string | undefined =>
  cause ? `${cause.problem}, at ${cause.at}` : undefined;

export function printStatus({
  notices,
  tiles,
  fleet,
  upstreams,
  health,
  workflows,
  unsettled,
  schedules,
  reconciled,
  requestDoubts,
}: Overview): void {
  for (const { says } of notices) printLines(says, '');
  for (const { subject, headline, detail, cause } of tiles)
    printLines(sentences(`${subject}: ${headline}.`, detail, cause && `Cause: ${because(cause)}.`));
  printLines(`Replicas: ${fleet.replicas.map(({ name }) => name).join(', ')}`);
  printTable(
    'Upstreams',
    upstreams.flatMap(({ name: upstream, providers }, index) =>
      providers.map(({ name: provider, breaker, bulkhead }, place) => {
        const { label, failureRate, cause } = health[index]!.providers[place]!;
        return {
          upstream,
          provider,
          breaker: breaker.mode === 'automatic' ? breaker.state : `forced ${breaker.mode}`,
          slots: `${bulkhead.inUse}/${bulkhead.limit}`,
          health: label,
          failures: `${Math.round(failureRate * 100)}%`,
          cause: because(cause),
        };
      }),
    ),
  );
  const tenants = health.flatMap(({ name: upstream, providers }) =>
    providers.flatMap(({ name: provider, tenants: listed = [] }) =>
      listed.map(({ tenant, breaker, ...cause }) => ({
        upstream,
        provider,
        tenant,
        breaker,
        cause: because(cause),
      })),
    ),
  );
  if (tenants.length > 0) printTable('Tenants in trouble', tenants);
  if (requestDoubts.count > 0) {
    printTable(
      `Requests' writes of unknown outcome: ${requestDoubts.count} in the last hour`,
      requestDoubts.latest.map(({ at, upstream, operation, provider, requestId }) => ({
        at,
        write: `${upstream}.${operation}`,
        provider,
        'request id': requestId,
      })),
    );
  }
  if (!workflows) return;

  const { sagaTotals, queues, deadLetters, findings, openFindings } = workflows;
  const some = (title: string, shown: number, counts: number[], more: string): string => {
    const all = counts.reduce((sum, count) => sum + count, 0);
    return all > shown ? `${title}: ${shown} of ${all}${more}` : title;
  };
  const seeAll = (status: string): string => `; \`breakwater admin list --status ${status}\` has all`;
  printTable(
    some(
      'Unsettled workflows',
      unsettled.length,
      sagaTotals.map(({ pending, parked }) => pending + parked),
      seeAll('unsettled'),
    ),
    unsettled.map(({ id, name, status, step, undoing, inDoubt, pendingUndo, state, headline }) => ({
      id,
      name,
      status,
      step: step !== null && undoing ? `undo ${step}` : step,
      'in doubt at': inDoubt?.upstream,
      'waiting undo': pendingUndo,
      state,
      description: headline,
    })),
  );
  printTable(
    some(
      'Dead letters',
      deadLetters.length,
      queues.map((queue) => queue.deadLetters),
      seeAll('dead'),
    ),
    deadLetters.map(({ id, task, state, problem }) => ({
      id,
      task,
      state,
      problem: problemInWords(problem),
    })),
  );
  const open = findings.filter(({ status }) => status === 'open');
  printLines('', `Reconciliation: ${reconciled!.says}`);
  printFindingsTable(
    some('Open findings', open.length, [openFindings], '; `breakwater admin findings` has all'),
    open,
  );
  printTable(
    'Schedules',
    schedules.map(({ name, timing, running, nextRunAt, lastRun }) => ({
      name,
      timing,
      'next run': running ? 'running' : nextRunAt,
      'last run': lastRun?.at,
      result: lastRun && (lastRun.problem ?? 'done'),
    })),
  );
}
