import { badInput } from '../../../core/breakwater-error.ts';
import { isStorableText } from '../../../database/mapping/column-text.ts';
import { derivedId } from '../../storage/digest.ts';

const MAX_ID_LENGTH = 1_000;

export function isPossibleId(id: unknown): id is string {
  return typeof id === 'string' && id.length > 0 && id.length <= MAX_ID_LENGTH && isStorableText(id);
}

/**
 * Derives a run's UUID from the id that its caller chose, so that one id means one run for each workflow and tenant.
 */
export function runIdOf(workflow: string, tenant: string, chosen: string): string {
  if (!isPossibleId(chosen))
    throw badInput('id', `must be text of 1 to ${MAX_ID_LENGTH} characters, without NUL`);
  return derivedId(JSON.stringify([workflow, tenant, chosen]));
}
