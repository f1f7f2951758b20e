import type { InsertCheck } from '../batch/insert-check.ts';
import type { LockRequest } from './lock-request.ts';

export interface RowNeeds {
  readonly requests: readonly LockRequest[];
  readonly insertCheck?: InsertCheck | undefined;
  /** Requests with equal groups start a batch together. Without one, it is for a transaction of its own. */
  readonly batchKey: string | undefined;
}
