// A fault must be one that a right program can survive. These limits follow from what the program has declared.
import type { Scope } from '../../core/scope.ts';
import type { Run } from '../../durable/runs/run.ts';
import type { TaskFacts } from '../../durable/tasks/task-runs.ts';
import { keyLifetimeOf } from '../../upstream/definition/operation.ts';
import type { Simulation } from '../simulation.ts';

const HOUR_MS = 3_600_000;
/** A client's idempotency key lasts a day, so this holds for every upstream. */
const LONGEST_LIFETIME_MS = 24 * HOUR_MS;
const CLIENTS_PATIENCE_MS = 240_000;

/** The longest outage after which a repeat still comes within the lifetime of the upstream's keys. */
export function longestOutageMs(
  { settings }: Simulation,
  upstream: string,
  scope: Scope | undefined,
): number {
  const { operations } = settings.upstreams.find(({ definition }) => definition.name === upstream)!.definition
    .options;
  const lifetimes = Object.values(operations).flatMap((operation) =>
    operation.kind === 'idempotentWrite' ? (keyLifetimeOf(operation) ?? []) : [],
  );
  // Only a stored run goes on trying for hours. No client does.
  const isStored = scope?.journal !== undefined && !scope.answered;
  const lifetimeMs = Math.min(isStored ? LONGEST_LIFETIME_MS : CLIENTS_PATIENCE_MS, ...lifetimes);
  return Math.floor(Math.max(lifetimeMs / 2, lifetimeMs * 0.8 - HOUR_MS));
}

/**
 * Faults can use up any number of attempts, so that says nothing against a task. They therefore spare its last attempt,
 * unless it has only one, or may become a dead letter.
 */
export function isLastAttempt({ settings, isAllowed }: Simulation, run: Run | undefined): boolean {
  if (run?.kind !== 'task' || isAllowed(run)) return false;
  const { attempts } = settings.durable.tasks.find(({ name }) => name === run.name)!.retry;
  return attempts > 1 && (run.facts as TaskFacts).attempt >= attempts;
}
