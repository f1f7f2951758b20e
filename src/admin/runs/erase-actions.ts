import type { LeftRun } from '../../durable/erasure/erase-runs.ts';
import { hasCode } from '../../durable/failure.ts';
import { AdminRefusal } from '../admin-refusal.ts';
import { counted } from '../wording.ts';
import type { ActionOutcome } from './run-actions.ts';
import { durableOf, noSuchRun, oneRun, type RunDependencies } from './run-lookup.ts';

export interface TenantOutcome extends ActionOutcome {
  readonly erased: number;
  readonly left: readonly LeftRun[];
  /** Set if the tenant has more runs. To continue, repeat the request with this value as `after`. */
  readonly next: string | null;
}

export async function eraseRun(
  dependencies: RunDependencies,
  { id }: { id: string },
): Promise<ActionOutcome> {
  const run = await oneRun(dependencies, id);
  const erased = await durableOf(dependencies)
    .eraser.eraseRun(run.id)
    .catch((error: unknown) => {
      throw hasCode(error, 'RUN_IN_USE') ? new AdminRefusal(409, error.message) : error;
    });
  if (erased === null) throw noSuchRun();
  const others = erased - Number(!run.erasedAt);
  const message = `The run's data is erased${others > 0 ? `, with that of ${counted(others, 'related run')}` : ''}.`;
  return { tone: 'good', message };
}

/** Erases one batch of a tenant's runs. */
export async function eraseTenantBatch(
  dependencies: RunDependencies,
  { tenant, after }: { tenant: string; after?: string | undefined },
): Promise<TenantOutcome> {
  const { erased, left, next } = await durableOf(dependencies).eraser.eraseBatchOf(tenant, after);
  const message = `${counted(erased, 'run')} erased, and ${left.length} left.`;
  return { tone: left.length > 0 ? 'warn' : 'good', message, erased, left, next };
}
