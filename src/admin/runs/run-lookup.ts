import { z } from 'zod';
import { isStorableText } from '../../database/mapping/column-text.ts';
import type { Durable } from '../../durable/durable.ts';
import { FINDING_STATUSES, type FindingPage } from '../../durable/inspection/finding-reports.ts';
import {
  type DeadLetterCount,
  KINDS,
  type RunDetail,
  type RunFilter,
  type RunPage,
  type RunSummary,
  STATUSES,
} from '../../durable/inspection/run-reports.ts';
import type { AdminDependencies } from '../admin-dependencies.ts';
import { AdminRefusal, parsed } from '../admin-refusal.ts';
import { problemInWords, timingInWords } from '../wording.ts';
import { explained, explainedGone, type Explanation } from './explain-run.ts';
import { explainedStep, type ShownStep } from './explain-step.ts';
import { recoveryActionsFor, type RecoveryAction } from './recovery-actions.ts';
import { valueFieldOf } from './value-fields.ts';

const MAX_DECISIONS = 500;

export type RunDependencies = Pick<AdminDependencies, 'durable' | 'fleet' | 'runtime'>;

export type ListedRun = RunSummary & Explanation;

export interface RunList extends RunPage<ListedRun> {
  /** How many runs have the id that was searched for, and are left out by the other filters. */
  readonly hidden: number;
}

export interface ShownRun extends Omit<RunDetail, 'steps' | 'children' | 'related' | 'gone'>, Explanation {
  readonly steps: readonly ShownStep[];
  readonly children: readonly ListedRun[];
  readonly related: readonly ListedRun[];
  readonly gone: readonly ReturnType<typeof explainedGone>[];
  readonly remedies: readonly RecoveryAction[];
}

export const text = z.string().min(1).max(1_000).refine(isStorableText, 'must be text without NUL');

export const deadLetterFilter = {
  id: text.optional(),
  kind: z.enum(KINDS).optional(),
  name: text.optional(),
  tenant: text.optional(),
};

export const findingFilter = { search: text.optional(), reconciliation: text.optional() };

const count = (least: number, most: number): z.ZodType<number> =>
  z.coerce.number().int().min(least).max(most);

const paging = { after: text.optional(), limit: count(1, 500).default(50) };

const listQuery = z.strictObject({ ...deadLetterFilter, ...paging, status: z.enum(STATUSES).optional() });

const findingsQuery = z.strictObject({
  ...findingFilter,
  ...paging,
  status: z.enum(FINDING_STATUSES).default('open'),
  asOf: z.iso.datetime().optional(),
});

const lettersQuery = z.strictObject({ ...deadLetterFilter, asOf: z.iso.datetime().optional() });

const runQuery = z.strictObject({
  id: text,
  from: count(0, 1e6).default(0),
  limit: count(1, 1_000).default(100),
});

export function durableOf({ durable }: RunDependencies): Durable {
  if (durable) return durable;
  throw new AdminRefusal(404, 'This application has no database, and so no runs.');
}

/** Finds a run by its UUID, or by the id that it was started with. Throws unless exactly one matches. */
export async function oneRun(dependencies: RunDependencies, id: string): Promise<RunSummary> {
  const named = await durableOf(dependencies).inspector.named(id);
  if (named.length === 0) throw noSuchRun();
  if (named.length === 1) return named[0]!;
  const each = named.map(
    ({ id, name, tenant }) => `${id} (${name}${tenant ? ` of ${tenant.name ?? tenant.key}` : ''})`,
  );
  throw new AdminRefusal(409, `Several runs have this id. Name one by its UUID: ${each.join(', ')}.`);
}

export function noSuchRun(): AdminRefusal {
  return new AdminRefusal(
    404,
    'There is no such run. An ended workflow is kept for its retention, 30 days by default, and a task only until it is done.',
  );
}

export async function listRuns(dependencies: RunDependencies, query: unknown): Promise<RunList> {
  const { after, limit, ...filter } = parsed(listQuery, query);
  const { inspector } = durableOf(dependencies);
  const { runs, next } = await inspector.find(filter, { after, limit });
  const hidden = await inspector.countHidden(filter);
  return { runs: runs.map((run) => explained(run, dependencies.fleet)), next, hidden };
}

export function listFindings(dependencies: RunDependencies, query: unknown): Promise<FindingPage> {
  const { after, limit, ...filter } = parsed(findingsQuery, query);
  return durableOf(dependencies).inspector.findings(filter, { after, limit });
}

export async function showRun(dependencies: RunDependencies, query: unknown): Promise<ShownRun> {
  const { id, ...steps } = parsed(runQuery, query);
  const detail = await durableOf(dependencies).inspector.read((await oneRun(dependencies, id)).id, steps);
  if (!detail) throw noSuchRun();
  const run = explained(detail, dependencies.fleet);
  const explainAll = (runs: readonly RunSummary[]): ListedRun[] =>
    runs.map((each) => explained(each, dependencies.fleet));
  // An id may have been used before, by a run that has since been deleted.
  const since = run.startedAt;
  const { entries } = await durableOf(dependencies).inspector.audit({
    run: run.id,
    since,
    limit: MAX_DECISIONS,
  });
  const trail = entries.filter((entry) => entry.run?.id === run.id);
  const withSignalForm = (action: RecoveryAction): RecoveryAction => {
    if (!action.signal) return action;
    const schema = durableOf(dependencies).signals.get(action.signal.name)?.schema;
    return { ...action, value: valueFieldOf(schema?.jsonSchema()) };
  };
  return {
    ...run,
    steps: run.steps.map((step) => explainedStep(step, trail)),
    schedule: run.schedule && {
      timing: timingInWords(run.schedule.timing),
      lastRuns: run.schedule.lastRuns.map((tick) => ({ ...tick, problem: problemInWords(tick.problem) })),
    },
    children: explainAll(run.children),
    related: explainAll(run.related),
    gone: run.gone.map(explainedGone),
    remedies: recoveryActionsFor(run).map(withSignalForm),
  };
}

/** Narrows a filter to the runs that a bulk action is for. */
export function bulkFilter(
  filter: RunFilter,
  status: 'dead' | 'parked',
): RunFilter & { status: typeof status } {
  if (status === 'dead') return { ...filter, status };
  if ((filter.kind ?? 'workflow') === 'workflow') return { ...filter, kind: 'workflow', status };
  throw new AdminRefusal(
    400,
    'Only a workflow is resumed. A task or a webhook that has given up is retried.',
  );
}

export function countParked(
  dependencies: RunDependencies,
  status: 'dead' | 'parked',
  query: unknown,
): Promise<DeadLetterCount> {
  const { asOf, ...filter } = parsed(lettersQuery, query);
  return durableOf(dependencies).inspector.countParked(bulkFilter(filter, status), asOf);
}
