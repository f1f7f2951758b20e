import type { EntityManager } from '@mikro-orm/postgresql';
import { Kysely } from 'kysely';
import type { Runner } from './connections/driver.ts';
import { kyselyDialect } from './connections/kysely-dialect.ts';
import { imposeFilters, type View } from './mapping/view.ts';

/** A fork with an empty identity map, all of whose SQL goes to `runner`. */
export function bindEntityManager(base: EntityManager, runner: Runner, view: View = {}): EntityManager {
  // With transactions disabled, `em.transactional()` joins ours instead of opening its own.
  const em = base.fork({ disableTransactions: true, disableContextResolution: true });
  em.setTransactionContext(new Kysely({ dialect: kyselyDialect(() => runner) }));
  imposeFilters(em, view);
  return em;
}
