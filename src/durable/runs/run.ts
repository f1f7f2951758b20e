import { v7 as uuidV7 } from 'uuid';
import type { Actor } from '../../core/actor.ts';
import type { TraceCarrier } from '../../core/tracer.ts';
import { epochMs } from '../storage/sql.ts';
import type { CodeMismatch } from './mismatch.ts';

/** The kind of definition or request that a run belongs to. A saga is a workflow. */
export type RunKind = 'workflow' | 'task' | 'schedule' | 'request';

export type RunStatus = 'pending' | 'done' | 'undone';

/** One piece of durable work: a row of `breakwater.run`. It is stored, so later releases must be able to read it. */
export interface Run<Facts = object> {
  readonly id: string;
  readonly kind: RunKind;
  readonly name: string;
  readonly version: number;
  /**
   * The queue that the run joins when it is woken. A keyed request has none, because only its client can repeat it.
   */
  readonly queue: string | null;
  /** A workflow's id, as the application knows it. */
  readonly reference: string | null;
  /** A hash of the run's tenant, or empty if it has none. */
  readonly tenant: string;
  /** The encoded filters and settings of the `db` that started the run. See tenancy.ts. */
  readonly lens: string | null;
  readonly input: string;
  /** Not stored. While a run is created, this is its input as the caller gave it, before any schema. */
  readonly given?: string;
  readonly parent: string | null;
  /** A JSON column for what only some kinds of run need. Its keys are part of the stored format. */
  /** Runs with the same one go one at a time. See queue/ordering-keys.ts. */
  readonly orderingKey: string | null;
  readonly hasTurn: boolean;
  readonly facts: Facts & RunFacts;
  readonly status: RunStatus;
  readonly result: string | null;
  /** The name of the journal entry at which the run waits or is parked. */
  readonly step: string | null;
  readonly problem: string | null;
  readonly cancelled: boolean;
  /** Null for a cancel that release 0.2.0 stored. */
  readonly cancelledBy: Actor | null;
  /**
   * The wake-up counter. It rises whenever the run has something new to look at: a signal, a child's end or a cancel.
   */
  readonly wakeups: number;
  /** How many times a replica has taken a lease on the run. */
  readonly takes: number;
  /** How many times in a row the run's lease has expired. A release sets it back to 0. */
  readonly interruptions: number;
  /** The replicas whose code can't continue the run, and the latest one's reason. A wake-up or a release clears both. */
  readonly declinedBy?: readonly string[] | null;
  readonly mismatch?: CodeMismatch | null;
  readonly createdAt: number;
  readonly deadlineAt: number | null;
}

/** What a run's owner must hear of while it has the lease. */
export type Wakeups = Pick<Run, 'wakeups' | 'cancelled' | 'cancelledBy'>;

/** The facts that a run of any kind may have. */
export interface RunFacts {
  readonly trace?: TraceCarrier | undefined;
  readonly startedBy?: RunLink | undefined;
  /** The id of the run that this one came from. See `origin.ts`. */
  readonly origin?: string | undefined;
  /** The id of the keyed request that enqueued this workflow. */
  readonly request?: string | undefined;
  /**
   * How many failovers and restores the database had had when the run was made, or may first have been made and then
   * forgotten. Undefined for none.
   */
  readonly losses?: number | undefined;
  /** The database's key, if it was held when the run was made. A hold is only for the runs that came with a copy. */
  readonly madeInCopy?: string | undefined;
  /**
   * The run's id is derived from a request or event that can be repeated, so the database may have had this run
   * before and lost it.
   */
  readonly repeatable?: true | undefined;
  /** The run has done nothing before this time, as with a delayed task or a schedule's next tick. */
  readonly dueAt?: number | undefined;
  /** Stands for the input in a workflow's upstream keys, if a schema changed it or an earlier format stored it. */
  readonly keySeed?: string | undefined;
  /** A workflow that `within` enqueued. No replica saw its commit, so the first to take it reports its start. */
  readonly staged?: true;
  /**
   * How many results a workflow's body had received when it last paused to wait, or ended as a child. The run has passed
   * all the code that follows from those.
   */
  readonly received?: number;
  /** The ordering keys that a child workflow's ancestors hold. */
  readonly ancestorKeys?: readonly string[];
}

/** A reference from one run's history to another run. It stays readable after that run has been deleted. */
export interface RunLink {
  readonly id: string;
  readonly kind: RunKind;
  readonly name: string;
}

export type NewRun<Facts = object> = Pick<
  Run<Facts>,
  'id' | 'kind' | 'name' | 'queue' | 'input' | 'facts' | 'createdAt'
> &
  Partial<Run<Facts>>;

/** Makes a time-ordered id (UUID version 7). Pass the database's time, so that all replicas' ids sort together. */
export function newRunId(createdAt: number): Pick<Run, 'id' | 'createdAt'> {
  return { id: uuidV7({ msecs: createdAt }), createdAt };
}

export function withDefaults<Facts>(given: NewRun<Facts>): Run<Facts> {
  return {
    version: 1,
    reference: null,
    tenant: '',
    lens: null,
    parent: null,
    orderingKey: null,
    hasTurn: false,
    status: 'pending',
    result: null,
    step: null,
    problem: null,
    cancelled: false,
    cancelledBy: null,
    wakeups: 0,
    takes: 0,
    interruptions: 0,
    deadlineAt: null,
    ...given,
  };
}

export const WAKEUP_COLUMNS = `run.wakeups, run.cancelled, run.cancelled_by as "cancelledBy"`;

/** The columns that a database still has as 0.2.0 wrote them, except for `facts` and the wake-ups. */
export const FORMAT_2_COLUMNS = `run.id, run.kind, run.name, run.version, run.queue, run.reference, run.tenant, run.lens,
  run.input, run.parent, run.status, run.result, run.step, run.problem, run.takes, run.interruptions,
  ${epochMs('run.created_at')} as "createdAt", ${epochMs('run.deadline_at')} as "deadlineAt"`;

export const RUN_COLUMNS = `${FORMAT_2_COLUMNS}, run.facts, ${WAKEUP_COLUMNS}, run.ordering_key as "orderingKey",
  run.in_turn as "hasTurn", run.mismatch, run.declined_by::text[] as "declinedBy"`;

/** What a lease owner stores when it gives up a run: the outcome so far, and when the run is next due. */
export interface Release {
  readonly status?: RunStatus;
  readonly result?: string | undefined;
  readonly facts?: object;
  /** Facts to merge into the stored ones. */
  readonly moreFacts?: RunFacts;
  readonly step?: string | undefined;
  readonly problem?: string | undefined;
  /** The run waits for an operator, unless it has been woken since `seenWakeups`. A parked task is a dead letter. */
  readonly parked?: boolean;
  /**
   * The run waits only for a timer, a signal or a child, so the status doesn't report it as stuck, however old it
   * gets.
   */
  readonly rests?: boolean;
  /** The run becomes due in its queue's main lane after this delay, or else at the time `wakeAt`. */
  readonly wakeAfterMs?: number | undefined;
  readonly wakeAt?: number;
  /** The wake-up counter as the owner last acted on it. If the stored counter is higher, the run is due at once. */
  readonly seenWakeups?: number;
  /**
   * The run becomes due after `delayMs` in a retry lane, which it shares with the runs that failed for the same
   * cause.
   */
  readonly retry?: { readonly lane: string; readonly delayMs: number } | undefined;
  /** Declines the run: it moves to the lane of `retry`, and nothing else of it changes. See queue/declined-runs.ts. */
  readonly mismatch?: CodeMismatch;
  readonly declinedBy?: readonly string[];
  /** How long the run is kept before the clean-up may delete it. */
  readonly keepMs?: number | undefined;
  /** Deletes the journal's entries, or the whole run, in the same statement. */
  readonly forget?: 'entries' | 'run' | undefined;
}
