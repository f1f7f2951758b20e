import type { Db } from '../../database/db.ts';
import { runtimeOfDb } from '../runtime-of.ts';
import type { LeftRun } from './erase-runs.ts';

export interface ErasedTenant {
  /** How many runs lost their data. */
  readonly erased: number;
  /** How many runs had to be left. Erase the tenant again when they have ended. */
  readonly leftCount: number;
  /** The first 100 of those runs. */
  readonly left: readonly LeftRun[];
}

/** `eraseTenant` delegates to this service, which the running application provides. */
export interface TenantEraser {
  eraseTenant(db: Db): Promise<ErasedTenant>;
}

/** Erases the data of every ended run of the tenant that `db` belongs to. It is safe to repeat. */
export async function eraseTenant(db: Db): Promise<ErasedTenant> {
  const runtime = runtimeOfDb(db, 'eraseTenant()');
  return runtime.services.resolve<TenantEraser>(eraseTenant, 'The durable layer').eraseTenant(db);
}
