import type { ReplicaWorkStatus } from '../../durable/operator/durable-status.ts';
import { REPEAT_WINDOW_MS } from '../../durable/failover/exposure.ts';
import type { LossReport } from '../../durable/failover/loss-status.ts';
import { duration, sentences, type Tone } from '../wording.ts';

/** Something about the whole database or replica that an operator must know before reading anything else. */
export interface Notice {
  readonly subject: 'hold' | 'loss' | 'background work';
  readonly tone: Tone;
  readonly says: string;
}

export function noticesOf(
  { hold, lastLoss, earlierLosses, backgroundWork }: ReplicaWorkStatus,
  now: number,
): Notice[] {
  const notices: Notice[] = [];
  if (hold) {
    const says = sentences(
      'This database may be a copy, so its stored runs, tasks and schedules are held and send nothing.',
      hold.reason,
      `It may lack everything since ${hold.missingSince}.`,
      'If it is the live database, and the original is out of use, run `breakwater admin confirm-live`.',
    );
    notices.push({ subject: 'hold', tone: 'bad', says });
  } else if (lastLoss) {
    const isRecent = ({ noticedAt }: LossReport): boolean => now < Date.parse(noticedAt) + REPEAT_WINDOW_MS;
    const says = sentences(
      ...[...earlierLosses.filter(isRecent), lastLoss].map(describeLoss),
      isRecent(lastLoss) && 'Runs that may have been affected look their writes up before they send them.',
    );
    notices.push({ subject: 'loss', tone: isRecent(lastLoss) ? 'warn' : 'plain', says });
  }
  if (!backgroundWork) {
    const says =
      'BACKGROUND_WORK is off, so this replica takes no workflow, task or schedule from the queue.';
    notices.push({ subject: 'background work', tone: 'plain', says });
  }
  return notices;
}

function describeLoss({ kind, noticedAt, missingSince }: LossReport): string {
  const missingMs = Math.max(0, Date.parse(noticedAt) - Date.parse(missingSince));
  return sentences(
    `The database had a ${kind}, which was recorded at ${noticedAt}.`,
    `Commits of up to ${duration(missingMs)}, from ${missingSince} on, may be missing.`,
  );
}
