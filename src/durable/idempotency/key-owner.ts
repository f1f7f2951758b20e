import { UsageError } from '../../core/usage-error.ts';
import type { Db } from '../../database/db.ts';
import { digest } from '../storage/digest.ts';
import { lensOf, tenancyOf } from '../runs/tenancy.ts';
import { encodeLoosely } from '../storage/stored-value.ts';

/** Whose an idempotency key is. */
export interface KeyOwner {
  readonly caller: { readonly id: string };
  /** That of the request's `db`. Empty for none. */
  readonly tenant: string;
  /**
   * Where the `db` has no tenant, a hash of the fields that the project has added to the caller. Its resolvers may
   * choose a tenant by any of them, so a request in which they differ can be neither run nor answered.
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
  // A repeat would count as another tenant's request, and do the work again.
  if (lensOf(db).tenant === undefined && (lastTenantByCaller.get(caller) ?? tenant) !== tenant) {
    throw new UsageError(
      "The filters or settings of `context.db` differ between one token's requests, so they can't tell whose an " +
        'Idempotency-Key is. Name the tenant: db.with({ tenant, settings }).',
    );
  }
  lastTenantByCaller.set(caller, tenant);
  return { caller, tenant, callerFields: undefined };
}
