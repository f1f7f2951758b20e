import type { InsertCheck } from '../batch/insert-check.ts';
import type { LockRequest } from './lock-request.ts';

export interface RowNeeds {
  readonly requests: readonly LockRequest[];
  readonly insertCheck?: InsertCheck | undefined;
  /** Acquisitions with equal keys start a batch together. One without a key is for a dedicated transaction. */
  readonly batchKey: string | undefined;
}
