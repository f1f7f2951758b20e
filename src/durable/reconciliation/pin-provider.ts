import { requireScope, runInScope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { WriteJournal } from '../../core/write-journal.ts';
import { unwrap } from '../../upstream/outcome.ts';
import { inputOf, labelOf } from '../runs/journal/write-input.ts';
import { derivedId } from '../storage/digest.ts';

/** Runs `work` with all its calls to `upstream` pinned to one provider, and with caches bypassed. */
export function pinProvider<T>(upstream: string, provider: string, work: () => T): T {
  const pinFor = (called: string): string | undefined => (called === upstream ? provider : undefined);
  const journal: WriteJournal = {
    readOverrides: (called) => ({ fresh: true, provider: pinFor(called) }),
    async write(write) {
      if (!write.idempotent) {
        throw new UsageError(
          `${labelOf(write)} was not sent: a repair is repeated, so it must be idempotent.`,
        );
      }
      const idempotencyKey = write.idempotencyKey ?? derivedId(inputOf(write).identity);
      const outcome = await write.send({ idempotencyKey, provider: pinFor(write.upstream) });
      // This throws for a failed write, so that a repair which ignores its outcome doesn't count as done.
      unwrap(outcome);
      return outcome;
    },
  };
  return runInScope({ ...requireScope('Reconciling'), journal }, work);
}
