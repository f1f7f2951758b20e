import type { Lens } from '../../database/catalog/lens.ts';
import { IS_STORED } from '../erasure/tombstone.ts';
import { keyOfTenant } from '../runs/tenancy.ts';
import type { Queryable } from '../storage/sql.ts';
import { decode } from '../storage/stored-value.ts';
import { displayValue } from './display-value.ts';

const MAX_NAME_LENGTH = 200;

/** Lists the values that distinguish this lens's tenant from others, as pairs such as `app.tenant` and `acme`. */
function identifyingValuesOf({ filters = {}, settings = {} }: Lens): [string, unknown][] {
  const leaves = (path: string, value: unknown): [string, unknown][] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([name, each]) => leaves(path ? `${path}.${name}` : name, each))
      : [[path, value]];
  const withArguments = Object.entries(filters).filter(([, given]) => typeof given === 'object');
  return leaves('', displayValue({ ...Object.fromEntries(withArguments), ...settings }, 2_000));
}

export function nameOfTenant(storedLens: string): string {
  const lens = decode<Lens>(storedLens);
  const pairs = (): string[] => identifyingValuesOf(lens).map(([path, value]) => `${path}=${String(value)}`);
  const name = lens.tenant ?? pairs().join(', ');
  return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH).toWellFormed()}…` : name;
}

/**
 * Finds the keys of the tenants that an operator's text may mean. Runs store only a hash of their tenant, so a tenant
 * without a name is found by reading the lens of one run of each tenant. With `wholly`, the text must cover all of that
 * tenant's values, and not only one of them.
 */
export async function keysOfTenant(db: Queryable, given: string, wholly = false): Promise<string[]> {
  const direct = await db.query<{ key: string }>(
    `select key from unnest($1::text[]) as key
     where exists (select from breakwater.run where tenant = key and tenant <> '' and ${IS_STORED} order by tenant limit 1)`,
    [[keyOfTenant(given), given]],
  );
  if (direct.length > 0) return direct.map(({ key }) => key);

  // This takes the run whose kind sorts last, a workflow or a task, because keyed requests have no lens.
  const last = (condition: string): string =>
    `select tenant, lens from breakwater.run where tenant <> '' and ${IS_STORED} ${condition} order by tenant desc, kind desc limit 1`;
  const [hint = ''] = /[\w.@-]*$/.exec(given.slice(-100)) ?? [];
  const candidates = await db.query<{ tenant: string; lens: string }>(
    `with recursive tenants as (
       (${last('')}) union all select next.* from tenants, lateral (${last('and tenant < tenants.tenant')}) as next)
     select * from tenants where strpos(lens, $1) > 0`,
    [hint],
  );
  const isMeant = (lens: string): boolean =>
    nameOfTenant(lens) === given ||
    identifyingValuesOf(decode(lens)).some(
      ([path, value], _, all) =>
        (!wholly || all.length === 1) && [String(value), `${path}=${String(value)}`].includes(given),
    );
  return candidates.filter(({ lens }) => isMeant(lens)).map(({ tenant }) => tenant);
}
