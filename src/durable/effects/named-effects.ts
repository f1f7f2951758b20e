import { AccountChanged } from '../../core/account-changed.ts';
import { sleep } from '../../core/clock.ts';
import { outsideJournal } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { PendingWrite, WriteOutcome } from '../../core/write-journal.ts';
import type { EngineContext } from '../engine-context.ts';
import {
  exposureOf,
  isSafeToSendAgain,
  lossOfProgress,
  mayHaveBeenSent,
  presumedIntent,
} from '../failover/exposure.ts';
import type { Loss } from '../failover/identity-table.ts';
import { type Intent, mayResend, type Send } from '../runs/journal/entry.ts';
import { type Journal, attemptEnded } from '../runs/journal/journal.ts';
import { sendWithIntent } from '../runs/journal/send-with-intent.ts';
import { inputOf, isSameInput, type WriteInput } from '../runs/journal/write-input.ts';
import { decode, encodeLoosely } from '../storage/stored-value.ts';
import {
  effectEntry,
  type EffectEntry,
  type EffectName,
  entryNameOf,
  isEffectEntry,
} from './effect-entry.ts';
import { trackPromise } from './track-promise.ts';
import { UnknownWrites } from './unknown-writes.ts';
import { derivedId } from '../storage/digest.ts';

const POLL_MS = 10;

export interface EffectOptions {
  /** Each write's idempotency key is derived from this seed, the write's name and its input. */
  readonly seed: string;
  /** How long a new effect waits for the code to ask again for the earlier ones. With 0, it waits for one tick. */
  readonly catchUpTimeoutMs: number;
}

/**
 * Tracks the effects of one attempt of work that names no steps, and compares them with those of earlier attempts. It
 * has the rules that `SingleStep` (tasks) and `KeyedRun` (requests) share. README.md lists them.
 */
export class NamedEffects {
  readonly unknownWrites = new UnknownWrites();
  /**
   * The first rule that the code has broken. Nothing is sent or committed after that, even if the code catches the
   * error.
   */
  violation: UsageError | undefined;
  readonly #engine: EngineContext;
  readonly #journal: Journal;
  readonly #options: EffectOptions;
  /** The effects that earlier attempts did or may have done, and that this attempt has not yet asked for. */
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
    this.violation ??= new UsageError(message);
    throw this.violation;
  }

  assertOpen(): void {
    if (this.violation) throw this.violation;
    if (this.#ending) throw attemptEnded();
  }

  /**
   * Finds an effect of an earlier attempt that this attempt has not asked for. With `section`, it looks only in that
   * section and in those that have been left.
   */
  firstMissing(section?: string): EffectEntry | undefined {
    const counts = (own: string): boolean => own === (section ?? own) || this.#leftSections.has(own);
    return this.#expected.values().find((entry) => counts(entry.section));
  }

  /** Notes that a section will ask for nothing more. An effect that it has missed now blocks later sections too. */
  leaveSection(section: string): void {
    this.#leftSections.add(section);
  }

  /** Throws if an earlier effect has not been asked for again. `action` completes the sentence "This attempt …". */
  assertCaughtUp(section: string | undefined, action: string): void {
    const missing = this.firstMissing(section);
    if (missing)
      this.refuse(`${describeEarlier(missing)}. This attempt ${action} without asking for that again.`);
  }

  /** Whether this attempt has already used the name for an effect that was done or may have been. */
  isUsed(effect: EffectName): boolean {
    return this.#used.has(entryNameOf(effect));
  }

  /** Reserves a name for this attempt, and returns the entry that an earlier attempt stored under it. */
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

  /** Frees a name whose effect certainly did nothing. */
  unclaim(effect: EffectName): void {
    this.#used.delete(entryNameOf(effect));
  }

  /**
   * Waits before a new effect, because the code may be about to ask for the earlier ones, as in one `Promise.all`.
   */
  async catchUp({ section, label }: Pick<EffectName, 'section' | 'label'>): Promise<void> {
    const { clock } = this.#engine.runtime;
    if (!this.firstMissing(section)) return;
    const giveUpAt = clock.now() + this.#options.catchUpTimeoutMs;
    await new Promise(setImmediate);
    const mayStillCome = (): boolean => !this.violation && this.firstMissing(section)?.section === section;
    while (mayStillCome() && clock.now() < giveUpAt) await sleep(clock, POLL_MS);
    this.assertCaughtUp(section, `asked for ${label}`);
  }

  /**
   * Sends a write, or returns its stored outcome. The name is claimed at once, and the rest waits for `beforehand`.
   */
  async write(
    effect: EffectName,
    write: PendingWrite,
    beforehand?: () => Promise<void>,
  ): Promise<WriteOutcome> {
    const input = inputOf(write);
    const earlier = await this.claim(effect, ({ intent }) => isSameInput(intent!, input));
    await beforehand?.();
    if (!earlier) {
      this.#refuseIfForgotten(effect, write, input);
      return this.#send(effect, write, input, undefined);
    }
    if (earlier.status === 'done') return decode(earlier.value!);

    const intent = earlier.intent!;
    const hasKey = (intent.key ?? write.idempotencyKey) !== undefined;
    const asDeclaredNow = { ...earlier, intent: { ...intent, keyLifetimeMs: write.keyLifetimeMs } };
    // Its provider may have turned it away, and the database may have forgotten that it then went to the next.
    const mayBeElsewhere = write.providers.length > 1 && this.#lossOfProgress() !== undefined;
    if (write.idempotent && hasKey && !mayBeElsewhere && mayResend(asDeclaredNow, this.#engine.time.now()))
      return this.#send(effect, write, input, intent);
    const { upstream, provider } = intent;
    this.unknownWrites.add({ upstream, provider, state: 'final' });
    return { kind: 'unknown', upstream, provider };
  }

  /**
   * Runs an effect, and makes the attempt's end wait for it. Code may outlive its attempt, as a timer's callback
   * does. Its effect then runs `plainly`, without the journal, but only once it is certain that no repeat will
   * follow.
   */
  runEffect<T>(journaled: () => Promise<T>, plainly: () => Promise<T>): Promise<T> {
    if (this.#ending === 'final')
      return this.#journal.released.then((release) => (release ? plainly() : Promise.reject(attemptEnded())));
    return trackPromise(this.#running, journaled());
  }

  /**
   * Calls `decide` when no effect is running, before another can begin. Code that nobody awaits may go straight from
   * one effect to the next, so this waits one more tick after each.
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

  /** The failover or restore in which the database may have forgotten an attempt of this run. */
  #lossOfProgress(): Loss | undefined {
    const { losses, time } = this.#engine;
    return lossOfProgress(exposureOf(losses, this.#journal.run), this.#journal, time.now());
  }

  /** Work that was due before a failover or a restore may have sent this write, and has no `confirm` to find out. */
  #refuseIfForgotten(effect: EffectName, write: PendingWrite, input: WriteInput): void {
    const [{ time }, loss] = [this.#engine, this.#lossOfProgress()];
    if (!loss || isSafeToSendAgain(write, loss, time.now())) return;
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
    const { time } = this.#engine;
    const journal = this.#journal;
    const name = entryNameOf(effect);
    const before = journal.entries.get(name) as EffectEntry | undefined;
    const refusals = before?.refusals ?? 0;
    let entry = earlier ? before : undefined;
    let wasLetThrough = false;
    const now = (): number => time.now();
    const store = (intent: Intent, sends: readonly Send[]): Promise<void> => {
      this.assertOpen();
      wasLetThrough = true;
      entry = earlier
        ? { ...before!, intent, sends }
        : { ...effectEntry(effect, 'started', now()), intent, sends, refusals, sentAt: now() };
      journal.put(entry);
      return journal.save();
    };
    const noteSends = (sends: readonly Send[]): void => {
      if (!wasLetThrough) return;
      entry = { ...entry!, sends };
      journal.put(entry);
    };
    // A repeat learns an idempotent write's outcome by sending it again. Only a plain write's outcome needs a commit.
    const saveEnding = async (): Promise<void> =>
      write.idempotent ? undefined : journal.save().catch(() => {});
    const key = (): string =>
      derivedId(JSON.stringify([this.#options.seed, name, input.content, refusals]), journal.run.id);

    let outcome: WriteOutcome;
    try {
      // Whatever the operation's own function does is part of this one write, and is not journaled separately.
      const options = { earlier, earlierSends: before?.sends, input, now, key, store, noteSends };
      outcome = await outsideJournal(() => sendWithIntent(write, options));
    } catch (error) {
      if (error instanceof AccountChanged) this.refuse(error.message);
      this.unclaim(effect);
      if (!entry) throw error;
      if (before) journal.put({ ...before, sends: entry.sends });
      else journal.remove(name);
      await saveEnding();
      throw error;
    }

    const { kind, upstream, provider } = outcome;
    if (kind === 'unknown') {
      const state = !write.idempotent ? 'final' : wasLetThrough ? 'open' : 'rejectedLocally';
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
