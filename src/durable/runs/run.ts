import { v7 as uuidV7 } from 'uuid';
import type { TraceCarrier } from '../../core/tracer.ts';
import { epochMs } from '../storage/sql.ts';

/** What started it. Sagas are workflows. */
export type RunKind = 'workflow' | 'task' | 'schedule' | 'request';

export type RunStatus = 'pending' | 'done' | 'undone';

/** One piece of durable work. It is stored, so later releases must be able to read it. */
export interface Run<Facts = object> {
  readonly id: string;
  readonly kind: RunKind;
  readonly name: string;
  readonly version: number;
  /** Where it queues when it is woken. A request has none: only its client repeats it. */
  readonly queue: string | null;
  /** A workflow's id, as the application knows it. */
  readonly reference: string | null;
  /** Empty for none. */
  readonly tenant: string;
  readonly lens: string | null;
  readonly input: string;
  readonly parent: string | null;
  readonly facts: Facts & RunFacts;
  readonly status: RunStatus;
  readonly result: string | null;
  /** The entry at which it waits or is parked. */
  readonly step: string | null;
  readonly problem: string | null;
  readonly cancelled: boolean;
  /** The wake-up counter. It rises whenever there is something for the run to look at: a signal, a child's end or a cancel. */
  readonly wakeups: number;
  /** How often it has been held, and how often in a row its holder has vanished. */
  readonly takes: number;
  readonly interruptions: number;
  readonly createdAt: number;
  readonly deadlineAt: number | null;
}

/** What every kind of run may have. */
export interface RunFacts {
  readonly trace?: TraceCarrier | undefined;
  readonly startedBy?: RunLink | undefined;
  /** How many failovers and restores the database had had when the run was made. Undefined for none. */
  readonly losses?: number | undefined;
  /** Its id follows from something that can be repeated, so the database may have had this run and forgotten it. */
  readonly repeatable?: true | undefined;
  /** Of a task that was put off, or of a schedule's next tick. */
  readonly dueAt?: number | undefined;
  /** Stands for the input in the upstream keys of a workflow that an earlier format stored. */
  readonly keySeed?: string;
}

/** Names a run in another's story, also once it is no longer kept. */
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

/** The id rises with the database's time. */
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
    status: 'pending',
    result: null,
    step: null,
    problem: null,
    cancelled: false,
    wakeups: 0,
    takes: 0,
    interruptions: 0,
    deadlineAt: null,
    ...given,
  };
}

export const RUN_COLUMNS = `run.id, run.kind, run.name, run.version, run.queue, run.reference, run.tenant, run.lens,
  run.input, run.parent, run.facts, run.status, run.result, run.step, run.problem, run.cancelled, run.wakeups, run.takes,
  run.interruptions, ${epochMs('run.created_at')} as "createdAt", ${epochMs('run.deadline_at')} as "deadlineAt"`;

/** How a holder leaves a run. */
export interface Release {
  readonly status?: RunStatus;
  readonly result?: string | undefined;
  readonly facts?: object;
  readonly step?: string | undefined;
  readonly problem?: string | undefined;
  /** It waits for an operator, unless its wake-up counter has passed `seenWakeups`. A parked task is a dead letter. */
  readonly parked?: boolean;
  /** It waits for nothing but its time, a signal or a child, and so is in no trouble, however old it gets. */
  readonly rests?: boolean;
  /** Wakes it through its own queue, and at once if its wake-up counter has passed `seenWakeups`. */
  readonly wakeAfterMs?: number | undefined;
  readonly wakeAt?: number;
  readonly seenWakeups?: number;
  /** Wakes it through the lane of those who wait for the same thing. */
  readonly retry?: { readonly lane: string; readonly delayMs: number } | undefined;
  /** Until the clean-up deletes it. */
  readonly keepMs?: number | undefined;
  readonly forget?: 'entries' | 'run' | undefined;
}
