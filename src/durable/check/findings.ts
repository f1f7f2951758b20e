import { queueOf } from '../runs/queue/lanes.ts';
import type { Workflow } from '../workflows/definitions/workflow.ts';
import type { PatchUse, ProblemCause, RunProblem, VersionUse } from './run-check.ts';

/** A name may contain an id, and so differ in every run. Only this many are kept apart for each definition. */
const MAX_STEPS = 20;
const MAX_PATCHES = 1_000;

const KEEP_VERSION = "or raise the workflow's version and keep the old one exported";

const REMEDIES: Record<ProblemCause, string> = {
  steps: `Put the change behind run.patched(), or in a saga give the new step a \`when\`, ${KEEP_VERSION}. If the code is unchanged, read times and random values in run.step().`,
  throws: `Make the code work with the stored input and results, ${KEEP_VERSION}.`,
  parks: `Make the code work with the stored input and results, ${KEEP_VERSION}.`,
  hangs: `Look for a loop that never ends with the stored input and results, ${KEEP_VERSION}.`,
  schema: 'Make the schema and the code accept the stored shape too, until these are finished.',
  undo: 'Keep the undo until these runs have ended. If there is nothing left to reverse, say so with `undo: () => {}`.',
  confirm: 'Keep the confirm until these runs have ended.',
  missing: 'Keep it exported, or listed in `definitions`, until these are finished.',
};

export type Subject = Pick<RunProblem, 'kind' | 'name' | 'version' | 'example'>;
export type Finding = Pick<RunProblem, 'cause' | 'problem'> & { readonly step?: string | undefined };

/** Groups findings by definition, cause and step, in memory that doesn't grow with the number of runs. */
export class Findings {
  readonly #byDefinition = new Map<string, Map<string, RunProblem>>();

  get all(): RunProblem[] {
    return [...this.#byDefinition.values()]
      .flatMap((groups) => [...groups.values()])
      .sort((a, b) => b.count - a.count);
  }

  add(subject: Subject, { cause, step: named, problem }: Finding): void {
    const definition = `${subject.kind} ${subject.name} ${subject.version}`;
    const groups = this.#byDefinition.get(definition) ?? new Map<string, RunProblem>();
    this.#byDefinition.set(definition, groups);
    const keyOf = (step: string | null): string => JSON.stringify([cause, step]);
    const step = named !== undefined && (groups.size < MAX_STEPS || groups.has(keyOf(named))) ? named : null;
    const group = groups.get(keyOf(step)) ?? {
      ...subject,
      step,
      cause,
      count: 0,
      problem,
      remedy: REMEDIES[cause],
    };
    groups.set(keyOf(step), { ...group, count: group.count + 1 });
  }
}

interface Use {
  readonly workflow: Workflow;
  runs: number;
  /** False once a run of this version may take an old branch that `branches` doesn't count. */
  isComplete: boolean;
  readonly branches: Map<string, { oldBranch: number; newBranch: number }>;
}

/** Counts the runs that need each version of a workflow, and each branch of its patches. */
export class CodeInUse {
  readonly #byQueue: ReadonlyMap<string, Use>;

  constructor(workflows: readonly Workflow[]) {
    this.#byQueue = new Map(
      workflows.map((workflow) => [
        queueOf('workflow', workflow.name, workflow.version),
        { workflow, runs: 0, isComplete: true, branches: new Map() },
      ]),
    );
  }

  get patches(): PatchUse[] {
    return [...this.#byQueue.values()].flatMap(({ workflow: { name, version }, isComplete, branches }) =>
      [...branches].map(([patch, counts]) => ({
        workflow: name,
        version,
        patch,
        ...counts,
        canBeDeleted: isComplete && counts.oldBranch === 0,
      })),
    );
  }

  get oldVersions(): VersionUse[] {
    const all = [...this.#byQueue.values()];
    return all.flatMap(({ workflow: { name, version }, runs }) =>
      all.some(({ workflow: other }) => other.name === name && other.version > version)
        ? { workflow: name, version, runs, canBeDeleted: runs === 0 }
        : [],
    );
  }

  /** `answers` is undefined for a run that could not be replayed to its end. */
  add(queue: string, answers: ReadonlyMap<string, boolean> | undefined): void {
    const use = this.#byQueue.get(queue);
    if (!use) return;
    use.runs += 1;
    use.isComplete &&= answers !== undefined;
    for (const [patch, isPatched] of answers ?? []) {
      const counts = use.branches.get(patch) ?? { oldBranch: 0, newBranch: 0 };
      counts[isPatched ? 'newBranch' : 'oldBranch'] += 1;
      if (use.branches.size < MAX_PATCHES) use.branches.set(patch, counts);
      else if (!isPatched && !use.branches.has(patch)) use.isComplete = false;
    }
  }
}
