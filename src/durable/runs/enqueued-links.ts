import type { Transaction } from '../../database/transaction.ts';
import type { Run, RunLink } from './run.ts';

const MAX_NOTED = 20;

const noted = new WeakMap<Transaction, RunLink[]>();

export function noteEnqueued(tx: Transaction, { id, kind, name }: Run): void {
  const links = noted.get(tx) ?? [];
  if (links.length < MAX_NOTED) noted.set(tx, [...links, { id, kind, name }]);
}

/**
 * Links to the first runs that a unit of work has enqueued. A step stores them for its history, because a finished
 * task is deleted.
 */
export function enqueuedIn(tx: Transaction): readonly RunLink[] | undefined {
  return noted.get(tx);
}
