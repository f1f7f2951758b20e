import pLimit from 'p-limit';
import { requireScope } from '../../core/scope.ts';
import type { Db } from '../../database/db.ts';
import { asTenant } from '../../upstream/tenants/call-tenant.ts';
import { nameOf, providersOf } from '../../upstream/upstream.ts';
import type { EngineContext } from '../engine-context.ts';
import { epochMs } from '../storage/sql.ts';
import type { RunStore } from '../runs/run-store.ts';
import { lensOf } from '../runs/tenancy.ts';
import { pinProvider } from './pin-provider.ts';
import { Comparison } from './comparison.ts';
import { ledgerName, type LedgerSource } from './findings.ts';
import type { Reconciler, Reconciliation } from './reconciliation.ts';

const TENANTS_AT_ONCE = 8;
const REFERENCES_PER_BATCH = 500;
/**
 * Entries are grouped by reference before they are compared, because one reference may span pages. Above this many
 * references, the ledger is listed a second time instead, to bound memory.
 */
const MAX_REFERENCES_GATHERED = 200_000;
/**
 * How many pages in a row may repeat earlier ones. A few are normal: an empty page may return the cursor that it was
 * given.
 */
const MAX_REPEATED_PAGES = 1_000;
const DAY_MS = 86_400_000;

interface Watermark {
  /** The time up to which the provider's entries have been compared. */
  readonly mark: number;
  /** When the last whole run began. */
  readonly lastRunAt: number;
}

/** Runs one reconciliation: it lists each provider's entries since its mark, compares them, and moves the mark. */
export class LedgerReconciler<Entry> implements Reconciler {
  readonly #engine: EngineContext;
  readonly #runs: RunStore;
  readonly #definition: Reconciliation<Entry>;

  constructor(engine: EngineContext, runs: RunStore, definition: Reconciliation<Entry>) {
    this.#engine = engine;
    this.#runs = runs;
    this.#definition = definition;
  }

  /** A provider or a tenant that fails keeps its mark, and holds up no other. */
  async run(): Promise<void> {
    const { ledger } = this.#definition;
    const { db } = this.#engine;
    if (!ledger.tenants) return this.#reconcileProviders(db, {});
    const limit = pLimit(TENANTS_AT_ONCE);
    const tenants = await this.#longestWaitingFirst(await ledger.tenants({ db }));
    await allEnded(
      tenants.map((own) =>
        limit(() => asTenant(own, () => this.#reconcileProviders(own, { tenant: lensOf(own).tenant }))),
      ),
    );
  }

  /** Orders the tenants by their last whole run, so that runs which time out don't always leave out the same ones. */
  async #longestWaitingFirst(tenants: readonly Db[]): Promise<Db[]> {
    const { name: reconciliation, ledger } = this.#definition;
    const marks = await this.#engine.background.query<{ name: string; at: number }>(
      `select provider as name, ${epochMs('updated_at')} as at from breakwater.reconciliation_mark where reconciliation = $1`,
      [reconciliation],
    );
    const lastRuns = new Map(marks.map(({ name, at }) => [name, at]));
    const provider = providersOf(ledger.upstream)[0]!;
    const lastRunOf = (db: Db): number =>
      lastRuns.get(ledgerName({ reconciliation, provider, tenant: lensOf(db)?.tenant })) ?? 0;
    return tenants.toSorted((a, b) => lastRunOf(a) - lastRunOf(b));
  }

  #reconcileProviders(db: Db, owner: Pick<LedgerSource, 'tenant'>): Promise<void> {
    const { name, ledger } = this.#definition;
    return allEnded(
      providersOf(ledger.upstream).map((provider) =>
        pinProvider(nameOf(ledger.upstream), provider, () =>
          this.#reconcile({ reconciliation: name, provider, ...owner }, db),
        ),
      ),
    );
  }

  async #reconcile(source: LedgerSource, db: Db): Promise<void> {
    throwIfCancelled();
    const { ledger, overlapMs, dailyOverlapMs } = this.#definition;
    const startedAt = (await this.#engine.time.read<{ now: number }>(this.#engine.background)).now;
    const { mark, lastRunAt } = await this.#readMark(source);
    const comparison = new Comparison(this.#engine, this.#runs, ledger, source, db, new Date(startedAt));
    // An entry without a readable time neither moves the mark nor lets it pass.
    const timeOf = (entry: Entry): number => new Date(ledger.identify(entry).createdAt).getTime() || mark;

    const isFirstToday = Math.floor(startedAt / DAY_MS) > Math.floor(lastRunAt / DAY_MS);
    const since = Math.max(mark - (isFirstToday ? dailyOverlapMs : overlapMs), 0);
    const counts = new Map<string, number>();
    const gathered = new Map<string, Entry[]>();
    let entries = 0;
    let newest = mark;
    try {
      for await (const page of this.#pagesSince(since)) {
        for (const entry of page) {
          const { reference } = ledger.identify(entry);
          counts.set(reference, (counts.get(reference) ?? 0) + 1);
          if (counts.size <= MAX_REFERENCES_GATHERED) gather(gathered, reference, entry);
          newest = Math.max(newest, timeOf(entry));
        }
        entries += page.length;
        if (counts.size > MAX_REFERENCES_GATHERED) gathered.clear();
      }
      if (counts.size > MAX_REFERENCES_GATHERED) await this.#compareAsListed(comparison, since, counts);
    } finally {
      // What was listed before a page failed is still worth repairing.
      await compareAll(comparison, gathered);
    }

    // The mark follows the entries' own times, so the provider's clock may lag ours. It never passes our start time,
    // in case an entry's time is wrong, nor a skipped entry, which the next run must see again.
    const { skipped, mismatches } = comparison;
    const next = skipped.reduce((time, entry) => Math.min(time, timeOf(entry)), Math.min(newest, startedAt));
    await this.#writeMark(source, next, startedAt);
    this.#engine.runtime.events.emit('reconciliation.finished', {
      ...source,
      entries,
      skipped: skipped.length,
      mismatches,
    });
  }

  /** Lists again, and holds a reference's entries only until as many have come as the first listing counted. */
  async #compareAsListed(
    comparison: Comparison<Entry>,
    since: number,
    counts: Map<string, number>,
  ): Promise<void> {
    const partial = new Map<string, Entry[]>();
    const whole = new Map<string, Entry[]>();
    for await (const page of this.#pagesSince(since)) {
      for (const entry of page) {
        const { reference } = this.#definition.ledger.identify(entry);
        const group = gather(partial, reference, entry);
        if (group.length !== counts.get(reference)) continue;
        whole.set(reference, group);
        partial.delete(reference);
        counts.delete(reference);
      }
      if (whole.size >= REFERENCES_PER_BATCH) await compareAll(comparison, whole);
    }
    await compareAll(comparison, whole);
    await compareAll(comparison, partial);
  }

  async *#pagesSince(time: number): AsyncGenerator<readonly Entry[]> {
    const since = new Date(time).toISOString();
    const { ledger } = this.#definition;
    const seen = new Set<string>();
    let repeats = 0;
    let cursor: string | undefined;
    do {
      throwIfCancelled();
      const { items, nextCursor } = await ledger.list({ since, cursor });
      yield items;
      cursor = nextCursor || undefined;
      const page = JSON.stringify([cursor, items[0] && ledger.identify(items[0]).reference]);
      repeats = seen.has(page) ? repeats + 1 : 0;
      if (repeats > MAX_REPEATED_PAGES)
        throw new Error('The listing keeps repeating itself, and would never end.');
      seen.add(page);
    } while (cursor);
  }

  async #readMark(source: LedgerSource): Promise<Watermark> {
    const [row] = await this.#engine.background.query<Watermark>(
      `select ${epochMs('mark')} as mark, ${epochMs('updated_at')} as "lastRunAt" from breakwater.reconciliation_mark
       where reconciliation = $1 and provider = $2`,
      [source.reconciliation, ledgerName(source)],
    );
    return row ?? { mark: 0, lastRunAt: 0 };
  }

  async #writeMark(source: LedgerSource, time: number, startedAt: number): Promise<void> {
    await this.#engine.background.query(
      `insert into breakwater.reconciliation_mark (reconciliation, provider, mark, updated_at) values ($1, $2, $3, $4)
       on conflict (reconciliation, provider) do update set mark = excluded.mark, updated_at = excluded.updated_at`,
      [source.reconciliation, ledgerName(source), new Date(time), new Date(startedAt)],
    );
  }
}

/** Waits for all the work to end, and only then throws the first failure. */
async function allEnded(work: readonly Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

function gather<Entry>(groups: Map<string, Entry[]>, reference: string, entry: Entry): Entry[] {
  const group = groups.get(reference) ?? [];
  group.push(entry);
  groups.set(reference, group);
  return group;
}

/** Compares the gathered entries in batches, and empties `gathered`. */
async function compareAll<Entry>(
  comparison: Comparison<Entry>,
  gathered: Map<string, Entry[]>,
): Promise<void> {
  const groups = [...gathered];
  gathered.clear();
  for (let start = 0; start < groups.length; start += REFERENCES_PER_BATCH) {
    throwIfCancelled();
    await comparison.compare(groups.slice(start, start + REFERENCES_PER_BATCH));
  }
}

function throwIfCancelled(): void {
  const { reason } = requireScope('Reconciling').cancellation;
  if (reason) throw reason;
}
