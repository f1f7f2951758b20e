export type PoolName = 'requests' | 'background';

export interface DatabaseEvents {
  /** Emitted only when a caller found no idle connection. */
  'database.poolWait': { pool: PoolName; waitedMs: number; timedOut: boolean };
  'database.batch': { kind: 'read' | 'update'; size: number };
  'database.conflict': { attempt: number; retrying: boolean };
  'database.busy': {
    /** `crowd` means that a limit on the number of waiting requests was reached. */
    reason: 'pool' | 'crowd' | 'lock' | 'statement' | 'conflicts' | 'connection' | 'read-only';
  };
  /** A write was rejected because too many writes wait for its row, although the row's queue is still moving. */
  'database.rowCrowded': { table: string };
  /** The server refused more connections, so the pool continues with those that it has. */
  'database.poolShrunk': { pool: PoolName; size: number; cause: unknown };
  'database.commitInDoubt': { resolution: 'committed' | 'aborted' | 'unknown'; transactionId: string };
  /** Emitted only when reachability changes. */
  'database.reachable': { reachable: boolean; cause?: unknown };
  'database.migrated': { name: string };
}
