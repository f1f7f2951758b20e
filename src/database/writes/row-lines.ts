import type { CancelTimer, Clock } from '../../core/clock.ts';
import { Batcher } from '../batcher.ts';
import { DatabaseBusy } from '../connections/failures.ts';
import type { Timeouts } from '../timeouts.ts';
import { ALONE, type Answer, type Claimant, Line, MAX_BATCH_SIZE, type Needs, Request } from './claimant.ts';
import type { RowCrowds } from './row-crowds.ts';
import type { Batch } from './shared/batch.ts';
import type { Want } from './want.ts';

const SWEEP_MS = 250;

/** `waitsFor` is a row that is locked elsewhere. Only a batch that is made for it waits for it. */
type MakeBatch = (first: Claimant, waitsFor: Line | undefined) => Batch;

/**
 * Decides who has each row within this process, and in which transaction. Those who want one row queue here, so a
 * popular row takes one connection. A unit that holds a row never waits for another unit, so nothing deadlocks.
 */
export class RowLines {
  readonly #clock: Clock;
  readonly #timeouts: Timeouts;
  readonly #crowds: RowCrowds;
  readonly #makeBatch: MakeBatch;
  readonly #lines = new Map<string, Line>();
  readonly #batcher: Batcher<string | Line, Request>;
  #stopSweeping: CancelTimer | undefined;

  constructor(clock: Clock, timeouts: Timeouts, crowds: RowCrowds, makeBatch: MakeBatch) {
    this.#clock = clock;
    this.#timeouts = timeouts;
    this.#crowds = crowds;
    this.#makeBatch = makeBatch;
    this.#batcher = new Batcher({
      clock,
      maxSize: MAX_BATCH_SIZE,
      run: (requests, group) => this.#start(requests, group instanceof Line ? group : undefined),
    });
  }

  request(claimant: Claimant, needs: Needs): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const isRunning = claimant.holding.length > 0;
      if (isRunning && needs.wants.some((want) => this.#isAnothers(claimant, want))) return resolve('yield');
      const now = this.#clock.now();
      const crowd = this.#crowds.enter(claimant, needs, this.#lines, now);
      const request = (claimant.request = new Request(claimant, needs, now, crowd, resolve, reject));
      claimant.idleSince = Infinity;
      for (const want of needs.wants) {
        if (want.lock !== 'write') continue;
        const line = this.#lineOf(want.name);
        line.contended ||= want.contended;
        if (request.lines.has(line)) continue;
        request.lines.set(line, want);
        if (isRunning) hold(claimant, line, want);
        else request.places.push(line.join(request));
      }
      this.#advance(request);
      if (!request.pending || request.offered) return;
      if (!request.batch) claimant.batch?.drop(claimant);
      this.#stopSweeping ??= this.#clock.after(SWEEP_MS, () => this.#sweep());
    });
  }

  holds(claimant: Claimant, wants: readonly Want[]): boolean {
    return wants.every(({ lock, name }) => lock !== 'write' || this.#lines.get(name)?.holder === claimant);
  }

  answer(request: Request, answer: Answer): void {
    if (answer === 'granted' || answer === 'alone') {
      request.claimant.stuckSince = request.stuckSince;
      for (const [line, want] of request.lines) hold(request.claimant, line, want);
      for (const { line } of request.places) line.countTurn(this.#clock);
    }
    this.#withdraw(request);
    request.resolve(answer);
  }

  refuse(request: Request, error: unknown): void {
    this.#withdraw(request);
    request.reject(error);
  }

  /** Once the unit has finished, or has given up. */
  release(claimant: Claimant): void {
    claimant.batch?.drop(claimant);
    const { holding } = claimant;
    claimant.holding = [];
    for (const line of holding) line.holder = line.heldAs = undefined;
    for (const line of holding) this.#callNext(line);
  }

  /** Once a batch has ended, or can't have these rows. `unserved` go back to waiting. */
  vacate(batch: Batch, lines: readonly Line[], unserved: readonly Request[] = []): void {
    for (const line of lines) if (line.batch === batch) line.batch = undefined;
    for (const request of unserved) request.batch = undefined;
    for (const line of lines) this.#callNext(line);
    for (const request of unserved) this.#advance(request);
  }

  #isAnothers(claimant: Claimant, { lock, name }: Want): boolean {
    return lock === 'write' && (this.#lines.get(name)?.holder ?? claimant) !== claimant;
  }

  #lineOf(name: string): Line {
    let line = this.#lines.get(name);
    if (!line) this.#lines.set(name, (line = new Line(name)));
    return line;
  }

  #withdraw(request: Request): void {
    request.claimant.request = undefined;
    request.crowd.leave(request.claimant.requester);
    for (const place of request.places) place.line.remove(place);
    for (const { line, behind } of request.places) {
      if (line.holder !== request.claimant) this.#callNext(line);
      if (behind) this.#advance(behind.request);
    }
  }

  #callNext(line: Line): void {
    const next = line.holder ? line.holder.request : line.first?.request;
    if (next?.batch) next.batch.serve(next);
    else if (next) this.#advance(next);
    else if (!line.holder && !line.batch && this.#lines.get(line.name) === line) this.#forget(line);
  }

  #forget({ name }: Line): void {
    this.#lines.delete(name);
    if (this.#lines.size > 0) return;
    this.#stopSweeping?.();
    this.#stopSweeping = undefined;
  }

  /** Into the batch that has its rows, or else to the next one, or else it goes on waiting. */
  #advance(request: Request): void {
    if (!request.pending || request.batch || request.offered) return;
    const { claimant, needs } = request;
    let batch = claimant.batch;
    let contended: Line | undefined;
    let alone = needs.group === undefined || claimant.cohort === ALONE;
    for (const line of request.lines.keys()) {
      batch ??= line.batch;
      // Only a transaction of its own can wait for two rows, as it locks them in order.
      alone ||= line.contended && contended !== undefined;
      if (line.contended) contended = line;
    }
    if (batch && !alone) this.#admit(request, batch);
    if (batch || !request.isNext) return;
    if (alone) return this.answer(request, 'alone');
    request.offered = true;
    this.#batcher.add(contended ?? needs.group + claimant.cohort, request, claimant);
  }

  /** Those behind it follow, so that one pipeline fetches the rows of all. */
  #admit(first: Request, batch: Batch): boolean {
    const admitted: Request[] = [];
    for (const candidates = [first]; candidates.length > 0;) {
      const request = candidates.pop()!;
      if (request.batch || request.offered || !mayJoin(request, batch)) continue;
      batch.admit(request);
      admitted.push(request);
      for (const { behind } of request.places) if (behind) candidates.push(behind.request);
    }
    for (const request of admitted) batch.serve(request);
    return admitted.length > 0;
  }

  async #start(requests: readonly Request[], waitsFor: Line | undefined): Promise<void> {
    const now = this.#clock.now();
    let batch: Batch | undefined;
    for (const request of requests) {
      request.offered = false;
      if (!request.pending) continue;
      if (now > this.#giveUpAt(request)) this.refuse(request, new DatabaseBusy('pool'));
      else if (!this.#admit(request, (batch ??= this.#makeBatch(request.claimant, waitsFor))))
        this.#advance(request);
    }
    await batch?.run();
  }

  #giveUpAt({ claimant, since }: Request): number {
    return Math.max(claimant.deadline, since + this.#timeouts.lock);
  }

  /** Ends the waits that are too long, and takes rows from units that seem stuck. Those are compared at their end. */
  #sweep(): void {
    const now = this.#clock.now();
    this.#stopSweeping = this.#lines.size > 0 ? this.#clock.after(SWEEP_MS, () => this.#sweep()) : undefined;
    for (const { holder, first } of this.#lines.values()) {
      const waiting = holder?.request ? [holder.request] : [];
      for (let place = first; place; place = place.behind) waiting.push(place.request);
      for (const request of waiting)
        if (request.pending && now > this.#giveUpAt(request)) this.refuse(request, new DatabaseBusy('lock'));
      if (holder && first && now > holder.idleSince + this.#timeouts.idleInTransaction) this.release(holder);
    }
  }
}

function hold(claimant: Claimant, line: Line, want: Want): void {
  if (line.holder === claimant) return;
  line.holder = claimant;
  line.heldAs = want;
  claimant.holding.push(line);
}

function mayJoin({ claimant, needs, lines, places }: Request, batch: Batch): boolean {
  if (needs.group === undefined || !batch.accepts(claimant)) return false;
  for (const line of lines.keys()) {
    const { batch: owner, holder } = line;
    if (owner ? owner !== batch : line.contended && line !== batch.waitsFor) return false;
    if (holder && holder !== claimant && holder.batch !== batch) return false;
  }
  return places.every(({ ahead }) => !ahead || ahead.request.batch === batch);
}
