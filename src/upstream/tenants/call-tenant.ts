import type { ScopeDb } from '../../core/requester.ts';
import { requireScope, runInScope, type Scope } from '../../core/scope.ts';
import { UsageError } from '../../core/usage-error.ts';
// oxlint-disable-next-line no-restricted-imports -- This layer needs only the type, as it hands the db on unused.
import type { Db } from '../../database/db.ts';

/** The tenant that a call is made for. */
export interface CallTenant {
  /** The name that was given to `db.with({ tenant })`. */
  readonly tenant: string;
  /** The `db` that has this name, with its filters and settings. */
  readonly db: Db;
}

/**
 * Finds the tenant of a call to a `perTenant` upstream. Only a name counts, because filters and settings may as well
 * describe a user, or a caller without a tenant.
 */
export function requireTenant({ db }: Scope, call: string): CallTenant {
  const tenant = db?.lens.tenant;
  if (tenant) return { tenant, db: db as unknown as Db };
  throw new UsageError(
    `${call} was not sent: its upstream is perTenant, and the call has no tenant. ` +
      "Name the tenant with db.with({ tenant }), in the request's context or where the run is started. " +
      'Elsewhere, wrap the call in asTenant(db.with({ tenant }), () => …).',
  );
}

/** Runs `work` with its upstream calls made for the tenant of `db`. */
export function asTenant<T>(db: Db, work: () => T): T {
  const scope = requireScope('asTenant()');
  const chosen = db as unknown as ScopeDb | undefined;
  const tenant = chosen?.lens?.tenant;
  if (!tenant) throw new UsageError('asTenant() needs a db whose tenant has a name: db.with({ tenant }).');
  return runInScope({ ...scope, db: chosen, chosenTenant: tenant }, work);
}
