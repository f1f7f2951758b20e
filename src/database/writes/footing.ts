import type { EntityManager } from '@mikro-orm/postgresql';
import { type Isolation, Session } from '../connections/session.ts';
import type { Resources } from '../resources.ts';
import { OwnTransaction } from './alone/own-transaction.ts';
import { ALONE, type Claimant } from './claimant.ts';
import { endsAttempt } from './fate.ts';
import { RunAgain } from './retry-policy.ts';
import { HeldBack } from './shared/held-back.ts';
import type { HeldRows } from './shared/held-rows.ts';
import { isShareable, SharedWork } from './shared/shared-work.ts';
import { planWrites } from './shared/write-pipeline.ts';
import type { Want } from './want.ts';
import { isSameRow, type Workspace } from './workspace.ts';

/**
 * Which transaction an attempt is in. It starts in none: its reads are batched and its writes held back, to be
 * committed with those of others. The first thing that can't be done so moves it, for good, into one of its own.
 */
export class Footing {
  readonly shared: SharedWork;
  readonly heldBack: HeldBack;
  /** Set before the work begins, where its commit depends on whether it has written anything. */
  mustTellIfItWrote = false;
  readonly #resources: Resources;
  readonly #claimant: Claimant;
  readonly #isolation: Isolation;
  readonly #workspace: Workspace;
  #managers: EntityManager[] | undefined;
  #first: ReadonlyMap<string, Want> | undefined;
  #goingAlone: Promise<OwnTransaction> | undefined;
  #own: OwnTransaction | undefined;

  constructor(resources: Resources, claimant: Claimant, isolation: Isolation, workspace: Workspace) {
    this.shared = new SharedWork(resources, claimant, workspace);
    this.heldBack = new HeldBack(claimant.survey!, claimant.lens, workspace);
    this.#resources = resources;
    this.#claimant = claimant;
    this.#isolation = isolation;
    this.#workspace = workspace;
  }

  /** From the moment that it is on its way. */
  get isAlone(): boolean {
    return this.#goingAlone !== undefined;
  }

  get mayShare(): boolean {
    return (
      !this.#goingAlone &&
      this.#claimant.cohort !== ALONE &&
      this.#isolation === 'read committed' &&
      !this.#resources.listeners.onWrite
    );
  }

  get own(): OwnTransaction | undefined {
    return this.#own;
  }

  /** `wants` are the rows that it is about to lock. */
  alone(wants: readonly Want[] = []): Promise<OwnTransaction> {
    return (this.#goingAlone ??= this.shared.inTurn(() => this.#goAlone(wants)));
  }

  /** Once nothing is under way. */
  async settle(): Promise<void> {
    await this.shared.idle;
    await this.#goingAlone?.catch(() => {});
  }

  /** Takes the rows that earlier attempts wanted, so that this one can't lose them. */
  async lockFirst(wants: readonly Want[]): Promise<void> {
    const survey = this.#claimant.survey!;
    const shareable = this.mayShare && wants.every((want) => isShareable(survey, want));
    this.#first = new Map(
      wants.filter(({ selection }) => selection.survey === survey).map((want) => [want.name, want]),
    );
    if (!shareable || !(await this.shared.acquireFirst(wants))) await this.alone(wants);
  }

  hasLockedFirst({ name }: Want): boolean {
    return this.#first?.has(name) ?? false;
  }

  /** An own transaction must hear of all that each of the unit's entity managers loads and flushes. */
  watch(em: EntityManager): void {
    if (this.#own) this.#own.watch(em);
    else (this.#managers ??= []).push(em);
  }

  runAgainAlone(reason: string, cause?: unknown): never {
    this.#claimant.cohort = ALONE;
    throw new RunAgain(reason, { cause });
  }

  async #goAlone(wants: readonly Want[]): Promise<OwnTransaction> {
    const [resources, claimant, workspace] = [this.#resources, this.#claimant, this.#workspace];
    const { batch, lens, survey } = claimant;
    const opening = lens.apply ? [lens.apply] : [];
    const handed = batch?.handOver(claimant);
    if (!handed) {
      batch?.drop(claimant);
      // One that holds rows waits only for those, and leaves the rest to the database.
      const own = claimant.holding.length > 0 ? claimant.holding.map(({ heldAs }) => heldAs!) : wants;
      await resources.lines.request(claimant, { wants: own, group: undefined });
    }
    claimant.idleSince = Infinity;
    claimant.foreseen = undefined;
    const session =
      handed ??
      new Session(resources, {
        opening: [...survey!.security.opening, ...opening],
        isolation: this.#isolation,
        requester: claimant.requester,
        defersId: this.mustTellIfItWrote,
      });
    if (claimant.lockWait) {
      session.place = await claimant.lockWait.place();
      session.lockMs = Math.max(1, Math.min(session.lockMs, claimant.lockWait.remainingMs()));
    }
    session.onIdle = () => resources.lines.release(claimant);
    const own = (this.#own = new OwnTransaction({ resources, claimant, workspace, session }));
    for (const em of this.#managers ?? []) own.watch(em);
    if (handed && opening.length > 0) await session.send(opening);
    await this.#carryOver(own, handed && batch!.held);
    return own;
  }

  /** Gives the new transaction the locks and the writes that the unit believes it has. `kept` came with it. */
  async #carryOver(own: OwnTransaction, kept: HeldRows | undefined): Promise<void> {
    for (const seen of this.#workspace.all) {
      const { want, row, inserted } = seen;
      const isKept = want.lock === 'write' && kept?.lockOn(want) === 'write';
      if (inserted || (isKept && isSameRow(want.selection.table, row, kept.rowFor(want))))
        seen.held = 'write';
    }
    if (this.#first) await own.lockFirst([...this.#first.values()]);
    const { promised } = this.heldBack;
    if (promised.length === 0)
      return own.hold('write', [], ({ want, row }) => want.lock === 'write' && row !== null);
    await own.hold('write');
    await own.session.send(planWrites(promised, false).pipeline).catch((error: unknown) => {
      // The unit was told of these writes, so it must hear of their failure where it made them.
      if (!endsAttempt(error)) this.runAgainAlone('A write that was held back has failed.', error);
      throw error;
    });
  }
}
