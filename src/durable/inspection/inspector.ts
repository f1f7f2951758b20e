import pLimit from 'p-limit';
import { validate as isUuid } from 'uuid';
import { type AuditFilter, type AuditPage, readAudit } from '../operator/read-audit.ts';
import type { Queryable } from '../storage/sql.ts';
import { isPossibleId } from '../workflows/storage/run-id.ts';
import { findFindings } from './find-findings.ts';
import { countHidden, findRuns, matchingRuns } from './find-runs.ts';
import type { FindingFilter, FindingPage } from './finding-reports.ts';
import type { Paging } from './paging.ts';
import { readRun, readSignals, readOverview } from './read-run.ts';
import { readSummaries } from './read-summaries.ts';
import type {
  DeadLetterCount,
  RunDetail,
  RunFilter,
  RunPage,
  RunOverview,
  RunSummary,
  SignalReport,
} from './run-reports.ts';
import { HAS_DOUBT, IS_DEAD, isoOf, SqlParameters } from './sql.ts';

const MAX_RUNS_PER_REFERENCE = 20;

/** Finds and reads runs for operators. All its queries together use at most two of the workers' connections. */
export class Inspector {
  readonly #db: Queryable;

  constructor(db: Queryable) {
    const limit = pLimit(2);
    this.#db = { query: (sql, parameters) => limit(() => db.query(sql, parameters)) } as Queryable;
  }

  find(filter: RunFilter, paging: Paging, asOf?: string): Promise<RunPage> {
    return findRuns(this.#db, filter, paging, asOf);
  }

  countHidden(filter: RunFilter): Promise<number> {
    return countHidden(this.#db, filter);
  }

  findings(filter: FindingFilter, paging: Paging): Promise<FindingPage> {
    return findFindings(this.#db, filter, paging);
  }

  /**
   * Finds the run with this UUID, or else the runs that were started with this id. Each workflow and tenant may have
   * one.
   */
  async named(id: string): Promise<RunSummary[]> {
    const uuid = id.trim().toLowerCase();
    const own = isUuid(uuid) ? await readSummaries(this.#db, [uuid]) : [];
    if (own.length > 0 || !isPossibleId(id)) return own;
    const found = await this.#db.query<{ id: string }>(
      `select id from breakwater.run where reference = $1 order by created_at desc limit ${MAX_RUNS_PER_REFERENCE}`,
      [id],
    );
    return readSummaries(
      this.#db,
      found.map((run) => run.id),
    );
  }

  overview(id: string): Promise<RunOverview | undefined> {
    return readOverview(this.#db, id);
  }

  read(id: string, steps: { from: number; limit: number }): Promise<RunDetail | undefined> {
    return readRun(this.#db, id, steps);
  }

  signals(run: RunSummary): Promise<SignalReport[]> {
    return readSignals(this.#db, run);
  }

  audit(filter: AuditFilter): Promise<AuditPage> {
    return readAudit(this.#db, filter);
  }

  async countParked(
    filter: RunFilter & { status: 'dead' | 'parked' },
    asOf?: string,
  ): Promise<DeadLetterCount> {
    const parameters = new SqlParameters();
    const time = `least(${parameters.add(asOf ?? null)}::timestamptz, now())`;
    const where = `updated_at <= ${time} ${filter.status === 'dead' ? `and ${IS_DEAD}` : ''}`;
    const dead = await matchingRuns(this.#db, filter, parameters, { where });
    const [counted] = await this.#db.query<DeadLetterCount>(
      `select count(*)::int as count, count(*) filter (where ${HAS_DOUBT})::int as "inDoubt", ${isoOf(time, 'US')} as "asOf"
       from ${dead} as run`,
      parameters.values,
    );
    return counted!;
  }
}
