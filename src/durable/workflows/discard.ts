import type { Journal } from '../runs/journal/journal.ts';
import type { Release } from '../runs/run.ts';
import { encodeLoosely } from '../storage/stored-value.ts';
import type { Failure } from './definitions/step-options.ts';
import { DEFAULT_RETENTION_MS } from './definitions/workflow.ts';
import { parseEntryName } from './storage/step-entry.ts';

/** Ends a run that no code can continue, without undoing anything. Its journal stays, as a record of what it had done. */
export function discarding(journal: Journal): Release {
  const { status, step } = journal.run;
  for (const entry of journal.entries.values()) {
    if (entry.status === 'started' && parseEntryName(entry.name)?.direction === 'late')
      journal.put({ ...entry, status: 'done' });
  }
  if (status !== 'pending') return {};
  const failure: Failure = { step: parseEntryName(step ?? '')?.step ?? '', reason: 'discarded' };
  journal.description = '';
  return { status: 'undone', result: encodeLoosely(failure), keepMs: DEFAULT_RETENTION_MS };
}
