interface OfTask {
  task: string;
  id: string;
}

interface OfWorkflow {
  workflow: string;
  id: string;
}

export interface DurableEvents {
  /** `lagMs` is how long the task had been due when it started. */
  'task.finished': OfTask & {
    outcome: 'done' | 'retrying' | 'postponed' | 'dead';
    attempt: number;
    lagMs: number;
    durationMs: number;
    error?: unknown;
  };
  'task.deadLettered': OfTask & { attempts: number; error: unknown };
  /** Emitted only when `alarm` changes. */
  'task.backlog': { task: string; alarm: boolean; threshold: number };
  'schedule.finished': { schedule: string; outcome: 'done' | 'failed'; durationMs: number; error?: unknown };
  'workflow.started': OfWorkflow;
  /** The run will continue later, perhaps at another replica. An outage causes many of these events. */
  'workflow.waiting': OfWorkflow & { step: string; problem: string };
  'workflow.finished': OfWorkflow & { status: 'done' | 'undone' };
  'workflow.parked': OfWorkflow & { step: string; problem: string; error?: unknown };
  /** This replica's code can't continue a workflow or a task, and has left it to other replicas. */
  'run.declined': { kind: string; name: string; id: string; problem: string };
  /** This replica has replayed the waiting runs in the background. Its code can't continue `mismatches` of them. */
  'runs.scanned': { runs: number; mismatches: number; durationMs: number };
  /** The runs that no live replica can continue. Emitted only when their numbers change. */
  'runs.stranded': {
    count: number;
    stranded: readonly {
      kind: string;
      name: string;
      version: number;
      count: number;
      example: string;
      problem: string | null;
    }[];
  };
  'reconciliation.finished': {
    reconciliation: string;
    provider: string;
    tenant?: string;
    entries: number;
    skipped: number;
    mismatches: number;
  };
  /** Emitted only when a finding is new or has changed. */
  'reconciliation.finding': {
    reconciliation: string;
    provider: string;
    tenant?: string;
    reference: string;
    problem: string;
    repaired: boolean;
  };
  /** `count` is a number of events for `stored` and `repeated`, and a number of requests for the other outcomes. */
  'webhook.received': {
    webhook: string;
    outcome:
      | 'stored'
      | 'repeated'
      | 'ignored'
      | 'handshake'
      | 'wrong'
      | 'stale'
      | 'unreadable'
      | 'tooLarge'
      | 'unavailable'
      | 'failed';
    count: number;
    error?: unknown;
  };
  /** After a failover, or a restore that an operator has confirmed. Up to `missingMs` of commits may be gone. */
  'database.forgot': { kind: 'failover' | 'restore'; missingMs: number };
  /** The database may be a copy, so its stored work waits for an operator. */
  'database.held': { reason: string };
  'idempotency.request': { outcome: 'first' | 'takenOver' | 'replayed' | 'inUse' | 'reused' };
}
