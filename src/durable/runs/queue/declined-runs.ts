// A replica whose code can't continue a run declines it. The run stays ready, in a lane whose name lists the replicas that
// have declined it. Those replicas don't read that lane, so the run costs them nothing, and any other takes it as usual.
import { storableText } from '../../storage/stored-value.ts';
import type { Journal } from '../journal/journal.ts';
import type { CodeMismatch } from '../mismatch.ts';
import type { Release } from '../run.ts';
import type { Replicas } from '../../../core/replicas.ts';

/** The latest replicas to decline stay listed even if they don't seem live, as our view of the fleet may be behind. */
const ALWAYS_LISTED = 8;
/** A longer name would not fit in an entry of the index of ready runs. */
const MAX_LISTED = 250;
const MAX_PROBLEM_LENGTH = 1_500;

const short = (id: string): string => id.slice(0, 8);

/** The release that leaves a run as it is, for a replica with other code. */
export function declining({ run, wakeups }: Journal, found: CodeMismatch, replicas: Replicas): Release {
  const live = replicas.liveIds();
  const earlierLimit = run.mismatch?.whileLive;
  const haveLapsed = earlierLimit !== undefined && !live.includes(earlierLimit);
  const others = haveLapsed ? [] : (run.declinedBy ?? []).filter((id) => id !== replicas.id);
  const declinedBy = [...others, replicas.id]
    .filter((id, index, all) => live.includes(id) || index >= all.length - ALWAYS_LISTED)
    .slice(-MAX_LISTED);
  const whileLive = found.whileLive ?? (haveLapsed ? undefined : earlierLimit);
  const lane = `${run.queue}/not-${declinedBy.map(short).sort().join('-')}${whileLive ? `/${short(whileLive)}` : ''}`;
  return {
    mismatch: { ...storable(found), whileLive },
    declinedBy,
    retry: { lane, delayMs: 0 },
    seenWakeups: wakeups,
  };
}

/** Whether the runs in this lane are ones that this replica has declined. */
export function hasDeclined(replicas: Replicas, lane: string): boolean {
  const [listed, whileLive] = lane.split('/').slice(4);
  if (!listed?.startsWith('not-') || !listed.includes(short(replicas.id))) return false;
  return whileLive === undefined || replicas.liveIds().some((id) => short(id) === whileLive);
}

export function storable(mismatch: CodeMismatch): CodeMismatch {
  return { ...mismatch, problem: storableText(mismatch.problem, MAX_PROBLEM_LENGTH) };
}
