import { BreakwaterError } from '../../../core/breakwater-error.ts';

/**
 * SQL for how long a lease lasts without renewal. So it is also how long a dead replica's runs wait to be taken over.
 */
export const LEASE_INTERVAL = `interval '8 seconds'`;

/** The run no longer has this replica's lease, so nothing was written. Another replica may be executing it. */
export class LeaseLost extends BreakwaterError {
  constructor() {
    super('OUTCOME_UNKNOWN', 'Another replica has taken over this work.');
  }
}
