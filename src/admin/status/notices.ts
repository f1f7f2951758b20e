import type { ReplicaWorkStatus } from '../../durable/operator/durable-status.ts';
import { REPEAT_WINDOW_MS } from '../../durable/failover/exposure.ts';
import { duration, sentences, type Tone } from '../wording.ts';

/** Something about the whole database or replica that an operator must know before reading anything else. */
export interface Notice {
  readonly subject: 'hold' | 'loss' | 'background work';
  readonly tone: Tone;
  readonly says: string;
}

export function noticesOf({ hold, lastLoss, backgroundWork }: ReplicaWorkStatus, now: number): Notice[] {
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
    const noticedAt = Date.parse(lastLoss.noticedAt);
    const missingMs = Math.max(0, noticedAt - Date.parse(lastLoss.missingSince));
    const isRecent = now < noticedAt + REPEAT_WINDOW_MS;
    const says = sentences(
      `The database had a ${lastLoss.kind}, which was recorded at ${lastLoss.noticedAt}.`,
      `Commits of up to ${duration(missingMs)}, from ${lastLoss.missingSince} on, may be missing.`,
      isRecent && 'Runs that may have been affected look their writes up before they send them.',
    );
    notices.push({ subject: 'loss', tone: isRecent ? 'warn' : 'plain', says });
  }
  if (!backgroundWork) {
    const says =
      'BACKGROUND_WORK is off, so this replica takes no workflow, task or schedule from the queue.';
    notices.push({ subject: 'background work', tone: 'plain', says });
  }
  return notices;
}
