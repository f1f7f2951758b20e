import type { DurableSettings } from '../durable-settings.ts';
import type { EngineContext } from '../engine-context.ts';
import type { Queryable } from '../storage/sql.ts';
import type { ReplayReport } from '../workflows/execution/replay-report.ts';
import { isPastNoReturn, parseEntryName, type StepEntry } from '../workflows/storage/step-entry.ts';
import { checkSignals } from './check-signals.ts';
import { DryReplays } from './dry-replays.ts';
import { CodeInUse, type Finding, Findings, type Subject } from './findings.ts';
import {
  type ListedRun,
  listRuns,
  loadRuns,
  PAGE_SIZE,
  type StoredRun,
  unfinishedRuns,
  watchingRuns,
} from './read-runs.ts';
import type { RunCheck } from './run-check.ts';
import { readFormat } from './stored-format.ts';

/** Called before each replay. If it returns a problem, the run is reported with that, and is not replayed. */
export type BeforeReplay = (run: Pick<ListedRun, 'id' | 'queue'>) => string | undefined;

const NO_TABLES =
  "The database has none of Breakwater's tables, so it has no runs. Is it the right database?";
const FORMAT_2 =
  "The database is in the format of Breakwater 0.2, and was read without being converted. That release didn't record which " +
  'steps had an undo or a confirm, so the loss of one is found only where it is in use. Work that the upgrade itself parks is ' +
  'not reported.';

/** Replays the unfinished work in the database against these definitions. It only reads. */
export async function checkStoredRuns(
  engine: EngineContext,
  settings: DurableSettings,
  beforeReplay: BeforeReplay = () => undefined,
): Promise<RunCheck> {
  const db = engine.background;
  const { format, signalsHaveNames } = await readFormat(db);
  await engine.time.read(db);
  const checker = new RunChecker(engine, settings, format === '0.2', beforeReplay);
  let signals = { checked: 0, unnamed: 0 };
  if (format) {
    await checker.checkAll();
    signals = await checkSignals(db, settings.signals, signalsHaveNames, checker.problems);
  }
  const problems = checker.problems.all;
  const notes = [
    format === null && NO_TABLES,
    format === '0.2' && FORMAT_2,
    signals.unnamed > 0 &&
      `Undelivered signals that were not checked: ${signals.unnamed}. They have no stored name, because Breakwater 0.2 sent them, ` +
        "or because their sender didn't have the signal among its definitions.",
  ];
  return {
    ok: problems.length === 0,
    format,
    checked: { workflows: checker.checked.workflow, tasks: checker.checked.task, signals: signals.checked },
    problems,
    warnings: checker.warnings.all,
    patches: checker.inUse.patches,
    oldVersions: checker.inUse.oldVersions,
    notes: notes.filter((note) => note !== false),
  };
}

class RunChecker {
  readonly problems = new Findings();
  readonly warnings = new Findings();
  readonly checked = { workflow: 0, task: 0 };
  readonly inUse: CodeInUse;
  readonly #db: Queryable;
  readonly #replays: DryReplays;
  readonly #isFormat2: boolean;
  readonly #beforeReplay: BeforeReplay;
  /** The finished children that have been checked, and would be listed again because they watch for a late write. */
  readonly #watchingChildren = new Set<string>();

  constructor(
    engine: EngineContext,
    settings: DurableSettings,
    isFormat2: boolean,
    beforeReplay: BeforeReplay,
  ) {
    this.inUse = new CodeInUse(settings.workflows);
    this.#db = engine.background;
    this.#replays = new DryReplays(engine, settings);
    this.#isFormat2 = isFormat2;
    this.#beforeReplay = beforeReplay;
  }

  async checkAll(): Promise<void> {
    const format = { isFormat2: this.#isFormat2 };
    for await (const page of unfinishedRuns(this.#db, 'workflow', format)) await this.#checkWorkflows(page);
    for await (const page of watchingRuns(this.#db))
      await this.#checkWorkflows(page.filter(({ id }) => !this.#watchingChildren.has(id)));
    for await (const page of unfinishedRuns(this.#db, 'task', format)) await this.#checkTasks(page);
    await this.#replays.finish();
  }

  /** Undoing a parent reopens its finished children, so they are replayed as they would be then. */
  async #checkWorkflows(page: readonly ListedRun[], asReopened = false): Promise<void> {
    for await (const batch of loadRuns(this.#db, page, this.#isFormat2)) {
      const children: string[] = [];
      for (const found of batch) {
        const stored = asReopened ? reopened(found) : found;
        if (asReopened && stored.entries.some(isOpenWatch)) this.#watchingChildren.add(stored.run.id);
        for (const id of childrenToUndo(stored)) children.push(id);
        this.checked.workflow += 1;
        await this.#check(stored);
      }
      while (children.length > 0) {
        const isUndoable = `status = 'done' and not parked and not facts ? 'irreversible'`;
        await this.#checkWorkflows(await listRuns(this.#db, children.splice(-PAGE_SIZE), isUndoable), true);
      }
    }
  }

  async #checkTasks(page: readonly ListedRun[]): Promise<void> {
    const { definitions } = this.#replays;
    this.checked.task += page.length;
    for (const listed of page) if (!definitions.has(listed.queue)) this.#reportMissing(listed);
    const withSchema = page.filter(({ queue }) => definitions.get(queue)?.schema.exists);
    for await (const batch of loadRuns(this.#db, withSchema))
      for (const stored of batch) await this.#check(stored);
  }

  async #check(stored: StoredRun): Promise<void> {
    const { listed } = stored;
    if (!this.#replays.definitions.has(listed.queue)) return this.#reportMissing(listed);
    const problem = this.#beforeReplay(listed);
    if (problem === undefined) return this.#replays.add(stored, (report) => this.#report(listed, report));
    this.problems.add(subjectOf(listed), { cause: 'hangs', problem });
    this.inUse.add(listed.queue, undefined);
  }

  #report(listed: ListedRun, { mismatch, fault, patches, lostConfirm }: ReplayReport): void {
    const subject = subjectOf(listed);
    this.inUse.add(listed.queue, mismatch ? undefined : patches);
    if (mismatch) return this.problems.add(subject, mismatch as Finding);
    if (fault !== undefined && !listed.parked)
      this.problems.add(subject, { cause: 'parks', problem: `The run would be parked. ${fault}` });
    if (lostConfirm === undefined) return;
    const problem = `The finished step '${lostConfirm}' has lost its confirm, so it can't be looked up after a database failover.`;
    this.warnings.add(subject, { cause: 'confirm', step: lostConfirm, problem });
  }

  #reportMissing(listed: ListedRun): void {
    const { kind, name, version } = listed;
    const webhook = /^webhook\.(.+)/.exec(name)?.[1];
    const task = webhook ? `webhook '${webhook}'` : `task '${name}'`;
    const problem = `The code has no ${kind === 'task' ? task : `version ${version} of the workflow '${name}'`}.`;
    this.problems.add(subjectOf(listed), { cause: 'missing', problem });
  }
}

function subjectOf({ kind, name, version, id, reference }: ListedRun): Subject {
  return { kind, name, version: kind === 'workflow' ? version : null, example: reference ?? id };
}

function reopened(stored: StoredRun): StoredRun {
  return { ...stored, run: { ...stored.run, status: 'pending', result: null, cancelled: true } };
}

function isOpenWatch({ name, status }: StepEntry): boolean {
  return status === 'started' && parseEntryName(name)?.direction === 'late';
}

function childrenToUndo({ run, entries }: StoredRun): string[] {
  const steps: readonly StepEntry[] = entries;
  if (run.status !== 'pending' || steps.some(isPastNoReturn)) return [];
  return steps.flatMap(({ kind, awaits }) => (kind === 'child' && awaits) || []);
}
