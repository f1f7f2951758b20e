import pLimit from 'p-limit';
import type { Db } from '../../database/db.ts';
import { nameOf, providersOf } from '../../upstream/upstream.ts';
import { describeFailure, isTransient } from '../failure.ts';
import type { EngineContext } from '../engine-context.ts';
import type { Intent } from '../runs/journal/entry.ts';
import { STATE_TOKEN } from '../runs/state-token.ts';
import type { RunStore } from '../runs/run-store.ts';
import { tenancyOf } from '../runs/tenancy.ts';
import { isPossibleId } from '../workflows/storage/run-id.ts';
import { audited } from '../operator/audited.ts';
import { unpark } from '../workflows/unpark.ts';
import { pinProvider } from './pin-provider.ts';
import { closeFindings, type Finding, recordFindings, type LedgerSource } from './findings.ts';
import type { LedgerOptions, Mismatch } from './reconciliation.ts';

const REPAIRS_AT_ONCE = 8;

interface UnsettledRun {
  readonly id: string;
  readonly reference: string;
  readonly tenant: string;
  readonly state: string;
  /** The intent of the write at which the workflow is parked, unless that write is an undo. */
  readonly intent: Intent | null;
}

/** Compares entries of one provider with our records, a batch of references at a time. */
export class Comparison<Entry> {
  /** Entries that the next run must see again. */
  readonly skipped: Entry[] = [];
  mismatches = 0;
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #ledger: LedgerOptions<Entry>;
  readonly #source: LedgerSource;
  readonly #db: Db;
  readonly #listedAt: Date;
  readonly #repairs = pLimit(REPAIRS_AT_ONCE);

  constructor(
    engine: EngineContext,
    runs: RunStore,
    ledger: LedgerOptions<Entry>,
    source: LedgerSource,
    db: Db,
    listedAt: Date,
  ) {
    this.#engine = engine;
    this.#runs = runs;
    this.#ledger = ledger;
    this.#source = source;
    this.#db = db;
    this.#listedAt = listedAt;
  }

  async compare(batch: readonly (readonly [string, Entry[]])[]): Promise<void> {
    const unsettled = await this.#findUnsettled(batch.map(([reference]) => reference));
    const agreed: string[] = [];
    const findings: Finding[] = [];
    await Promise.all(
      batch.map(async ([reference, entries]) => {
        if (unsettled.has(reference)) return this.#leaveToRun(entries, unsettled.get(reference)!);
        const finding = await this.#examine(reference, entries);
        if (finding) findings.push(finding);
        else agreed.push(reference);
      }),
    );
    this.mismatches += findings.length;
    await recordFindings(this.#engine, this.#source, findings);
    await closeFindings(this.#engine, this.#source, agreed);
  }

  /**
   * Finds the unfinished workflows with these references. One that ended after the listing began counts too, because
   * the provider's entries may have changed since they were listed. A tenant's ledger is never matched with another
   * tenant's run.
   */
  async #findUnsettled(references: string[]): Promise<Map<string, UnsettledRun>> {
    const runs = await this.#engine.background.query<UnsettledRun>(
      `select id, reference, tenant, ${STATE_TOKEN} as state,
         (select facts->'intent' from breakwater.entry
          where run.parked and entry.run = run.id and entry.name = run.step and starts_with(entry.name, 'run ')) as intent
       from breakwater.run where reference = any ($1::text[]) and (status = 'pending' or ended_at > $2)
         and ($3 = '' or tenant in ('', $3)) order by tenant`,
      [references.filter(isPossibleId), this.#listedAt, tenancyOf(this.#db).tenant],
    );
    return new Map(runs.map((run) => [run.reference, run]));
  }

  /**
   * Skips the entries of an unfinished workflow. If they confirm the write at which it is parked, the workflow
   * resumes.
   */
  async #leaveToRun(entries: Entry[], { id, tenant, state, intent }: UnsettledRun): Promise<void> {
    this.skipped.push(...entries);
    const sentHere =
      intent?.upstream === nameOf(this.#ledger.upstream) && intent.provider === this.#source.provider;
    // A run without a tenant may have written to any tenant's account, so one account's entries prove nothing.
    const isSameAccount = this.#source.tenant === undefined || tenant !== '';
    if (!sentHere || !isSameAccount || !this.#ledger.confirms?.(entries)) return;
    const details = { verdict: 'done', reconciliation: this.#source.reconciliation };
    await audited(this.#engine.background, { action: 'resolve', run: id, details }, (tx) =>
      unpark(this.#engine, this.#runs, tx, id, { verdict: 'done', state }),
    );
  }

  async #examine(reference: string, entries: Entry[]): Promise<Finding | undefined> {
    let mismatch: Mismatch | undefined;
    try {
      mismatch = await this.#ledger.compare(entries, {
        reference,
        provider: this.#source.provider,
        providers: providersOf(this.#ledger.upstream),
        db: this.#db,
        at: (provider, work) => pinProvider(nameOf(this.#ledger.upstream), provider, work),
      });
      if (!mismatch) return undefined;
      if (mismatch.repair) await this.#repairs(() => mismatch!.repair!());
      return { reference, problem: mismatch.problem, repaired: mismatch.repair !== undefined };
    } catch (error) {
      if (!mismatch && isTransient(error)) throw error;
      if (!mismatch || isTransient(error)) this.skipped.push(...entries);
      const failed = mismatch ? `${mismatch.problem} The repair failed:` : 'The comparison failed:';
      return { reference, problem: `${failed} ${describeFailure(error)}`, repaired: false };
    }
  }
}
