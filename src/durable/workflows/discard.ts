import type { Journal } from '../runs/journal/journal.ts';
import type { Release, Run } from '../runs/run.ts';
import { encodeLoosely } from '../storage/stored-value.ts';
import type { Failure } from './definitions/step-options.ts';
import { DEFAULT_RETENTION_MS, type Workflow } from './definitions/workflow.ts';
import type { WorkflowFacts } from './storage/run-finder.ts';
import { parseEntryName } from './storage/step-entry.ts';

/** Ends a run that no code can continue, without undoing anything. Its journal stays, as a record of what it had done. */
export function discarding(journal: Journal, workflows: readonly Workflow[]): Release {
  const { status, step } = journal.run;
  for (const entry of journal.entries.values()) {
    if (entry.status === 'started' && parseEntryName(entry.name)?.direction === 'late')
      journal.put({ ...entry, status: 'done' });
  }
  if (status !== 'pending') return {};
  const failure: Failure = { step: parseEntryName(step ?? '')?.step ?? '', reason: 'discarded' };
  journal.description = '';
  const retentionMs = retentionMsOf(journal.run, workflows);
  const facts: WorkflowFacts = { ...journal.run.facts, retentionMs };
  return { status: 'undone', result: encodeLoosely(failure), facts, keepMs: retentionMs };
}

/** If the run's version is gone, the newest version decides, as it does in the clean-up. */
function retentionMsOf({ name, version }: Run, workflows: readonly Workflow[]): number {
  const versions = workflows.filter((each) => each.name === name).sort((a, b) => b.version - a.version);
  return (
    (versions.find((each) => each.version === version) ?? versions[0])?.retentionMs ?? DEFAULT_RETENTION_MS
  );
}
