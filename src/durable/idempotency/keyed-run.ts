import { outsideJournal } from '../../core/scope.ts';
import type { PendingWrite, WriteOutcome } from '../../core/write-journal.ts';
import {
  commitEffectOf,
  effectEntry,
  type EffectEntry,
  type EffectName,
  entryNameOf,
  isEffectEntry,
  WHOLE_REQUEST,
} from '../effects/effect-entry.ts';
import { NamedEffects } from '../effects/named-effects.ts';
import type { PendingStart, ScopeJournal } from '../effects/scope-journal.ts';
import { hasCommitted } from '../effects/single-step.ts';
import { describeFailure, hasCode, isTransient } from '../failure.ts';
import type { EngineContext } from '../engine-context.ts';
import { reportFailure } from '../background/in-background.ts';
import { commitPlainly, type Journal, type PendingUnit } from '../runs/journal/journal.ts';
import { newRunId, type Release, type RunLink } from '../runs/run.ts';
import { labelOf } from '../runs/journal/write-input.ts';
import { LeaseLost } from '../runs/journal/lease.ts';
import { keyInUse, partlyApplied } from './key-errors.ts';
import { derivedId } from '../storage/digest.ts';

/**
 * The fields below a mutation run concurrently, so a repeat waits this long for another field to reach its earlier
 * write.
 */
const SIBLING_FIELD_WAIT_MS = 1_000;

/** A field's response path, such as `['placeOrder', 'lines', 0]`. */
export type ResponsePath = readonly (string | number)[];

type FieldPosition = Pick<EffectName, 'section' | 'path'>;

/** Rolls back a commit that came before the repeat had reached all the earlier execution's effects. */
class TooEarly extends Error {}

/**
 * One execution of a request under its idempotency key. A first execution may do anything.
 *
 * The request can be repeated as long as a repeat can recognise all its effects: upstream writes and starts of
 * workflows. Any other effect marks the request as committed, and it then never runs again.
 */
export class KeyedRun {
  readonly #engine: EngineContext;
  readonly #journal: Journal;
  readonly #effects: NamedEffects;
  #rootField = WHOLE_REQUEST;

  constructor(engine: EngineContext, journal: Journal) {
    this.#engine = engine;
    this.#journal = journal;
    this.#effects = new NamedEffects(engine, journal, {
      seed: journal.run.input,
      catchUpTimeoutMs: SIBLING_FIELD_WAIT_MS,
    });
  }

  /**
   * Returns the journal for one field's resolver. Code outside any resolver has no path, and counts as the running
   * root field.
   */
  journalAt([root, ...below]: ResponsePath = []): ScopeJournal {
    if (root !== undefined && below.length === 0) {
      // A mutation's root fields run one after another.
      this.#effects.leaveSection(this.#rootField);
      this.#rootField = String(root);
    }
    const position = (): FieldPosition => ({
      section: String(root ?? this.#rootField),
      path: below.join('.'),
    });
    return {
      write: (write) =>
        this.#during(
          () => this.#write(position(), write),
          () => write.send(),
        ),
      start: (start) =>
        this.#during(
          () => this.#start(position(), start),
          () => start.begin(),
        ),
      commit: (unit) =>
        this.#during(
          () => this.#commit(position(), unit),
          () => commitPlainly(unit),
        ),
      outsideTransaction: (send) =>
        this.#during(() => this.#unrepeatable({ ...commitEffectOf(''), ...position() }, send), send),
    };
  }

  /** Marks the request as one that never runs again, for a caller that can't see all of its effects. */
  markCommitted(): Promise<void> {
    return this.journalAt().outsideTransaction!(async () => {});
  }

  /**
   * Stores the response, unless a repeat could get further. Throws if this is a repeat that has not reached all the
   * effects of an earlier execution, because its response would deny that work.
   */
  async finish(response: string | undefined, errors: readonly unknown[]): Promise<void> {
    const effects = this.#effects;
    const { hasDiverged, release } = await effects.whenIdle(() => {
      const hasDiverged = effects.violation !== undefined || effects.firstMissing() !== undefined;
      const release: Release = hasDiverged
        ? { problem: effects.violation && describeFailure(effects.violation) }
        : this.#releaseOf(response, errors);
      effects.end(release.status ? 'final' : 'repeatable');
      return { hasDiverged, release };
    });
    // If the release can't be stored, the lease expires, and a repeat continues from the journal.
    await this.#journal
      .release(release)
      .catch((error: unknown) => reportFailure(this.#engine.runtime, 'idempotency', error));
    if (hasDiverged) throw partlyApplied(effects.violation ?? errors[0]);
  }

  get #hasCommitted(): boolean {
    return hasCommitted(this.#journal, WHOLE_REQUEST);
  }

  #during<T>(journaled: () => Promise<T>, plainly: () => Promise<T>): Promise<T> {
    return this.#effects.runEffect(journaled, plainly).catch((error: unknown) => {
      throw error instanceof LeaseLost ? keyInUse() : error;
    });
  }

  #write(position: FieldPosition, write: PendingWrite): Promise<WriteOutcome> {
    const effect = { ...position, kind: 'write', label: labelOf(write) } as const;
    return this.#effects.isUsed(effect)
      ? this.#unrepeatable(effect, () => write.send())
      : this.#effects.write(effect, write);
  }

  async #start<T>(position: FieldPosition, start: PendingStart<T>): Promise<T> {
    const journal = this.#journal;
    const effects = this.#effects;
    const { workflow: label, input, chosenRun } = start;
    const effect = { ...position, kind: 'start', label } as const;
    if (effects.isUsed(effect)) {
      const id = chosenRun ?? newRunId(this.#engine.time.now()).id;
      journal.put(this.#linkTo({ id, name: label }, position));
      return this.#unrepeatable(effect, () => start.begin({ id }));
    }

    const earlier = await effects.claim(effect, (entry) => (entry.input ?? input) === input);
    const name = entryNameOf(effect);
    const id = earlier?.awaits ?? chosenRun ?? derivedId(`${journal.run.input} ${name}`, journal.run.id);
    const entry: EffectEntry = earlier ?? {
      ...effectEntry(effect, 'started', this.#engine.time.now()),
      input,
      awaits: id,
    };
    try {
      effects.assertOpen();
      if (!earlier) journal.put(entry);
      await journal.save();
      const started = await start.begin({ id, starter: journal, isRepeat: earlier !== undefined });
      if (entry.status !== 'done')
        journal.put({ ...entry, status: 'done', updatedAt: this.#engine.time.now() });
      return started;
    } catch (error) {
      if (earlier || hasCode(error, 'OUTCOME_UNKNOWN')) throw error;
      // The workflow was refused before it was stored, so its entry records no effect.
      journal.remove(name);
      effects.unclaim(effect);
      throw error;
    }
  }

  /**
   * Whether a unit of work writes is known only at its end. If it writes before the other fields have reached their
   * earlier effects, it is rolled back, and runs again once they have.
   */
  async #commit<T>(position: FieldPosition, unit: PendingUnit<T>): Promise<T> {
    const effects = this.#effects;
    const entry = (): EffectEntry => {
      effects.assertOpen();
      if (effects.firstMissing(position.section)) throw new TooEarly();
      return this.#commitEntry();
    };
    const enqueuing = {
      step: JSON.stringify([this.#journal.run.input, position.section, position.path]),
      entryOf: (run: RunLink): EffectEntry => this.#linkTo(run, position),
    };
    const commit = (): Promise<T> =>
      this.#journal.commit({ ...unit, onlyWithChanges: true, entry, enqueuing });
    return commit().catch(async (error: unknown) => {
      if (!(error instanceof TooEarly)) throw error;
      await effects.catchUp({ ...position, label: 'a commit' });
      return commit();
    });
  }

  /** Runs an effect that a repeat could not recognise. The request is first marked as one that never runs again. */
  async #unrepeatable<T>(effect: EffectName, work: () => Promise<T>): Promise<T> {
    await this.#effects.catchUp(effect);
    this.#effects.assertOpen();
    if (!this.#hasCommitted) this.#journal.put(this.#commitEntry());
    await this.#journal.save();
    return outsideJournal(work);
  }

  /**
   * Such an entry keeps the key for as long as the run exists, because the run's id may be derived from the key. Erasing
   * the run finds the stored response by it.
   */
  #linkTo({ id, name }: Pick<RunLink, 'id' | 'name'>, position: FieldPosition): EffectEntry {
    const effect = { ...position, kind: 'start', label: name, path: id } as const;
    return { ...effectEntry(effect, 'done', this.#engine.time.now()), awaits: id };
  }

  #commitEntry(): EffectEntry {
    return effectEntry(commitEffectOf(WHOLE_REQUEST), 'done', this.#engine.time.now());
  }

  #releaseOf(response: string | undefined, errors: readonly unknown[]): Release {
    const journal = this.#journal;
    const { unknownWrites } = this.#effects;
    if (response === undefined || journal.stoppedBy) return {};
    const mayGetFurther =
      unknownWrites.canBeSettled ||
      errors.some((error) => isTransient(error) && !unknownWrites.isFinal(error));
    if (mayGetFurther && !this.#hasCommitted) return journal.entries.size === 0 ? { forget: 'run' } : {};

    // A key lasts as long as the runs that it has started, so their entries stay.
    const entries = [...journal.entries.values()].filter(isEffectEntry);
    if (!entries.some(({ kind }) => kind === 'start'))
      return { status: 'done', result: response, forget: 'entries' };
    for (const { kind, name } of entries) if (kind !== 'start') journal.remove(name);
    return { status: 'done', result: response };
  }
}
