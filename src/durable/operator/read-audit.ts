import { validate as isUuid } from 'uuid';
import type { Actor } from '../../core/actor.ts';
import { isoOf, SqlParameters } from '../inspection/sql.ts';
import type { RunKind } from '../runs/run.ts';
import { REFERENCE_PREFIX } from '../storage/migrations.ts';
import type { Queryable } from '../storage/sql.ts';
import { type Direction, parseEntryName } from '../workflows/storage/step-entry.ts';
import type { AuditDetails } from './audited.ts';

export interface AuditEntry {
  readonly id: string;
  readonly at: string;
  readonly actor: Actor;
  readonly action: string;
  readonly details: AuditDetails;
  readonly reason: string | null;
  readonly run: AuditedRun | null;
}

/** A run as an action found it. The run itself may have been deleted since. */
export interface AuditedRun {
  readonly id: string;
  readonly kind: RunKind;
  readonly name: string;
  readonly reference: string | null;
  readonly status: string;
  readonly step: string | null;
  /** Whether the run was at that step itself, or at its undo. */
  readonly direction: Direction | null;
  readonly state: string;
}

export interface AuditFilter {
  /** A run's UUID, or the id that it was started with. */
  readonly run?: string | undefined;
  readonly operator?: string | undefined;
  readonly by?: Actor['kind'] | undefined;
  /** The range includes `since`, and excludes `until`. */
  readonly since?: string | undefined;
  readonly until?: string | undefined;
  /** The `next` of the page before. */
  readonly after?: string | undefined;
  readonly limit: number;
}

export interface AuditPage<Entry = AuditEntry> {
  readonly entries: readonly Entry[];
  readonly next: string | null;
}

/** Reads a page of the audit trail, newest first. Each filter has an index in that order, so no page needs a sort. */
export async function readAudit(db: Queryable, filter: AuditFilter): Promise<AuditPage> {
  const { run, operator, by, since, until, after, limit } = filter;
  const parameters = new SqlParameters();
  const conditions = [
    operator && `actor_kind = 'operator' and actor_id = ${parameters.add(operator)}`,
    by && `actor_kind = ${parameters.add(by)}`,
    since && `at >= ${parameters.add(since)}::timestamptz`,
    until && `at < ${parameters.add(until)}::timestamptz`,
    after && `(at, id) < (select at, id from breakwater.audit where id = ${parameters.add(after)}::bigint)`,
  ].filter(Boolean);
  const newest = `order by at desc, id desc limit ${limit + 1}`;
  const matching = (run === undefined ? ['true'] : waysToName(run, parameters)).map(
    (isRun) => `(select * from breakwater.audit where ${[isRun, ...conditions].join(' and ')} ${newest})`,
  );
  const rows = await db.query<AuditEntry>(
    `select id::text, ${isoOf('at')} as at, action, details, reason,
       jsonb_strip_nulls(jsonb_build_object('kind', actor_kind, 'id', actor_id)) as actor,
       case when run is not null then json_build_object('id', run, 'kind', run_kind, 'name', run_name,
         'reference', reference, 'status', status, 'step', step, 'state', state) end as run
     from (select * from (${matching.join(' union ')}) as found ${newest}) as page
     order by page.at desc, page.id desc`,
    parameters.values,
  );
  const entries = rows.slice(0, limit).map((row) => ({ ...row, run: row.run && withStepName(row.run) }));
  return { entries, next: rows.length > limit ? entries.at(-1)!.id : null };
}

/** A chosen id may look like a UUID, so such text is looked for as both. */
function waysToName(run: string, parameters: SqlParameters): string[] {
  const text = parameters.add(run);
  const byReference = `left(reference, ${REFERENCE_PREFIX}) = left(${text}, ${REFERENCE_PREFIX}) and reference = ${text}`;
  return isUuid(run.trim()) ? [`run = ${parameters.add(run.trim())}::uuid`, byReference] : [byReference];
}

function withStepName(run: AuditedRun): AuditedRun {
  const { step = run.step, direction = null } = parseEntryName(run.step ?? '') ?? {};
  return { ...run, step, direction };
}
