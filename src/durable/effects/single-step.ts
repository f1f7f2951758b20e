import type { PendingWrite, WriteOutcome } from '../../core/write-journal.ts';
import type { EngineContext } from '../engine-context.ts';
import { commitPlainly, type Journal, type PendingUnit } from '../runs/journal/journal.ts';
import { labelOf } from '../runs/journal/write-input.ts';
import { commitEffectOf, effectEntry, type EffectEntry, entryNameOf } from './effect-entry.ts';
import { NamedEffects } from './named-effects.ts';
import type { PendingStart, ScopeJournal } from './scope-journal.ts';
import { trackPromise } from './track-promise.ts';
import { derivedId } from '../storage/digest.ts';

export interface SingleStepOptions {
  /** Which of the run's functions this is. */
  readonly section: string;
  /** Makes this step's idempotency keys differ from those of the run's other steps. */
  readonly seed: string;
  /** The sentence with which an error tells the developer what to do instead. */
  readonly remedy: string;
}

export function hasCommitted(journal: Journal, section: string): boolean {
  return journal.entries.has(entryNameOf(commitEffectOf(section)));
}

/**
 * The journal of one attempt of a task, a schedule's tick or a webhook's handler. It allows each upstream write once,
 * and then one commit.
 */
export class SingleStep implements ScopeJournal {
  readonly effects: NamedEffects;
  readonly #engine: EngineContext;
  readonly #journal: Journal;
  readonly #options: SingleStepOptions;
  // Writes and commits take effect in the order in which they were asked for, even if the code awaits them together. A
  // commit that overtook a write would end the step, and a crash could then lose that write.
  readonly #writes = new Set<Promise<unknown>>();
  readonly #units = new Set<Promise<unknown>>();
  /** The unit of work that is making the one commit. */
  #committing: object | undefined;

  constructor(engine: EngineContext, journal: Journal, options: SingleStepOptions) {
    this.effects = new NamedEffects(engine, journal, { seed: options.seed, catchUpTimeoutMs: 0 });
    this.#engine = engine;
    this.#journal = journal;
    this.#options = options;
  }

  write(write: PendingWrite): Promise<WriteOutcome> {
    const effect = {
      kind: 'write',
      label: labelOf(write),
      section: this.#options.section,
      path: '',
    } as const;
    const send = async (earlierUnits: Promise<unknown>): Promise<WriteOutcome> => {
      const refuseIfCommitted = (): void => this.#refuseIfCommitted(`${effect.label} was not sent`);
      refuseIfCommitted();
      if (this.effects.isUsed(effect))
        this.#refuse(
          `${effect.label} was not sent a second time: this function may use each write operation once.`,
        );
      return this.effects.write(effect, write, () => earlierUnits.then(refuseIfCommitted));
    };
    return this.effects.runEffect(
      () => trackPromise(this.#writes, send(Promise.allSettled(this.#units))),
      () => write.send(),
    );
  }

  commit<T>(unit: PendingUnit<T>): Promise<T> {
    return this.effects.runEffect(
      () => this.#afterWrites(() => this.#commit(unit, true)),
      () => commitPlainly(unit),
    );
  }

  start<T>(start: PendingStart<T>): Promise<T> {
    const begin = async (): Promise<T> => {
      this.#assertMayCommit(start);
      const id = start.chosenRun ?? derivedId(`${this.#stepKey} ${start.input}`, this.#journal.run.id);
      const answer = await start.begin({
        id,
        starter: this.#journal,
        isRepeat: start.chosenRun === undefined,
        firstCommit: (unit) => this.#commit(unit, false),
      });
      // With a chosen id, the run may have existed already. That counts as the commit too, so that the rule doesn't
      // depend on the data.
      if (!this.#hasCommitted) await this.#commit({ db: this.#engine.background, work: () => {} }, false);
      return answer;
    };
    return this.effects.runEffect(
      () => this.#afterWrites(begin),
      () => start.begin(),
    );
  }

  beforeCancel(action: string): void {
    if (this.effects.violation) throw this.effects.violation;
    this.#refuseIfCommitted(`${action} did nothing`);
  }

  outsideTransaction(_send: unknown, what?: string): never {
    const problem = what
      ? `${what} commits by itself`
      : "This SQL commits by itself or can't run in a transaction";
    this.#refuse(`${problem}, so nothing could record that it has run.`);
  }

  get #stepKey(): string {
    return `${this.#options.section} ${this.#options.seed}`;
  }

  get #hasCommitted(): boolean {
    return hasCommitted(this.#journal, this.#options.section);
  }

  #afterWrites<T>(work: () => Promise<T>): Promise<T> {
    return trackPromise(
      this.#units,
      this.#writes.size > 0 ? Promise.allSettled(this.#writes).then(work) : work(),
    );
  }

  async #commit<T>(unit: PendingUnit<T>, onlyWithChanges: boolean): Promise<T> {
    const entry = (): EffectEntry => {
      this.#assertMayCommit(unit);
      this.#committing = unit;
      return effectEntry(commitEffectOf(this.#options.section), 'done', this.#engine.time.now());
    };
    try {
      return await this.#journal.commit({
        ...unit,
        onlyWithChanges,
        entry,
        enqueuing: { step: this.#stepKey },
      });
    } finally {
      if (this.#committing === unit) this.#committing = undefined;
    }
  }

  #assertMayCommit(unit: object): void {
    this.effects.assertOpen();
    if (this.#hasCommitted || (this.#committing ?? unit) !== unit)
      this.#refuse(
        'A second commit was not made: this function may commit once, and starting a workflow counts as that.',
      );
    this.effects.assertCaughtUp(this.#options.section, 'tried to commit');
  }

  #refuseIfCommitted(what: string): void {
    if (this.#hasCommitted)
      this.#refuse(`${what}: it comes after this function's commit, which must be its last effect.`);
  }

  #refuse(problem: string): never {
    return this.effects.refuse(`${problem} ${this.#options.remedy}`);
  }
}
