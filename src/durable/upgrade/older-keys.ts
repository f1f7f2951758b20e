// An idempotency key is stored under a hash, so an upgrade can't move it to the name that it would get today. For as
// long as such keys last, a request first looks for its key under the names of the earlier formats.
import type { EngineContext } from '../engine-context.ts';
import type { KeyedRequest, KeyFinder } from '../idempotency/idempotency-keys.ts';
import { keyName, runIdOfKey } from '../idempotency/key-table.ts';
import { IS_UNSETTLED } from '../inspection/sql.ts';
import { leaveFormat2 } from '../storage/migrations.ts';

/** Format 2 derived a tenant from the caller's text and number fields, except for these. */
const NO_TENANT = new Set('id sub scope scp exp iat nbf jti auth_time sid nonce'.split(' '));

const IS_OLDER_KEY = `kind = 'request' and facts ? 'olderId'`;
const IS_KEPT = '(expires_at > now() or parked)';

/** Makes the function that finds a request's key under its older names. Returns undefined if no such key is left. */
export async function findOlderKeys({
  foreground: db,
  runtime: { clock },
}: EngineContext): Promise<KeyFinder | undefined> {
  // A repeat may extend a key by another day. A key whose run is parked never expires.
  const [found] = await db.query<{ ms: number | null; hasParked: boolean }>(
    `select extract(epoch from max(expires_at) + interval '1 day' - now())::float8 * 1000 as ms,
       exists (select from breakwater.run where ${IS_OLDER_KEY} and ${IS_UNSETTLED} and parked) as "hasParked"
     from breakwater.run
     where expires_at between now() and (select executed_at + interval '2 days' from breakwater.engine_migrations where name = $1)
       and ${IS_OLDER_KEY}`,
    [leaveFormat2.name],
  );
  const { ms, hasParked } = found!;
  if (ms === null && !hasParked) return undefined;
  const until = hasParked ? Infinity : clock.now() + ms!;

  /** Format 1 had no tenants. Such a key is adopted by the first tenant that repeats its request. */
  async function ofAnyTenant({
    caller,
    key,
    tenant,
    fingerprint,
  }: KeyedRequest): Promise<string | undefined> {
    const name = keyName(caller.id, key);
    const adopted = await db.query(
      `update breakwater.run set tenant = $2
       where id = $1 and facts ? 'anyTenant' and ${IS_KEPT} and (tenant = $2 or (tenant = '' and (input = $3 or facts ? 'part')))
       returning 1`,
      [runIdOfKey(name), tenant, fingerprint],
    );
    return adopted.length > 0 ? name : undefined;
  }

  async function ofCallersFields({ caller, key }: KeyedRequest): Promise<string | undefined> {
    const own = Object.entries(caller).filter(
      ([field, value]) => !NO_TENANT.has(field) && /^(string|number)$/.test(typeof value),
    );
    if (own.length === 0) return undefined;
    const name = keyName(caller.id, key, keyName(...own.flat().map(String)).slice(0, 22));
    const stored = await db.query(`select from breakwater.run where id = $1 and ${IS_KEPT}`, [
      runIdOfKey(name),
    ]);
    return stored.length > 0 ? name : undefined;
  }

  return async (request) => {
    if (clock.now() > until) return undefined;
    return request.tenant === '' ? ofCallersFields(request) : ofAnyTenant(request);
  };
}
