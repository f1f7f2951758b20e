import type { PendingWrite } from '../../core/write-journal.ts';
import { type Intent, isKeyStillKept } from '../runs/journal/entry.ts';
import type { Run } from '../runs/run.ts';
import type { WriteInput } from '../runs/journal/write-input.ts';
import type { Loss } from './identity-table.ts';
import type { LossMonitor } from './loss-monitor.ts';

/** For this long after a loss, clients and senders may repeat what the database has forgotten. */
export const REPEAT_WINDOW_MS = 86_400_000;

/** A run that may have sent writes of which its journal knows nothing. */
export interface Exposure {
  readonly loss: Loss;
  /** It was unfinished at the loss. Otherwise it is new, and may be the repeat of a run that was forgotten whole. */
  readonly wasStored: boolean;
}

/** Undefined in normal times, and for a new run whose id is random. */
export function exposureOf(monitor: LossMonitor, { facts, createdAt }: Run): Exposure | undefined {
  const { hold, lastLoss, losses = 0 } = monitor;
  // Only new runs are at work in a held database, and it may turn out to be the live one.
  const loss: Loss | undefined = hold
    ? { count: losses + 1, kind: 'restore', noticedAt: hold.since, missingSince: hold.missingSince }
    : lastLoss;
  if (!loss) return undefined;
  if (!hold && (facts.losses ?? 0) < loss.count) return { loss, wasStored: true };
  const mayBeRepeat =
    facts.repeatable === true && (hold !== undefined || createdAt < loss.noticedAt + REPEAT_WINDOW_MS);
  return mayBeRepeat ? { loss, wasStored: false } : undefined;
}

/** Whether the write has no second effect if it was sent in the time that is missing. Only its own provider knows its key. */
export function isSafeToSendAgain(write: PendingWrite, { missingSince }: Loss, now: number): boolean {
  return (
    write.idempotent &&
    write.providers.length === 1 &&
    isKeyStillKept(write.keyLifetimeMs, now - missingSince)
  );
}

/** Stands for a write that may have been sent in the time that is missing. It is never sent again by itself. */
export function presumedIntent(
  { upstream, providers }: PendingWrite,
  input: WriteInput,
  provider = providers[0]!,
): Intent {
  return { upstream, provider, key: undefined, idempotent: false, ...input };
}

export function mayHaveBeenSent(label: string, { kind }: Loss): string {
  return `The database may have forgotten in its ${kind} that ${label} was sent, and nothing can look that write up. It was not sent now.`;
}
