import { hash } from 'node:crypto';
import { fingerprint } from '../../core/values/plain-data.ts';
import type { KnownLens, Lens } from '../../database/catalog/lens.ts';
import type { Db } from '../../database/db.ts';
import { toPlain } from '../../database/mapping/snapshot.ts';
import type { Transaction } from '../../database/transaction.ts';
import { decode, encode } from '../storage/stored-value.ts';
import type { Run } from './run.ts';

export type Tenancy = Pick<Run, 'tenant' | 'lens'>;

const tenancyByLens = new WeakMap<KnownLens, Tenancy>();

export function lensOf(source: Db | Transaction): KnownLens {
  return (source as unknown as { lens: KnownLens }).lens;
}

/** The tenant and lens that a run inherits when it is started with this `db`, or in this unit of work. */
export function tenancyOf(source: Db | Transaction): Tenancy {
  const lens = lensOf(source);
  let tenancy = tenancyByLens.get(lens);
  if (!tenancy) {
    tenancy = tenancyOfLens(lens);
    tenancyByLens.set(lens, tenancy);
  }
  return tenancy;
}

function tenancyOfLens({ tenant, filters, settings }: KnownLens): Tenancy {
  if (tenant === undefined && !filters && !settings) return { tenant: '', lens: null };
  const lens = toPlain({ tenant, filters, settings }) as Lens;
  const text = encode(lens, "The filters of a workflow's or a task's `db`");
  // Without a named tenant, the filters' arguments and the settings identify it. A filter that is only on or off
  // doesn't.
  const fingerprints = [
    ...Object.entries(lens.filters ?? {}).filter(([, given]) => typeof given === 'object'),
    ...Object.entries(settings ?? {}),
  ].map((filterOrSetting) => fingerprint(filterOrSetting) ?? encode(filterOrSetting, 'A filter'));
  const identity = tenant ?? (fingerprints.length > 0 ? fingerprints.sort().join() : undefined);
  return {
    tenant: identity === undefined ? '' : keyOfTenant(identity),
    lens: text,
  };
}

export function keyOfTenant(identity: string): string {
  return hash('sha256', identity, 'base64url').slice(0, 22);
}

/** Returns `db` with the filters and settings that the run was started with. */
export function dbOf(db: Db, { lens }: Tenancy): Db {
  return lens === null ? db : db.with(decode<Lens>(lens));
}
