import type { ReplicaStatus } from '../admin/replica-status.ts';
import { aligned } from './aligned.ts';

type Row = Readonly<Record<string, string | number | undefined>>;

export function printStatus({ fleet, upstreams, database, workflows }: ReplicaStatus): void {
  console.log(`Replicas: ${fleet.replicas.map(({ name }) => name).join(', ')}`);
  printTable(
    'Upstreams',
    upstreams.flatMap(({ name: upstream, providers }) =>
      providers.map(({ name: provider, breaker, bulkhead }) => ({
        upstream,
        provider,
        breaker: breaker.mode === 'automatic' ? breaker.state : `forced ${breaker.mode}`,
        slots: `${bulkhead.inUse}/${bulkhead.limit}`,
      })),
    ),
  );
  if (!workflows) {
    if (database) console.log('\nThe database is not answering, so sagas and tasks are not known.');
    return;
  }
  const { sagas, deadLetters, findings, schedules } = workflows;
  printTable(
    'Unsettled sagas',
    sagas.map(({ id, name, status, step, inDoubt }) => ({
      id,
      name,
      status,
      step,
      'in doubt at': inDoubt?.upstream,
    })),
  );
  printTable(
    'Dead letters',
    deadLetters.map(({ id, task, problem }) => ({ id, task, problem })),
  );
  printTable(
    'Open findings',
    findings
      .filter(({ status }) => status === 'open')
      .map(({ id, reference, problem }) => ({ id, reference, problem })),
  );
  printTable(
    'Schedules',
    schedules.map(({ name, timing, nextRunAt }) => ({ name, timing, 'next run': nextRunAt ?? undefined })),
  );
}

function printTable(title: string, rows: readonly Row[]): void {
  if (!rows[0]) return console.log(`\n${title}: none`);
  const headings = Object.keys(rows[0]).map((heading) => heading.toUpperCase());
  // Stored text must not steer the terminal.
  const cells = rows.map((row) =>
    Object.values(row).map((value) => String(value ?? '-').replace(/\p{Cc}+/gu, ' ')),
  );
  console.log([`\n${title}`, ...aligned([headings, ...cells])].join('\n'));
}
