import { DryReplays } from '../../durable/check/dry-replays.ts';
import type { StoredRun } from '../../durable/check/read-runs.ts';
import type { DurableSettings } from '../../durable/durable-settings.ts';
import type { EngineContext } from '../../durable/engine-context.ts';
import { describeFailure } from '../../durable/failure.ts';
import { readEntries } from '../../durable/runs/journal/entry.ts';
import { type Run, RUN_COLUMNS } from '../../durable/runs/run.ts';
import type { ReplayReport } from '../../durable/workflows/execution/replay-report.ts';
import type { Failure } from '../history.ts';
import type { World } from '../world/world.ts';

const HOUR_MS = 3_600_000;

/** Each replay comes at another time of the second, the day and the year, and some draw only very low or high numbers. */
const SKEWS: readonly NonNullable<World['skew']>[] = [
  { clock: (now) => now + 1, random: (drawn) => drawn },
  { clock: (now) => now + 61_502, random: (drawn) => drawn / 1_000 },
  { clock: (now) => now + 7.3 * HOUR_MS + 1_003, random: (drawn) => 0.999 + drawn / 1_000 },
  { clock: (now) => now + 62.6 * HOUR_MS + 4, random: (drawn) => drawn },
  { clock: (now) => now + 9_715.2 * HOUR_MS + 5, random: (drawn) => drawn },
];

/**
 * Resumes the body of every run from its journal, at later times and with other random numbers, and runs no step. Replaying
 * a whole journal passes every point at which the run could have been resumed.
 */
export async function judgeReplays(
  world: World,
  engine: EngineContext,
  settings: DurableSettings,
): Promise<Failure | undefined> {
  if (settings.workflows.length === 0) return undefined;
  const db = engine.background;
  const runs = await db.query<Run>(
    `select ${RUN_COLUMNS} from breakwater.run where kind = 'workflow' and erased_at is null order by created_at, id`,
  );
  const entries = await readEntries(
    db,
    runs.map(({ id }) => id),
  );
  const replays = new DryReplays(engine, settings);
  for (const run of runs.filter(({ queue }) => replays.definitions.has(queue!))) {
    const reports: ReplayReport[] = [];
    for (world.skew of SKEWS) {
      const stored = { run, entries: entries.get(run.id)!, bytes: 0 } as Partial<StoredRun> as StoredRun;
      await replays.add(stored, (report) => reports.push(report));
      await replays.finish();
    }
    world.skew = undefined;
    const problem = problemIn(reports, run);
    if (problem) return notDeterministic(run.name, problem);
  }
  return undefined;
}

export function notDeterministic(workflow: string, problem: string): Failure {
  const message =
    `The body of the workflow '${workflow}' is not deterministic, so it can't be resumed. ${problem}\n` +
    'A body runs again at every resume. Read times, random values and anything else that may change in run.step().';
  return { kind: `determinism ${workflow}`, message };
}

function problemIn(reports: readonly ReplayReport[], { status }: Run): string | undefined {
  const mismatch = reports.find((report) => report.mismatch)?.mismatch;
  if (mismatch) return mismatch.problem;
  const courses = [...new Set(reports.map(courseOf))];
  if (courses.length > 1)
    return `At the end of its journal it ${courses[0]} at one time, and ${courses[1]} at another.`;
  const { ending } = reports[0]!;
  const hasReturned = ending !== undefined && 'result' in ending;
  return status === 'done' && !hasReturned
    ? `It has returned, but when resumed it ${courses[0]}.`
    : undefined;
}

/** An error's message may hold a time, and changes nothing, so only its code counts. */
function courseOf({ newSteps = [], ending }: ReplayReport): string {
  if (newSteps.length > 0) return `asks for '${newSteps.join("' and '")}'`;
  if (!ending) return 'waits';
  return 'error' in ending ? `throws ${describeFailure(ending.error).split(':', 1)[0]}` : 'returns';
}
