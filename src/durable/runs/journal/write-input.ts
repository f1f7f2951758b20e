import { randomUUID } from 'node:crypto';
import { copyData } from '../../../core/values/plain-data.ts';
import type { PendingWrite } from '../../../core/write-journal.ts';
import { digest } from '../../storage/digest.ts';
import { encodeLoosely, isBuiltIn } from '../../storage/stored-value.ts';

/**
 * Hashes by which a repeated upstream write is recognised. They are stored, so the hashes of an input must never
 * change.
 */
export interface WriteInput {
  /** The hash of the operation, together with the call's own idempotency key or else its input. */
  readonly identity: string;
  /** The hash of the call's whole input and its chosen provider. */
  readonly content: string;
}

export function labelOf({ upstream, operation }: PendingWrite): string {
  return `${upstream}.${operation}`;
}

export function inputOf(write: PendingWrite): WriteInput {
  const { idempotencyKey, input, provider, chosenTenant } = write;
  // The same input for another tenant's account is another write.
  const account = chosenTenant === undefined ? [] : [chosenTenant];
  return {
    identity: digest(encodeLoosely([labelOf(write), idempotencyKey ?? input, ...account])),
    content: digest(encodeLoosely([copyData(input, comparable), provider])),
  };
}

/** Whether a write matches a stored intent. A hash that an earlier format didn't store counts as equal. */
export function isSameInput({ identity, content }: Partial<WriteInput>, asked: WriteInput): boolean {
  return (identity ?? asked.identity) === asked.identity && (content ?? asked.content) === asked.content;
}

/** An instance that shows neither JSON nor a field, such as a stream, can't be compared, and so equals nothing. */
function comparable(instance: object): unknown {
  if (isBuiltIn(instance)) return instance;
  const { toJSON } = instance as { toJSON?: unknown };
  if (typeof toJSON === 'function') return toJSON.call(instance) as unknown;
  return Object.keys(instance).length > 0 ? instance : randomUUID();
}
