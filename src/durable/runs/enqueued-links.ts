import type { Transaction } from '../../database/transaction.ts';
import type { Run, RunLink } from './run.ts';

const MOST_NOTED = 20;

const noted = new WeakMap<Transaction, RunLink[]>();

export function noteEnqueued(tx: Transaction, { id, kind, name }: Run): void {
  const links = noted.get(tx) ?? [];
  if (links.length < MOST_NOTED) noted.set(tx, [...links, { id, kind, name }]);
}

/** The first runs that this unit of work has enqueued. A task that is done leaves no trace of its own. */
export function enqueuedIn(tx: Transaction): readonly RunLink[] | undefined {
  return noted.get(tx);
}
