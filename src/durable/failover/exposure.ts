import type { PendingWrite } from '../../core/write-journal.ts';
import { type Entry, type Intent, isKeyStillKept } from '../runs/journal/entry.ts';
import type { Run, RunFacts } from '../runs/run.ts';
import type { WriteInput } from '../runs/journal/write-input.ts';
import type { Loss } from './identity-table.ts';
import type { LossMonitor } from './loss-monitor.ts';

/** For this long after a loss, clients and senders may repeat what the database has forgotten. */
export const REPEAT_WINDOW_MS = 86_400_000;

/** A run that may have sent writes of which its journal knows nothing. */
export interface Exposure {
  /** The latest loss. */
  readonly loss: Loss;
  /**
   * The losses at which it was unfinished, oldest first. With none it is new, and may be the repeat of a run that was
   * forgotten whole.
   */
  readonly storedBefore: readonly Loss[];
}

export interface JournaledRun {
  readonly run: Run;
  readonly entries: ReadonlyMap<string, Entry>;
}

/** Undefined in normal times, and for a new run whose id is random. */
export function exposureOf(monitor: LossMonitor, { facts, createdAt }: Run): Exposure | undefined {
  const { hold, history } = monitor;
  // Only new runs are at work in a held database, and it may turn out to be the live one.
  const losses: readonly Loss[] = hold
    ? [
        ...history,
        {
          count: history.length + 1,
          kind: 'restore',
          noticedAt: hold.since,
          missingSince: hold.missingSince,
        },
      ]
    : history;
  const loss = losses.at(-1);
  if (!loss) return undefined;
  // What was made during a hold is younger than the restore, although that was only counted when it was confirmed.
  const isOlder = (facts.losses ?? 0) < loss.count && facts.madeInCopy !== monitor.databaseKey;
  if (isOlder) return { loss, storedBefore: losses.slice(facts.losses) };
  const mayBeRepeat =
    facts.repeatable === true && (hold !== undefined || createdAt < loss.noticedAt + REPEAT_WINDOW_MS);
  return mayBeRepeat ? { loss, storedBefore: [] } : undefined;
}

/**
 * The first loss in which the database may have forgotten a step of this run. A later loss doesn't settle an earlier
 * one: a run may sleep through a short failover, and have ended that same sleep in the hours that a restore has lost.
 */
export function lossOfProgress(
  exposure: Exposure | undefined,
  journaled: JournaledRun,
  now: number,
): Loss | undefined {
  return exposure?.storedBefore.find((loss) => mayHaveAdvanced(loss, journaled, now));
}

/**
 * Whether a stored run may have come to a further step in the time that is missing. It can't have if it was not yet
 * due, or slept through the loss. If it waited for a signal, that may have been lost with the steps that followed it, and
 * then be sent again.
 */
function mayHaveAdvanced(
  { noticedAt, missingSince }: Loss,
  { run, entries }: JournaledRun,
  now: number,
): boolean {
  if ((run.facts.dueAt ?? 0) > noticedAt) return false;
  const all = [...entries.values()];
  const open = all.filter(
    ({ status, startedAt, updatedAt }) =>
      startedAt < noticedAt && (status === 'started' || updatedAt >= noticedAt),
  );
  const outlastedLoss = ({ kind, dueAt = Infinity }: Entry): boolean =>
    dueAt > noticedAt && (kind === 'sleep' || (kind === 'signal' && now > noticedAt + REPEAT_WINDOW_MS));
  const sleptThrough = open.every(outlastedLoss) && open.some(({ status }) => status === 'done');
  // A sleep that began after the loss, and was longer than the missing time, can't have ended in that time either.
  const sleptSince = all.some(
    ({ kind, status, startedAt, dueAt = 0 }) =>
      kind === 'sleep' &&
      status === 'done' &&
      startedAt >= noticedAt &&
      dueAt - startedAt > noticedAt - missingSince,
  );
  return !sleptThrough && !sleptSince;
}

/**
 * The facts of a run that `starter` makes, with an id that follows from the starter. If the starter may have made it
 * before, in the time that is missing, it counts as stored too. Otherwise its plain writes would be sent a second time.
 */
export function inheritedFacts(
  monitor: LossMonitor,
  starter: JournaledRun,
  { facts, createdAt }: Run,
): RunFacts {
  const exposure = exposureOf(monitor, starter.run);
  if (!exposure) return {};
  const loss = lossOfProgress(exposure, starter, createdAt);
  if (!loss) return { repeatable: true };
  const { losses, dueAt = 0 } = starter.run.facts;
  const delayMs = (facts.dueAt ?? createdAt) - createdAt;
  // This is the earliest time at which the forgotten run could have been due.
  return { repeatable: true, losses, dueAt: Math.max(dueAt, loss.missingSince) + delayMs };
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
