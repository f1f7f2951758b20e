import { Chain, type Link } from '../../core/chain.ts';
import type { Clock } from '../../core/clock.ts';
import type { Requester, Crowd } from '../../core/crowd.ts';
import type { Scope } from '../../core/scope.ts';
import type { Survey } from '../catalog/survey.ts';
import type { KnownLens } from '../catalog/lens.ts';
import type { LockWait } from '../connections/lock-waits.ts';
import type { Batch } from './shared/batch.ts';
import type { Probe } from './shared/probe.ts';
import type { Want } from './want.ts';

export const MAX_BATCH_SIZE = 500;

/** The cohort of a unit that no batch is to take. */
export const ALONE = 'alone';

const CROWD = 4;
const LAP_TURNS = 16;

let tickets = 0;

/** A unit of work as the row lines know it. It lasts through all its attempts, and so keeps its place. */
export class Claimant {
  /** Lower ones go first. */
  ticket = (tickets += 1);
  readonly lens: KnownLens;
  readonly requester: Requester;
  readonly deadline: number;
  survey: Survey | undefined;
  /** The rows that no other unit of this process may have now. */
  holding: Line[] = [];
  request: Request | undefined;
  /** The batch in which it is running. */
  batch: Batch | undefined;
  /** One that could not serve it, and that it doesn't join again. */
  left: Batch | undefined;
  /** How often it had to leave a batch, or give way to another unit. */
  moves = 0;
  /** After a batch has failed, its halves are tried apart. */
  cohort = '';
  /** Since when it has held rows and asked for nothing, after its batch went on without it. */
  idleSince = Infinity;
  /** When it began to wait or, if later, when one ahead of it last got the row. */
  stuckSince = 0;
  /** What it went on to need after its lock. Its next attempt asks for that together with the lock. */
  foreseen: Needs | undefined;
  /** It has had a place in a line, and is not turned away from another. */
  hasWaited = false;
  /** Set once it has met a lock for which it had no place to wait. */
  lockWait: LockWait | undefined;

  constructor(lens: KnownLens, scope: Scope) {
    this.lens = lens;
    this.requester = scope;
    this.deadline = scope.deadline;
  }

  goToTheBack(): void {
    this.ticket = tickets += 1;
  }
}

/** Those who want to change one row, in the order of their tickets. */
export class Line extends Chain<Place> {
  readonly name: string;
  holder: Claimant | undefined;
  heldAs: Want | undefined;
  /** The one that has the row's lock in the database, or is about to take it. */
  batch: Batch | undefined;
  /** It was found locked by another process. */
  contended = false;
  progressAt = 0;
  /** Made once somebody has to wait. */
  crowd: Crowd | undefined;
  /** It has turned somebody away since it was last empty. */
  overflowed = false;
  #turns = 0;
  #lapAt: number | undefined;
  #laps: readonly [number, number] = [0, 0];

  constructor(name: string) {
    super();
    this.name = name;
  }

  get isCrowded(): boolean {
    let count = 0;
    for (let place = this.first; place && count < CROWD; place = place.behind) count += 1;
    return count === CROWD;
  }

  /** The time for each unit in the quicker of the last two laps, so that one hold-up doesn't count. At first 0. */
  get paceMs(): number {
    return Math.min(...this.#laps) / LAP_TURNS;
  }

  countTurn(clock: Clock): void {
    if (++this.#turns % LAP_TURNS > 0) return;
    const now = clock.now();
    this.#laps = [this.#laps[1], now - (this.#lapAt ?? now)];
    this.#lapAt = now;
  }

  join(request: Request): Place {
    let ahead = this.last;
    while (ahead && ahead.request.claimant.ticket > request.claimant.ticket) ahead = ahead.ahead;
    const place: Place = { line: this, request, ahead: undefined, behind: undefined };
    this.insert(place, ahead);
    return place;
  }
}

export interface Place extends Link<Place> {
  readonly line: Line;
  readonly request: Request;
}

export interface Needs {
  readonly wants: readonly Want[];
  readonly probe?: Probe | undefined;
  /** Requests with equal groups start a batch together. Without one, it is for a transaction of its own. */
  readonly group: string | undefined;
}

/**
 * `granted`: the rows are the unit's, in its batch. `alone`: they are its own, but it must lock them in a transaction
 * of its own. `again`: things have changed, so ask anew. `yield`: another running unit has one of them.
 */
export type Answer = 'granted' | 'alone' | 'again' | 'yield';

export class Request {
  readonly claimant: Claimant;
  readonly needs: Needs;
  readonly since: number;
  readonly crowd: Crowd;
  readonly lines = new Map<Line, Want>();
  /** None for a unit that holds rows already, as it never waits for another unit. */
  readonly places: Place[] = [];
  readonly resolve: (answer: Answer) => void;
  readonly reject: (error: unknown) => void;
  /** It will be in the next batch of its group. */
  offered = false;
  batch: Batch | undefined;
  /** Its batch is fetching rows for it. */
  asking = false;

  constructor(
    claimant: Claimant,
    needs: Needs,
    since: number,
    crowd: Crowd,
    resolve: Request['resolve'],
    reject: Request['reject'],
  ) {
    this.claimant = claimant;
    this.needs = needs;
    this.since = since;
    this.crowd = crowd;
    this.resolve = resolve;
    this.reject = reject;
  }

  get pending(): boolean {
    return this.claimant.request === this;
  }

  /** Whether nobody is ahead of it, and nobody else has one of its rows. */
  get isNext(): boolean {
    for (const { holder } of this.lines.keys()) if (holder && holder !== this.claimant) return false;
    return this.places.every(({ ahead }) => !ahead);
  }

  get stuckSince(): number {
    let since = this.since;
    for (const { progressAt } of this.lines.keys()) since = Math.max(since, progressAt);
    return since;
  }
}
