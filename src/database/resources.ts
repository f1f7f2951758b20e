import type { EntityManager } from '@mikro-orm/postgresql';
import type { Runtime } from '../core/runtime.ts';
import type { Catalog } from './catalog/catalog.ts';
import type { Pool } from './connections/pool/pool.ts';
import type { Listeners } from './orm/listeners.ts';
import type { BatchedReader } from './reads/batched-reader.ts';
import type { QueryTexts } from './reads/query-texts.ts';
import type { Timeouts } from './timeouts.ts';
import type { Watches } from './watches/watches.ts';
import type { RetryPolicy } from './writes/retry-policy.ts';
import type { LockManager } from './writes/locks/lock-manager.ts';

/** What reads and writes on one pool work with. */
export interface Resources {
  readonly runtime: Runtime;
  readonly pool: Pool;
  readonly timeouts: Timeouts;
  readonly retry: RetryPolicy;
  readonly catalog: Catalog;
  /** Only ever forked. */
  readonly em: EntityManager;
  /** `em` is the user's own. */
  readonly borrowed: boolean;
  /** Those who listen to flushes and transactions. */
  readonly listeners: Listeners;
  readonly texts: QueryTexts;
  readonly reader: BatchedReader;
  readonly watches: Watches;
  readonly locks: LockManager;
}
