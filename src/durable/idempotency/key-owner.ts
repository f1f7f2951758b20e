import { UsageError } from '../../core/usage-error.ts';
import type { Db } from '../../database/db.ts';
import { digest } from '../storage/digest.ts';
import { lensOf, tenancyOf } from '../runs/tenancy.ts';
import { encodeLoosely } from '../storage/stored-value.ts';

/** The owner of an idempotency key. Different owners may use the same key. */
export interface KeyOwner {
  readonly caller: { readonly id: string };
  /** The tenant of the request's `db`, or empty if it has none. */
  readonly tenant: string;
  /**
   * If the `db` has no tenant, a hash of the fields that the project has added to the caller. Resolvers may choose a
   * tenant by any of them, so a repeat in which they differ is neither run nor given the stored response.
   */
  readonly callerFields: string | undefined;
}

const lastTenantByCaller = new WeakMap<object, string>();

export function ownerOfKey(caller: KeyOwner['caller'], db: Db): KeyOwner {
  const { tenant } = tenancyOf(db);
  if (tenant === '') {
    const own = Object.entries(caller).filter(([name, value]) => name !== 'scopes' && value !== undefined);
    return { caller, tenant, callerFields: digest(encodeLoosely(own.sort(([a], [b]) => (a < b ? -1 : 1)))) };
  }
  // If one caller's derived tenant changes between requests, a repeat would count as another tenant's and do the work
  // again.
  if (lensOf(db).tenant === undefined && (lastTenantByCaller.get(caller) ?? tenant) !== tenant) {
    throw new UsageError(
      "The filters or settings of `context.db` differ between one token's requests, so they can't tell whose an " +
        'Idempotency-Key is. Name the tenant: db.with({ tenant, settings }).',
    );
  }
  lastTenantByCaller.set(caller, tenant);
  return { caller, tenant, callerFields: undefined };
}
