import { setImmediate as nextTurn } from 'node:timers/promises';
import { sharedRequester } from '../../../core/crowd.ts';
import type { Survey } from '../../catalog/survey.ts';
import { asBusy, isShared } from '../../connections/failures.ts';
import { Session } from '../../connections/session.ts';
import type { Resources } from '../../resources.ts';
import { ALONE, type Claimant, type Line, MAX_BATCH_SIZE, type Request } from '../claimant.ts';
import { type Ride, ridersPipeline } from '../rider.ts';
import type { Want } from '../want.ts';
import { planFetch } from './fetch-pipeline.ts';
import { HeldRows } from './held-rows.ts';
import { planWrites } from './write-pipeline.ts';
import type { Write } from './write.ts';

// Locked rows are skipped, but a unique index or a foreign key can still make a batch wait.
const LOCK_WAIT_MS = 100;
// Past this, those who have finished don't wait for those who keep reading.
const MOST_FETCHES = 6;
/** For the pool's turns. A batch that was made for a failure or a locked row is its first unit's own. */
const BATCHES = sharedRequester('write batches');

/** A unit whose function has ended. It hears nothing until the batch has, as its answer may rest on the others. */
interface Finished {
  readonly claimant: Claimant;
  readonly rides: readonly Ride[];
  /** False if the batch failed for a reason that may be another unit's. */
  readonly resolve: (committed: boolean) => void;
  readonly reject: (error: unknown) => void;
}

let cohorts = 0;

/**
 * One transaction that many units of work share. It locks the rows that they ask for, lets them run one after
 * another on each row, and then writes for all in one pipeline. It never waits for a unit once another has finished.
 */
export class Batch {
  readonly held = new HeldRows();
  readonly waitsFor: Line | undefined;
  readonly #resources: Resources;
  readonly #survey: Survey;
  readonly #sharingId: string;
  readonly #cohort: string;
  readonly #session: Session;
  readonly #lines: Line[] = [];
  readonly #admitted = new Set<Request>();
  readonly #running = new Set<Claimant>();
  readonly #finished: Finished[] = [];
  #asking: Request[] = [];
  #fetching: readonly Request[] | undefined;
  #fetches = 0;
  #open = true;
  #wake: (() => void) | undefined;

  constructor(
    resources: Resources,
    { survey, lens, cohort, requester }: Claimant,
    waitsFor: Line | undefined,
  ) {
    this.waitsFor = waitsFor;
    this.#resources = resources;
    this.#survey = survey!;
    this.#sharingId = lens.sharingId;
    this.#cohort = cohort;
    this.#session = new Session(resources, {
      opening: this.#survey.security.opening,
      requester: cohort || waitsFor ? requester : BATCHES,
    });
    this.#session.lockMs = Math.min(LOCK_WAIT_MS, resources.timeouts.lock);
    this.#session.onIdle = () => {
      for (const claimant of this.#running) resources.lines.release(claimant);
    };
  }

  /** A unit has needed a pipeline more after its lock, and so those behind it will too. */
  get isFetchingInTurns(): boolean {
    return this.#fetches > 1 && this.#finished.length > 0;
  }

  accepts(claimant: Claimant): boolean {
    if (!this.#open || claimant.batch === this) return this.#open;
    return (
      claimant.left !== this &&
      claimant.survey === this.#survey &&
      claimant.lens.sharingId === this.#sharingId &&
      claimant.cohort === this.#cohort &&
      this.#admitted.size + this.#running.size + this.#finished.length < MAX_BATCH_SIZE
    );
  }

  admit(request: Request): void {
    request.batch = this;
    request.asking = false;
    this.#admitted.add(request);
    for (const line of request.lines.keys()) {
      if (line.batch !== this) this.#lines.push(line);
      line.batch = this;
    }
  }

  /** Grants the request if its rows are here and it is next. */
  serve(request: Request): void {
    if (!this.#open || request.asking || !request.pending) return;
    const { claimant } = request;
    const readiness = this.held.readiness(request.needs);
    if (readiness === 'fetch') {
      request.asking = true;
      this.#asking.push(request);
      this.#wake?.();
    } else if (readiness === 'later') {
      if (claimant.batch === this) this.drop(claimant);
    } else if (request.isNext) {
      this.#admitted.delete(request);
      this.#running.add(claimant);
      claimant.batch = this;
      this.#resources.lines.answer(request, 'granted');
    }
  }

  /** The unit goes on without this batch. It keeps its rows in this process, and another batch locks them again. */
  drop(claimant: Claimant): void {
    const { lines, runtime } = this.#resources;
    this.#running.delete(claimant);
    claimant.batch = undefined;
    claimant.left = this;
    claimant.idleSince = runtime.clock.now();
    claimant.moves += claimant.holding.length > 0 ? 1 : 0;
    if (claimant.request) lines.answer(claimant.request, 'again');
    this.#wake?.();
  }

  /** For a unit whose rows are as it saw them. */
  finish(claimant: Claimant, writes: readonly Write[], rides: readonly Ride[]): Promise<boolean> {
    return new Promise((resolve, reject) => {
      for (const write of writes) this.held.apply(write);
      this.#finished.push({ claimant, rides, resolve, reject });
      this.#running.delete(claimant);
      claimant.batch = undefined;
      this.#resources.lines.release(claimant);
      this.#wake?.();
    });
  }

  /** Gives its transaction, locks and all, to a unit that needs one of its own, if nobody else depends on it. */
  handOver(claimant: Claimant): Session | undefined {
    if (this.#fetching || this.#finished.length > 0 || this.#running.size > 1) return undefined;
    this.#running.delete(claimant);
    claimant.batch = undefined;
    this.#close();
    this.#vacate();
    this.#wake?.();
    this.#session.lockMs = this.#resources.timeouts.lock;
    return this.#session;
  }

  /** Resolves once another batch should start: at its end, or when it only waits for a slow unit. */
  run(): Promise<void> {
    return new Promise((stepAside) => void this.#run(stepAside).finally(stepAside));
  }

  async #run(stepAside: () => void): Promise<void> {
    try {
      while (this.#open) {
        const isAwaited = this.#finished.length > 0;
        if (this.#asking.length > 0 && (!isAwaited || this.#fetches < MOST_FETCHES)) {
          this.#fetches += 1;
          await this.#fetch();
        } else if (isAwaited || !this.#hasActiveUnit()) {
          return await this.#commit();
        } else {
          stepAside();
          await new Promise<void>((resolve) => (this.#wake = resolve));
          this.#wake = undefined;
        }
        // Until every unit has finished, asked for more, or gone to wait for something else.
        await nextTurn();
      }
    } catch (error) {
      await this.#fail(error);
    }
  }

  /** One that stands in a row's line doesn't count: the row's holder may be waiting for this batch to end. */
  #hasActiveUnit(): boolean {
    for (const { request } of this.#running) if (!request) return true;
    return false;
  }

  async #fetch(): Promise<void> {
    const requests = (this.#fetching = this.#asking.filter((request) => request.pending));
    this.#asking = [];
    const waitsFor = this.#session.fresh ? this.waitsFor : undefined;
    const missed = new Set<Want>();
    const plan = planFetch(this.held, requests, waitsFor?.name, missed);
    if (plan.pipeline.length > 0) {
      const stuckSince = (): number => Math.min(...requests.map((request) => request.stuckSince));
      plan.deliver(
        await (waitsFor
          ? this.#session.sendPatiently(plan.pipeline, stuckSince())
          : this.#session.send(plan.pipeline)),
      );
    }
    this.#fetching = undefined;

    const now = this.#resources.runtime.clock.now();
    for (const request of requests) {
      request.asking = false;
      if (missed.size > 0 && request.pending) this.#turnAwayIfMissed(request, missed, waitsFor);
    }
    for (const request of requests) {
      if (!request.pending) continue;
      for (const line of request.lines.keys()) line.progressAt = now;
      this.serve(request);
    }
  }

  /** A row that is locked elsewhere gets a batch of its own, which may wait for it. */
  #turnAwayIfMissed(request: Request, missed: ReadonlySet<Want>, waitedFor: Line | undefined): void {
    const { lines } = this.#resources;
    const { claimant } = request;
    const own = request.needs.wants.filter((want) => missed.has(want));
    if (own.length === 0) return;
    const contended = [...request.lines.keys()].filter(({ name }) => own.some((want) => want.name === name));
    // A lock that wasn't given even after a wait is one that a policy forbids.
    if (waitedFor && contended.includes(waitedFor)) claimant.cohort = ALONE;
    for (const line of contended) line.contended = true;
    for (const want of own) {
      // One that is only to be read may be locked by another batch of ours, and then waits in the row's line.
      want.contended = want.lock === 'write';
      want.lock = 'write';
    }
    claimant.left = this;
    if (claimant.batch === this) this.drop(claimant);
    else lines.answer(request, 'again');
    lines.vacate(this, contended);
  }

  async #commit(): Promise<void> {
    this.#close();
    const [finished, session] = [this.#finished, this.#session];
    const { writes } = this.held;
    const rides = finished.flatMap((unit) => unit.rides);
    let ending: Promise<void> | undefined;
    if (writes.length + rides.length === 0) {
      ending = session.rollBack();
    } else {
      this.#resources.runtime.events.emit('database.batch', { kind: 'update', size: finished.length });
      const plan = planWrites(writes);
      if (plan.needsAnswers) plan.deliver(await session.send(plan.pipeline));
      const riders = rides.length > 0 ? await ridersPipeline(rides, this.#survey.security) : [];
      await session.commit(plan.needsAnswers ? riders : [...plan.pipeline, ...riders]);
    }
    for (const { resolve } of finished) resolve(true);
    await ending;
    this.#vacate();
  }

  /** Nothing was written, unless the error says that nobody knows. */
  async #fail(error: unknown): Promise<void> {
    const { lines, runtime, timeouts } = this.#resources;
    const asked = (this.#fetching ?? []).filter((request) => request.pending);
    const isLock = asBusy(error)?.reason === 'lock';
    if (isShared(error) && !isLock) {
      for (const request of asked) lines.refuse(request, error);
      for (const { reject } of this.#finished) reject(error);
    } else if (
      isLock &&
      this.waitsFor &&
      asked.length > 0 &&
      this.#finished.length + this.#running.size === 0
    ) {
      const longAgo = runtime.clock.now() - timeouts.lock + 1;
      for (const request of asked) if (request.stuckSince <= longAgo) lines.refuse(request, error);
    } else {
      split((asked.length > 0 ? asked : this.#finished).map(({ claimant }) => claimant));
    }
    this.#close();
    await this.#session.rollBack();
    for (const { resolve } of this.#finished) resolve(false);
    // So that they are back in their places before the next in line is called.
    await nextTurn();
    this.#vacate();
  }

  #close(): void {
    this.#open = false;
    for (const claimant of this.#running) this.drop(claimant);
  }

  #vacate(): void {
    const unserved = [...this.#admitted].filter((request) => request.pending);
    this.#resources.lines.vacate(this, this.#lines, unserved);
  }
}

/** Halves them until the one who caused a failure is alone, where it gets the database's own answer. */
function split(claimants: readonly Claimant[]): void {
  const middle = Math.ceil(claimants.length / 2);
  for (const half of [claimants.slice(0, middle), claimants.slice(middle)]) {
    const cohort = half.length === 1 ? ALONE : ` ${(cohorts += 1)}`;
    for (const claimant of half) claimant.cohort = cohort;
  }
}
