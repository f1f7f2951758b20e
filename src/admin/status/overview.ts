import type { ScheduleStatus } from '../../durable/operator/durable-status.ts';
import type { Stranded } from '../../durable/check/stranded-runs.ts';
import type { AdminDependencies } from '../admin-dependencies.ts';
import { explained } from '../runs/explain-run.ts';
import type { TrafficHistory, RecentHistory } from './traffic-history.ts';
import { type Notice, noticesOf } from './notices.ts';
import type { ReplicaStatus } from './replica-status.ts';
import type { RecentUnknownWrites } from './unknown-writes.ts';
import type { ListedRun } from '../runs/run-lookup.ts';
import { gatewayTile, moneyTile, reconciled, strandedInWords, type Tile, upstreamsTile } from './tiles.ts';
import { healthOf, type UpstreamHealth } from './upstream-health.ts';
import { problemInWords, timingInWords, type Tone } from '../wording.ts';

/** The replica's status with its interpretation. The console and the command only lay it out, so they always agree. */
export interface Overview extends ReplicaStatus {
  /** This replica's time. Readers compare the other times with it, because their own clock may be wrong. */
  readonly now: string;
  readonly notices: readonly Notice[];
  readonly tiles: readonly Tile[];
  /** Has one entry for each of `upstreams`, in the same order. */
  readonly health: readonly UpstreamHealth[];
  readonly unsettled: readonly ListedRun[];
  readonly stranded: readonly (Stranded & { readonly says: string })[];
  /** Those of `workflows`, with their timings and problems in words. */
  readonly schedules: readonly ScheduleStatus[];
  /** The writes of unknown outcome that requests to this replica made in the last hour. */
  readonly requestDoubts: RecentUnknownWrites;
  readonly reconciled: { readonly tone: Tone; readonly says: string } | undefined;
  readonly history: RecentHistory;
}

export function overviewOf(
  status: ReplicaStatus,
  history: TrafficHistory,
  { runtime, fleet }: Pick<AdminDependencies, 'runtime' | 'fleet'>,
): Overview {
  const { upstreams, workflows, database } = status;
  const now = runtime.clock.now();
  const date = Date.now();
  const toIso = (at: number): string => new Date(date + at - now).toISOString();
  const health = upstreams.map((each) =>
    healthOf(each, (provider) => history.recordOf(each.name, provider), now, toIso),
  );
  const recent = history.read(upstreams.map(({ name }) => name));
  const stranded = workflows?.stranded.map((each) => ({ ...each, says: strandedInWords(each) })) ?? [];
  const requestDoubts = history.requestDoubts.read(now, toIso);
  return {
    now: toIso(now),
    notices: workflows ? noticesOf(workflows, date) : [],
    tiles: [
      upstreamsTile(health),
      ...(database ? [moneyTile(workflows, status.workflowsAgeMs, requestDoubts.count)] : []),
      gatewayTile(status, recent.requests.recently),
    ],
    health,
    unsettled: workflows?.sagas.map((run) => explained(run, fleet)) ?? [],
    stranded,
    schedules: workflows?.schedules.map(explainedSchedule) ?? [],
    requestDoubts,
    reconciled: workflows && reconciled(workflows),
    ...status,
    history: recent,
  };
}

function explainedSchedule({ timing, lastRun, ...schedule }: ScheduleStatus): ScheduleStatus {
  return {
    ...schedule,
    timing: timingInWords(timing),
    lastRun: lastRun && { ...lastRun, problem: problemInWords(lastRun.problem) },
  };
}
