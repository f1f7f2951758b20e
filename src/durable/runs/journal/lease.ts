import { BreakwaterError } from '../../../core/breakwater-error.ts';

/** How long a dead replica's runs wait for another. */
export const LEASE_INTERVAL = `interval '8 seconds'`;

/** Another holder has the run now. */
export class LeaseLost extends BreakwaterError {
  constructor() {
    super('OUTCOME_UNKNOWN', 'Another replica has taken over this work.');
  }
}
