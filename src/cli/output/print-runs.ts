import type { ListedRun, RecoveryAction, RunList, ShownRun, ShownStep, ValueField } from '../../admin/api.ts';
import { printable } from '../../admin/printable.ts';
import { counted, duration, sentences } from '../../admin/wording.ts';
import { aligned } from './aligned.ts';
import { printFindingsTable } from './print-findings.ts';
import { printJson, printLines, printTable, type TableRow } from './terminal.ts';

const BAR_WIDTH = 20;

export function printRuns({ runs, next, hidden }: RunList): void {
  printTable('Runs', runs.map(rowOf));
  if (hidden > 0) printLines('', `The other filters hide ${counted(hidden, 'run')} with this id.`);
  if (next) printLines('', `For older ones, add --after ${next}`);
}

function rowOf({
  id,
  reference,
  kind,
  name,
  tenant,
  label,
  startedAt,
  headline,
  says,
}: Pick<ListedRun, 'id' | 'kind' | 'name' | 'label' | 'says'> & Partial<ListedRun>): TableRow {
  return {
    id,
    'given id': reference === id ? null : reference,
    kind,
    name,
    tenant: tenant && (tenant.name ?? tenant.key),
    status: label,
    started: startedAt,
    story: sentences(headline && `${headline} ·`, says),
  };
}

export function printRun(run: ShownRun): void {
  const { id, reference, kind, name, tenant, startedBy, openSteps, signals, remedies } = run;
  printLines(
    `${kind} ${name}${kind === 'workflow' ? `, version ${run.version}` : ''}: ${run.label}`,
    run.headline,
    run.says,
    '',
  );
  const facts = Object.entries({
    id,
    'given id': reference === id ? null : reference,
    state: remedies.length > 0 ? run.state : null,
    tenant: tenant && (tenant.name ?? tenant.key),
    timing: run.schedule?.timing ?? null,
    started: run.startedAt,
    'started by': startedBy && `${startedBy.kind} ${startedBy.name} ${startedBy.id}`,
    attempt: run.attempt,
    ended: run.endedAt,
    [run.schedule ? 'next run' : 'next look']: run.nextAt,
    deadline: run.deadlineAt,
    'kept until': run.keptUntil,
    erased: run.erasedAt,
    'trace id': run.erasedAt ? null : (run.traceId ?? 'none, as tracing was off'),
  }).filter(([, value]) => value !== null);
  console.log(aligned(facts.map(([fact, value]) => [fact, printable(String(value))])).join('\n'));
  for (const [title, value] of Object.entries({ Input: run.input, Result: run.result })) {
    if (value === undefined) continue;
    printLines('', title);
    printJson(value, '  ');
  }

  if (run.findings.length > 0) printFindingsTable('Open findings', run.findings);
  if (run.schedule) {
    printTable(
      'Last runs',
      run.schedule.lastRuns.map(({ at, durationMs, problem }) => ({
        at,
        took: duration(durationMs),
        result: problem ?? 'done',
      })),
    );
  }
  if (openSteps.length > 0)
    printTable(
      'Waiting for',
      openSteps.map(({ title: step, waitsFor, until }) => ({ step, for: waitsFor, until })),
    );
  if (run.earlier.length > 0)
    printTable(
      'Before the upgrade',
      run.earlier.map(({ at, step, event, times, detail }) => ({ at, step, event, times, detail })),
    );
  if (!(run.schedule || run.erasedAt) || run.stepCount > 0) printTable('Steps', stepRows(run.steps));
  const history = run.steps.flatMap(({ title: step, history }) =>
    history.map(({ at, says }) => ({ at, step, event: says })),
  );
  if (history.length > 0)
    printTable(
      'Sends and verdicts',
      history.toSorted((a, b) => a.at.localeCompare(b.at)),
    );
  if (signals.length > 0) {
    printTable(
      'Signals',
      signals.map(({ name: signal, key, sentAt: sent, received, sender, sentBy, value }) => ({
        signal,
        key,
        sent,
        received: received ? 'yes' : 'no',
        from: sender && sender !== 'operator' ? `${sender.name} ${sender.id}` : sentBy,
        value: JSON.stringify(value),
      })),
    );
  }
  const related = [...run.related, ...run.gone];
  if (related.length > 0) printTable('Webhooks and tasks', related.map(rowOf));
  if (run.children.length > 0) printTable('Children', run.children.map(rowOf));
  if (remedies.length > 0 || run.schedule) printLines('', 'What you can do');
  if (run.schedule)
    printLines(`  breakwater admin run ${name} --last-run ${run.schedule.lastRuns[0]?.at ?? 'never'}`);
  for (const action of remedies) {
    printLines(
      `  breakwater admin ${commandFor(action, id)} --state ${run.state}`,
      `    ${action.consequence}`,
      action.warning && `    Warning: ${action.warning}`,
      ...(action.signal && action.value?.takes !== 'JSON' ? fieldLines(action.value!, '    ') : []),
    );
  }
}

function fieldLines(field: ValueField, indent: string): string[] {
  const { name, takes, required, description } = field;
  const line = `${indent}${name ?? 'JSON'} takes ${takes}${required ? '' : ', and may be left out'}.`;
  const inner =
    field.kind === 'object' ? field.fields.flatMap((each) => fieldLines(each, `${indent}  `)) : [];
  return [sentences(line, description), ...inner];
}

function stepRows(steps: readonly ShownStep[]): TableRow[] {
  const starts = steps.map(({ startedAt }) => Date.parse(startedAt));
  const span = steps.reduce(
    (most, { durationMs }, index) => Math.max(most, starts[index]! + durationMs - starts[0]!),
    1,
  );
  return steps.map((step, index) => {
    const { title, kind, label, startedAt, durationMs, write, problem, waits, resumed, result } = step;
    const from = Math.min(Math.floor(((starts[index]! - starts[0]!) / span) * BAR_WIDTH), BAR_WIDTH - 1);
    const length = Math.min(Math.max(Math.round((durationMs / span) * BAR_WIDTH), 1), BAR_WIDTH - from);
    return {
      step: title,
      kind,
      outcome: label,
      started: startedAt,
      took: duration(durationMs),
      'time line': '#'
        .repeat(length)
        .padStart(from + length, '.')
        .padEnd(BAR_WIDTH, '.'),
      provider: write && `${write.upstream}/${write.provider}`,
      key: write?.key,
      notes:
        sentences(
          problem,
          waits > 0 && `Waited ${waits}×.`,
          resumed && `Resumed: ${resumed}.`,
          result !== undefined && `Result at the time: ${JSON.stringify(result)}`,
        ) || null,
    };
  });
}

function commandFor({ name, signal }: RecoveryAction, id: string): string {
  if (name === 'done' || name === 'not-done') return `resolve ${id} ${name}`;
  if (name === 'resend') return `retry ${id} --resend`;
  return signal ? `signal ${id} ${signal.name} JSON` : `${name} ${id}`;
}
