import { z } from 'zod';
import { isStorableText } from '../../database/mapping/column-text.ts';
import type { Durable } from '../../durable/durable.ts';
import {
  type DeadLetterCount,
  KINDS,
  type RunDetail,
  type RunPage,
  type RunSummary,
  STATUSES,
} from '../../durable/inspection/run-reports.ts';
import type { AdminDependencies } from '../admin-dependencies.ts';
import { AdminRefusal, parsed } from '../admin-refusal.ts';
import { explained, explainedGone, type Explanation } from './explain-run.ts';
import { recoveryActionsFor, type RecoveryAction } from './recovery-actions.ts';

export type RunDependencies = Pick<AdminDependencies, 'durable' | 'fleet' | 'runtime'>;

export type ListedRun = RunSummary & Explanation;

export type RunList = RunPage<ListedRun>;

export interface ShownRun extends Omit<RunDetail, 'children' | 'related' | 'gone'>, Explanation {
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

const count = (least: number, most: number): z.ZodType<number> =>
  z.coerce.number().int().min(least).max(most);

const listQuery = z.strictObject({
  ...deadLetterFilter,
  status: z.enum(STATUSES).optional(),
  after: text.optional(),
  limit: count(1, 500).default(50),
});

const lettersQuery = z.strictObject({ ...deadLetterFilter, asOf: z.iso.datetime().optional() });

const runQuery = z.strictObject({
  id: text,
  from: count(0, 1e6).default(0),
  limit: count(1, 1_000).default(100),
});

export function durableOf({ durable }: RunDependencies): Durable {
  if (durable) return durable;
  throw new AdminRefusal(404, 'This project has no database, and so no runs.');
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
    'There is no such run. A workflow is kept for 7 days after its end, and a task only until it is done.',
  );
}

export async function listRuns(dependencies: RunDependencies, query: unknown): Promise<RunList> {
  const { after, limit, ...filter } = parsed(listQuery, query);
  const { runs, next } = await durableOf(dependencies).inspector.find(filter, { after, limit });
  return { runs: runs.map((run) => explained(run, dependencies.fleet)), next };
}

export async function showRun(dependencies: RunDependencies, query: unknown): Promise<ShownRun> {
  const { id, ...steps } = parsed(runQuery, query);
  const detail = await durableOf(dependencies).inspector.read((await oneRun(dependencies, id)).id, steps);
  if (!detail) throw noSuchRun();
  const run = explained(detail, dependencies.fleet);
  const explainAll = (runs: readonly RunSummary[]): ListedRun[] =>
    runs.map((each) => explained(each, dependencies.fleet));
  return {
    ...run,
    children: explainAll(run.children),
    related: explainAll(run.related),
    gone: run.gone.map(explainedGone),
    remedies: recoveryActionsFor(run),
  };
}

export function countDeadLetters(dependencies: RunDependencies, query: unknown): Promise<DeadLetterCount> {
  const { asOf, ...filter } = parsed(lettersQuery, query);
  return durableOf(dependencies).inspector.countDeadLetters(filter, asOf);
}
