import type { EntityManager } from '@mikro-orm/postgresql';
import type { Runtime } from '../core/runtime.ts';
import type { Pool } from './connections/pool.ts';
import type { Catalog } from './mapping/catalog.ts';
import type { Timeouts } from './timeouts.ts';
import type { FlushGuard } from './writes/flush-guard.ts';
import type { RetryPolicy } from './writes/retry-policy.ts';
import type { RowTurns } from './writes/row-turns.ts';

/** What reads and writes on one pool work with. */
export interface Resources {
  readonly runtime: Runtime;
  readonly pool: Pool;
  readonly timeouts: Timeouts;
  readonly retry: RetryPolicy;
  readonly catalog: Catalog;
  readonly turns: RowTurns;
  /** Only ever forked. */
  readonly em: EntityManager;
  /** Only ever forked. Its forks check, before each flush, that no row has changed since it was loaded. */
  readonly guardedEm: EntityManager;
  readonly flushGuard: FlushGuard;
}
