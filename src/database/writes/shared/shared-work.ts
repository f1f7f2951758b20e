import type { Selection } from '../../catalog/selection.ts';
import type { Survey } from '../../catalog/survey.ts';
import type { StoredRow } from '../../connections/result.ts';
import { isPlainKey } from '../../mapping/row-key.ts';
import type { Resources } from '../../resources.ts';
import { ALONE, type Claimant, type Needs } from '../claimant.ts';
import { RunAgain } from '../retry-policy.ts';
import type { Ride } from '../rider.ts';
import { Want } from '../want.ts';
import { isSameRow, type Seen, staleness, type Workspace } from '../workspace.ts';
import type { Batch } from './batch.ts';
import { type Probe, takeAnswer } from './probe.ts';
import type { Write } from './write.ts';

// Each move locks all of a unit's rows again, so one that keeps moving is better off alone.
const MOST_MOVES = 2;

/** Undefined where it takes a transaction of the unit's own. */
type Found = StoredRow | null | undefined;

interface Ask {
  readonly want: Want;
  readonly resolve: (found: Found) => void;
  readonly reject: (error: unknown) => void;
}

/** The side of a unit of work that needs no connection of its own: it reads and commits together with others. */
export class SharedWork {
  readonly #resources: Resources;
  readonly #claimant: Claimant;
  readonly #workspace: Workspace;
  #asks: Ask[] | undefined;
  #probedAhead: Probe | undefined;
  #last: Promise<unknown> | undefined;
  #pending = 0;

  constructor(resources: Resources, claimant: Claimant, workspace: Workspace) {
    this.#resources = resources;
    this.#claimant = claimant;
    this.#workspace = workspace;
  }

  /** Undefined when nothing is under way. */
  get idle(): Promise<unknown> | undefined {
    return this.#pending > 0 ? this.#last : undefined;
  }

  /** Whether what the unit has seen may include other units' changes that are not committed yet. */
  get isInBatch(): boolean {
    return this.#claimant.batch !== undefined || this.#claimant.holding.length > 0;
  }

  /** Rows that are asked for together are fetched together. */
  fetch(want: Want): Promise<Found> {
    return new Promise((resolve, reject) => {
      if (this.#asks) return void this.#asks.push({ want, resolve, reject });
      const asks = (this.#asks = [{ want, resolve, reject }]);
      void this.inTurn(() => this.#answer(asks));
    });
  }

  /** One thing at a time, so that a unit never waits for a connection while its batch holds another. */
  inTurn<T>(step: () => Promise<T>): Promise<T> {
    const done = (this.idle ?? Promise.resolve()).then(step);
    const count = (): void => void (this.#pending -= 1);
    this.#pending += 1;
    this.#last = done.then(count, count);
    return done;
  }

  /** For an attempt's start. What an earlier one has foreseen comes in the same pipeline. */
  acquireFirst(wants: readonly Want[]): Promise<Batch | undefined> {
    const { foreseen } = this.#claimant;
    this.#claimant.foreseen = undefined;
    const more =
      foreseen?.wants.map(
        ({ selection, key, lock }) => new Want(selection, key, lock === 'write' ? lock : 'share'),
      ) ?? [];
    this.#probedAhead = foreseen?.probe;
    return this.acquire([...wants, ...more], wants[0]?.selection, foreseen?.probe);
  }

  /** The batch in which the unit now has these rows. */
  async acquire(
    wants: readonly Want[],
    like: Selection | undefined,
    probe?: Probe,
  ): Promise<Batch | undefined> {
    const { lines } = this.#resources;
    const claimant = this.#claimant;
    const needs: Needs = { wants, probe, group: like?.sharingId ?? claimant.lens.sharingId };
    if (probe && this.#probedAhead && takeAnswer(probe, this.#probedAhead)) this.#probedAhead = undefined;
    for (;;) {
      const ready = this.#readyBatch(needs);
      if (ready) return ready;
      if (this.#holdsUpCrowd(needs)) this.#stepBack(needs);
      if (claimant.moves >= MOST_MOVES || claimant.cohort === ALONE) return undefined;
      const isCarried = !claimant.batch && claimant.holding.length > 0;
      const all = isCarried
        ? { ...needs, wants: [...claimant.holding.map(({ heldAs }) => heldAs!), ...wants] }
        : needs;
      const answer = await lines.request(claimant, all);
      if (answer === 'alone') return undefined;
      if (answer !== 'yield') continue;
      claimant.moves += 1;
      lines.release(claimant);
      throw new RunAgain('Another unit of work has a row that this one needs.');
    }
  }

  /** Compares all that the unit has seen with the locked rows, and commits. False if it must go alone for that. */
  async commit(survey: Survey, writes: readonly Write[], rides: readonly Ride[]): Promise<boolean> {
    const seen = this.#workspace.all.filter(({ inserted }) => !inserted);
    const written = new Set(writes.map(({ name }) => name));
    const wants = seen.map((each) => checkOf(each, written));
    if (!wants.every((want) => isShareable(survey, want))) return false;
    // No lock can keep a row missing, unless the unit takes its key itself.
    const writesAnything = writes.length + rides.length > 0;
    if (writesAnything && seen.some(({ row, want }) => row === null && !written.has(want.name))) return false;

    const needs = { wants, group: undefined };
    for (;;) {
      let batch = this.#readyBatch(needs);
      if (!batch && !(await this.acquire(wants, wants[0]?.selection ?? writes[0]?.selection))) return false;
      if (!(batch ??= this.#readyBatch(needs))) continue;
      const { held } = batch;
      const stale = seen.filter(
        ({ want, row }, i) => !isSameRow(want.selection.table, row, held.rowFor(wants[i]!)),
      );
      if (stale.length > 0) throw staleness(stale.find(({ want }) => want.lock !== 'write') ?? stale[0]!);
      if (await batch.finish(this.#claimant, writes, rides)) return true;
    }
  }

  #holdsUpCrowd(needs: Needs): boolean {
    const { batch, moves, holding } = this.#claimant;
    return (
      moves === 0 &&
      batch?.isFetchingInTurns === true &&
      holding.some((line) => line.isCrowded) &&
      batch.held.readiness(needs) === 'fetch'
    );
  }

  /** Each in the line would wait a round trip for the one ahead. So each runs this far, and one pipeline serves all. */
  #stepBack(needs: Needs): never {
    const claimant = this.#claimant;
    claimant.foreseen = needs;
    claimant.goToTheBack();
    this.#resources.lines.release(claimant);
    throw new RunAgain('Others are waiting for a row that this unit of work holds.');
  }

  #readyBatch(needs: Needs): Batch | undefined {
    const claimant = this.#claimant;
    const { batch } = claimant;
    const ready =
      batch?.held.readiness(needs) === 'ready' && this.#resources.lines.holds(claimant, needs.wants);
    return ready ? batch : undefined;
  }

  #answer(asks: readonly Ask[]): Promise<unknown> {
    this.#asks = undefined;
    if (!this.isInBatch && asks.every(isPlainRead)) {
      const { reader } = this.#resources;
      const reads = asks.map(({ want, resolve, reject }) =>
        reader.byKey(want.selection, want.key).then(resolve, reject),
      );
      return reads.length === 1 ? reads[0]! : Promise.all(reads);
    }
    const wants = asks.map(({ want }) => want);
    const { selection } = wants[0]!;
    const shareable = wants.every((want) => isShareable(selection.survey, want));
    return (shareable ? this.acquire(wants, selection) : Promise.resolve(undefined)).then(
      (batch) => asks.forEach(({ want, resolve }) => resolve(batch?.held.rowFor(want))),
      (error: unknown) => asks.forEach(({ reject }) => reject(error)),
    );
  }
}

function isPlainRead({ want }: Ask): boolean {
  return want.lock === 'none';
}

export function isShareable(survey: Survey, { selection, key }: Want): boolean {
  return selection.survey === survey && isPlainKey(selection.table, key);
}

/** How a row that the unit has seen must be held for its commit. */
function checkOf({ want, row }: Seen, written: ReadonlySet<string | undefined>): Want {
  if (want.lock === 'write' || row === null) return want;
  return want.unfiltered(written.has(want.name) ? 'write' : 'share');
}
