import type { LeftRun } from '../../durable/erasure/erase-runs.ts';
import { type ErasedRun, MAX_SIGNALS_COUNTED } from '../../durable/erasure/leftovers.ts';
import { hasCode } from '../../durable/failure.ts';
import { AdminRefusal } from '../admin-refusal.ts';
import { counted, sentences } from '../wording.ts';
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
): Promise<ActionOutcome & ErasedRun> {
  const run = await oneRun(dependencies, id);
  const outcome = await durableOf(dependencies)
    .eraser.eraseRun(run.id)
    .catch((error: unknown) => {
      throw hasCode(error, 'RUN_IN_USE') ? new AdminRefusal(409, error.message) : error;
    });
  if (outcome === null) throw noSuchRun();
  const { erased, leftCount, unreceivedSignals } = outcome;
  const others = erased - Number(!run.erasedAt);
  const signals = `${counted(unreceivedSignals, 'signal')}${unreceivedSignals === MAX_SIGNALS_COUNTED ? ' or more' : ''}`;
  const message = sentences(
    `The run's data is erased${others > 0 ? `, with that of ${counted(others, 'related run')}` : ''}.`,
    leftCount > 0 && `Not erased: ${counted(leftCount, 'separate run')} that came from it.`,
    unreceivedSignals > 0 &&
      `Not erased: ${signals} that no run has received, and that may have been meant for this one. A signal is deleted 30 days after it was sent.`,
  );
  return { tone: leftCount + unreceivedSignals > 0 ? 'warn' : 'good', message, ...outcome };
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
