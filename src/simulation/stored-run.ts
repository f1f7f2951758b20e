import { epochMs } from '../durable/storage/sql.ts';

export interface StoredRun {
  readonly id: string;
  readonly kind: string;
  readonly name: string;
  readonly parent: string | null;
  readonly status: string;
  readonly parked: boolean;
  readonly step: string | null;
  readonly problem: string | null;
  /** Why a replica could not replay the run. */
  readonly mismatch: string | null;
  readonly updatedAt: number;
  /** When a wait of the run ends, it is ready, or its lease runs out. */
  readonly wakesAt: number | null;
  readonly retriesAt: number | null;
  readonly isLeased: boolean;
  readonly isReady: boolean;
}

/** Lists the runs that have not ended, or that still look for a late write. */
export const UNFINISHED_RUNS = `select id, kind, name, parent, status, parked, step, problem, mismatch->>'problem' as mismatch,
    ${epochMs('updated_at')} as "updatedAt",
    ${epochMs(`case when lease is not null then leased_until when lane = queue then due_at else timer_at end`)} as "wakesAt",
    ${epochMs(`case when lease is null and lane <> queue then due_at end`)} as "retriesAt",
    lease is not null as "isLeased", ready as "isReady"
  from breakwater.run where queue is not null and (status = 'pending' or due_at is not null or lease is not null or parked)
  order by created_at, id`;
