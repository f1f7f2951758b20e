import { BreakwaterError } from '../../core/breakwater-error.ts';
import { copyData } from '../../core/values/plain-data.ts';
import type { Run } from '../runs/run.ts';
import { decode, decodeChangeable } from '../storage/stored-value.ts';
import type { WorkflowResult } from './definitions/workflow.ts';

/** What `start`, `get` and `cancel` answer. The result is a copy that the caller may change, even if it holds rows. */
export function workflowResultOf({
  reference,
  status,
  result,
}: Pick<Run, 'reference' | 'status' | 'result'>): WorkflowResult<unknown> {
  const id = reference!;
  if (status === 'pending') return { id, status };
  // Only a tombstone has ended without a result.
  if (result === null) {
    return status === 'done'
      ? withErased({ id, status, erased: true }, 'result')
      : { id, status, erased: true, failure: { step: '', reason: 'erased' } };
  }
  return status === 'done'
    ? { id, status, result: copyData(decodeChangeable(result)) }
    : { id, status, failure: decode(result) };
}

/** Adds a field that throws when it is read, so that nobody takes a value which is gone for `undefined`. */
export function withErased<Answer extends object, Field extends string>(
  answer: Answer,
  field: Field,
): Answer & Record<Field, never> {
  return Object.defineProperty(answer, field, {
    get() {
      throw new BreakwaterError('RUN_ERASED', `The run has ended, but its ${field} is no longer stored.`);
    },
  }) as Answer & Record<Field, never>;
}
