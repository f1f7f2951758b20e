import { hash } from 'node:crypto';
import type { PendingWrite, WriteOutcome, WriteTerms } from '../../core/write-journal.ts';
import { decode, encodeLoosely } from '../stored-value.ts';

/** An upstream write in a journal. Without `outcome` it is only an intent: it may or may not have worked. */
export interface WriteEntry {
  readonly kind: 'intent' | 'done' | 'refused';
  readonly input: string;
  readonly provider: string;
  readonly outcome?: string;
}

/** Where one write's entry is kept. */
export interface WriteRecord {
  put(entry: WriteEntry): Promise<void>;
  remove(): Promise<void>;
}

export function labelOf(write: PendingWrite): string {
  return `${write.upstream}.${write.operation}`;
}

export function inputOf(write: PendingWrite): string {
  return hash('sha256', encodeLoosely([labelOf(write), write.idempotencyKey ?? write.input]), 'base64url');
}

/** A write with other input than before may be the same one or a new one, so nobody knows how it ended. */
export function replayedOutcome(write: PendingWrite, input: string, earlier: WriteEntry): WriteOutcome {
  if (earlier.outcome !== undefined && earlier.input === input) return decode(earlier.outcome);
  return { kind: 'unknown', upstream: write.upstream, provider: earlier.provider };
}

/** Stores the intent, sends, and stores the outcome. */
export async function sendRecorded(
  write: PendingWrite,
  input: string,
  record: WriteRecord,
  terms: WriteTerms = {},
): Promise<WriteOutcome> {
  let intended = false;
  const beforeSend = (provider: string): Promise<void> => {
    intended = true;
    return record.put({ kind: 'intent', input, provider });
  };
  // Where the record can't be brought up to date the intent stays, which errs on the side of not repeating.
  const outcome = await write.send({ ...terms, beforeSend }).catch(async (error: unknown) => {
    if (intended && !terms.unknownBefore) await record.remove().catch(() => {});
    throw error;
  });
  if (outcome.kind !== 'unknown') {
    const { kind, provider } = outcome;
    await record.put({ kind, input, provider, outcome: encodeLoosely(outcome) }).catch(() => {});
  }
  return outcome;
}
