export type PoolName = 'requests' | 'background';

export interface DatabaseEvents {
  /** Only for those who found no idle connection. */
  'database.poolWait': { pool: PoolName; waitedMs: number; timedOut: boolean };
  'database.batch': { kind: 'read' | 'update'; size: number };
  'database.conflict': { attempt: number; retrying: boolean };
  'database.busy': { reason: 'pool' | 'lock' | 'statement' | 'conflicts' | 'connection' | 'read-only' };
  'database.commitInDoubt': { resolution: 'committed' | 'aborted' | 'unknown'; transactionId: string };
  /** Only when it changes. */
  'database.reachable': { reachable: boolean; cause?: unknown };
  'database.migrated': { name: string };
}
