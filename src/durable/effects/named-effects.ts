// Tasks, schedules, webhooks' handlers and keyed requests name no steps. Each attempt runs their code afresh, and
// stores none of its reads. What keeps a repeat from doing anything twice is that each effect has a name:
//
// - An upstream write is named by its operation. Its intent is stored before it is sent, and its outcome after.
// - A repeat must ask again for each effect that was or may have been done, with the same input, before it does anything
//   new. Otherwise nobody could tell whether the new effect is the old one in another form.
// - A commit has no name, so it ends the repeats: it stores an entry that says so.
//
// This file has what they share. single-step.ts adds the rules of a task, and ../idempotency/keyed-run.ts those of a request.
import { v5 as uuidV5 } from 'uuid';
import { sleep } from '../../core/clock.ts';
import { outsideJournal } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { PendingWrite, WriteOutcome } from '../../core/write-journal.ts';
import { exposureOf, isSafeToSendAgain, mayHaveBeenSent, presumedIntent } from '../failover/exposure.ts';
import type { EngineContext } from '../engine-context.ts';
import { type Intent, mayResend } from '../runs/journal/entry.ts';
import { type Journal, attemptEnded } from '../runs/journal/journal.ts';
import { sendWithIntent } from '../runs/journal/send-with-intent.ts';
import { inputOf, isSameInput, type WriteInput } from '../runs/journal/write-input.ts';
import { decode, encodeLoosely } from '../storage/stored-value.ts';
import { UnknownWrites } from './unknown-writes.ts';
import {
  effectEntry,
  type EffectEntry,
  type EffectName,
  entryNameOf,
  isEffectEntry,
} from './effect-entry.ts';
import { trackPromise } from './track-promise.ts';

const LOOK_AGAIN_MS = 10;

export interface EffectOptions {
  /** With a write's name and input, it makes the write's idempotency key. */
  readonly seed: string;
  /** How long a new effect waits for the code to ask again for the earlier ones. With 0 it waits for one tick. */
  readonly catchUpTimeoutMs: number;
}

/** The named effects of one attempt. */
export class NamedEffects {
  readonly unknownWrites = new UnknownWrites();
  /** The rule that the code has broken. Nothing more is sent or committed after it, even if the code catches the error. */
  violation: UsageError | undefined;
  readonly #engine: EngineContext;
  readonly #journal: Journal;
  readonly #options: EffectOptions;
  /** What earlier attempts did or may have done, and this one has not asked for yet. */
  readonly #expected = new Map<string, EffectEntry>();
  readonly #used = new Set<string>();
  readonly #leftSections = new Set<string>();
  readonly #running = new Set<Promise<unknown>>();
  #ending: 'final' | 'repeatable' | undefined;

  constructor(engine: EngineContext, journal: Journal, options: EffectOptions) {
    this.#engine = engine;
    this.#journal = journal;
    this.#options = options;
    for (const entry of journal.entries.values())
      if (isEffectEntry(entry) && entry.kind !== 'commit' && entry.status !== 'failed')
        this.#expected.set(entry.name, entry);
  }

  refuse(message: string): never {
    throw (this.violation ??= new UsageError(message));
  }

  assertOpen(): void {
    if (this.violation) throw this.violation;
    if (this.#ending) throw attemptEnded();
  }

  /** An effect of an earlier attempt that this one has not asked for: in one section and those left behind, or in any. */
  firstMissing(section?: string): EffectEntry | undefined {
    const counts = (own: string): boolean => own === (section ?? own) || this.#leftSections.has(own);
    return this.#expected.values().find((entry) => counts(entry.section));
  }

  /** What this section has not asked for by now, it never will. That holds up the later ones too. */
  leaveSection(section: string): void {
    this.#leftSections.add(section);
  }

  /** `action` completes the sentence "This attempt …". */
  assertCaughtUp(section: string | undefined, action: string): void {
    const missing = this.firstMissing(section);
    if (missing)
      this.refuse(`${describeEarlier(missing)}. This attempt ${action} without asking for that again.`);
  }

  /** Whether this attempt has used the name already, for something that was done or may have been. */
  isUsed(effect: EffectName): boolean {
    return this.#used.has(entryNameOf(effect));
  }

  /** Takes a name for this attempt, and gives the entry that an earlier attempt has left under it. */
  async claim(
    effect: EffectName,
    isSame: (earlier: EffectEntry) => boolean,
  ): Promise<EffectEntry | undefined> {
    this.assertOpen();
    const name = entryNameOf(effect);
    const earlier = this.#expected.get(name);
    if (earlier && !isSame(earlier))
      this.refuse(
        `${describeEarlier(earlier)}. This attempt asked for it with other input, and nothing was sent. ` +
          'Build the input from what the work was given, never from the time or a random value.',
      );
    this.#used.add(name);
    this.#expected.delete(name);
    if (!earlier) await this.catchUp(effect);
    return earlier;
  }

  /** For a name whose effect certainly did nothing. */
  unclaim(effect: EffectName): void {
    this.#used.delete(entryNameOf(effect));
  }

  /** Before a new effect. The code may be about to ask for the earlier ones, as in one `Promise.all`. */
  async catchUp({ section, label }: Pick<EffectName, 'section' | 'label'>): Promise<void> {
    const { clock } = this.#engine.runtime;
    if (!this.firstMissing(section)) return;
    const giveUpAt = clock.now() + this.#options.catchUpTimeoutMs;
    await new Promise(setImmediate);
    const mayStillCome = (): boolean => !this.violation && this.firstMissing(section)?.section === section;
    while (mayStillCome() && clock.now() < giveUpAt) await sleep(clock, LOOK_AGAIN_MS);
    this.assertCaughtUp(section, `asked for ${label}`);
  }

  /** The write counts as asked for at once, but goes on only after `beforehand`. */
  async write(
    effect: EffectName,
    write: PendingWrite,
    beforehand?: () => Promise<void>,
  ): Promise<WriteOutcome> {
    const input = inputOf(write);
    const earlier = await this.claim(effect, ({ intent }) => isSameInput(intent!, input));
    await beforehand?.();
    if (!earlier) this.#refuseIfForgotten(effect, write, input);
    if (!earlier) return this.#send(effect, write, input, undefined);
    if (earlier.status === 'done') return decode(earlier.value!);

    const intent = earlier.intent!;
    const hasKey = (intent.key ?? write.idempotencyKey) !== undefined;
    const asDeclaredNow = { ...earlier, intent: { ...intent, keyLifetimeMs: write.keyLifetimeMs } };
    if (write.idempotent && hasKey && mayResend(asDeclaredNow, this.#engine.time.now()))
      return this.#send(effect, write, input, intent);
    const { upstream, provider } = intent;
    this.unknownWrites.add({ upstream, provider, state: 'final' });
    return { kind: 'unknown', upstream, provider };
  }

  /**
   * Runs an effect that the attempt's end must wait for. Code may outlive its attempt, as a timer does. Its effect then
   * happens `plainly`, but only once it is certain that no repeat will follow.
   */
  runEffect<T>(journaled: () => Promise<T>, plainly: () => Promise<T>): Promise<T> {
    if (this.#ending === 'final')
      return this.#journal.released.then((release) => (release ? plainly() : Promise.reject(attemptEnded())));
    return trackPromise(this.#running, journaled());
  }

  /**
   * Calls `decide` once no effect is running, before another can begin. Code that nobody awaits may go from one effect
   * straight on to the next, so each is followed by a tick in which it can do that.
   */
  async whenIdle<T>(decide: () => T): Promise<T> {
    while (this.#running.size > 0) {
      await Promise.allSettled(this.#running);
      await new Promise(setImmediate);
    }
    return decide();
  }

  /** After a `final` ending, the work never runs again. */
  end(ending: 'final' | 'repeatable'): void {
    this.#ending ??= ending;
  }

  /** Work that was due before a failover or a restore may have sent this write, and no `confirm` could tell. */
  #refuseIfForgotten(effect: EffectName, write: PendingWrite, input: WriteInput): void {
    const { losses, time } = this.#engine;
    const { run } = this.#journal;
    const { loss, wasStored } = exposureOf(losses, run) ?? {};
    if (
      !loss ||
      !wasStored ||
      (run.facts.dueAt ?? 0) > loss.noticedAt ||
      isSafeToSendAgain(write, loss, time.now())
    )
      return;
    this.#journal.put({
      ...effectEntry(effect, 'started', time.now()),
      intent: presumedIntent(write, input),
    });
    this.refuse(mayHaveBeenSent(effect.label, loss));
  }

  async #send(
    effect: EffectName,
    write: PendingWrite,
    input: WriteInput,
    earlier: Intent | undefined,
  ): Promise<WriteOutcome> {
    const [{ time }, journal] = [this.#engine, this.#journal];
    const name = entryNameOf(effect);
    const before = journal.entries.get(name) as EffectEntry | undefined;
    const refusals = before?.refusals ?? 0;
    let entry = earlier ? before : undefined;
    let wasLetThrough = false;
    const store = (intent: Intent): Promise<void> => {
      this.assertOpen();
      wasLetThrough = true;
      if (!earlier) {
        entry = { ...effectEntry(effect, 'started', time.now()), intent, refusals, sentAt: time.now() };
        journal.put(entry);
      }
      return journal.save();
    };
    // A repeat can ask an idempotent write how it ended, so only a plain write's ending is worth a commit of its own.
    const saveEnding = async (): Promise<void> =>
      write.idempotent ? undefined : journal.save().catch(() => {});
    const key = (): string =>
      uuidV5(JSON.stringify([this.#options.seed, name, input.content, refusals]), journal.run.id);

    let outcome: WriteOutcome;
    try {
      // Whatever the operation's own function does is part of this one write.
      outcome = await outsideJournal(() => sendWithIntent(write, { earlier, input, key, store }));
    } catch (error) {
      this.unclaim(effect);
      if (!entry) throw error;
      if (before) journal.put(before);
      else journal.remove(name);
      await saveEnding();
      throw error;
    }

    const { kind, upstream, provider } = outcome;
    if (kind === 'unknown') {
      const state = !write.idempotent ? 'final' : wasLetThrough ? 'open' : 'turnedAway';
      this.unknownWrites.add({ upstream, provider, state });
      return outcome;
    }
    if (kind === 'refused') this.unclaim(effect);
    const ending: Partial<EffectEntry> =
      kind === 'done'
        ? { status: 'done', value: encodeLoosely(outcome) }
        : {
            status: 'failed',
            value: encodeLoosely({ reason: outcome.reason, status: outcome.status }),
            refusals: refusals + 1,
          };
    journal.put({ ...entry!, ...ending, updatedAt: time.now() });
    await saveEnding();
    return outcome;
  }
}

function describeEarlier({ kind, label, status }: EffectEntry): string {
  const did = kind === 'start' ? 'started' : 'sent';
  return `An earlier attempt ${status === 'done' ? 'has' : 'may have'} ${did} ${label}`;
}
