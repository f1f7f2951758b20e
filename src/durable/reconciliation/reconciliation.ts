import { type Duration, milliseconds } from '../../core/values/duration.ts';
import { requireScope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
import type { Db } from '../../database/db.ts';
import { definitionOf, type Upstream } from '../../upstream/upstream.ts';
import { Schedule, type When } from '../schedules/schedule.ts';

export interface Mismatch {
  /** For an operator. */
  readonly problem: string;
  /** May make idempotent writes, which go to the entries' provider. Without it the problem is only recorded. */
  repair?(): Promise<unknown>;
}

export interface CompareContext {
  readonly reference: string;
  /** The one that listed the entries, and all that the upstream has now. */
  readonly provider: string;
  readonly providers: readonly string[];
  /** Reads that wait together share a query, so `db.get` for each reference is cheap. */
  readonly db: Db;
  /** Sends the reads in `work` to another provider than the entries'. */
  readonly at: <T>(provider: string, work: () => Promise<T>) => Promise<T>;
}

export interface LedgerOptions<Entry> {
  /** Each of its providers is reconciled by itself, with a mark of its own. */
  readonly upstream: Upstream;
  /**
   * Required for a `perTenant` upstream. It gives a named `db` for each tenant that has an account, and each of those
   * is reconciled by itself.
   */
  tenants?(context: { readonly db: Db }): Promise<readonly Db[]> | readonly Db[];
  /** One page of the entries made since an ISO time, in any order. */
  list(page: {
    readonly since: string;
    readonly cursor: string | undefined;
  }): Promise<{ readonly items: readonly Entry[]; readonly nextCursor?: string | null }>;
  /** A reference that is the id of an unfinished saga is left alone. */
  identify(entry: Entry): { readonly reference: string; readonly createdAt: string | Date };
  /** Gets the listed entries of one reference, and returns nothing where they agree with our records. */
  compare(
    entries: readonly Entry[],
    context: CompareContext,
  ): Promise<Mismatch | undefined> | Mismatch | undefined;
  /** Whether these entries prove that the write of a saga, parked for want of an answer, has worked. */
  confirms?(entries: readonly Entry[]): boolean;
  /** How far before the mark each run starts, for entries that appear later than their time. Default one hour. */
  readonly overlap?: Duration;
  /** The overlap of each day's first run, for entries that appear later still. Default 14 days. */
  readonly dailyOverlap?: Duration;
}

export type ReconciliationOptions<Entry> = When & LedgerOptions<Entry>;

export interface Reconciler {
  run(): Promise<void>;
}

export class Reconciliation<Entry = unknown> extends Schedule {
  readonly ledger: LedgerOptions<Entry>;
  readonly overlapMs: number;
  readonly dailyOverlapMs: number;

  constructor(name: string, options: ReconciliationOptions<Entry>) {
    const run = (): Promise<void> => {
      const { services } = requireScope('Reconciling').runtime;
      return services.resolve<Reconciler>(this, `The reconciliation '${name}'`).run();
    };
    super(name, { ...options, run, idempotent: true });
    if (definitionOf(options.upstream).options.perTenant && !options.tenants) {
      throw new UsageError(
        `The reconciliation '${name}' has a perTenant upstream, so it needs tenants: ({ db }) => [db.with({ tenant }), …].`,
      );
    }
    this.ledger = options;
    this.overlapMs = milliseconds(options.overlap ?? '1h', `The overlap of '${name}'`);
    const daily = milliseconds(options.dailyOverlap ?? '14d', `The dailyOverlap of '${name}'`);
    this.dailyOverlapMs = Math.max(daily, this.overlapMs);
  }
}

/** A schedule that compares an upstream's records with ours, repairs what it is told to, and records the rest. */
export function reconciliation<Entry>(
  name: string,
  options: ReconciliationOptions<Entry>,
): Reconciliation<Entry> {
  return new Reconciliation(name, options);
}
