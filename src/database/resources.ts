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

/**
 * The parts that serve one connection pool. Only the code that routes a call or starts a unit of work sees all of them.
 */
export interface Resources {
  readonly runtime: Runtime;
  readonly pool: Pool;
  readonly timeouts: Timeouts;
  readonly retry: RetryPolicy;
  readonly catalog: Catalog;
  /** This manager is only forked, and never holds entities. */
  readonly em: EntityManager;
  /** True if `em` belongs to the user's own MikroORM instance. */
  readonly borrowed: boolean;
  /** Tells whether any subscriber listens to flushes or transactions. */
  readonly listeners: Listeners;
  readonly texts: QueryTexts;
  readonly reader: BatchedReader;
  readonly watches: Watches;
  readonly locks: LockManager;
}
