import type { Runtime } from '../../core/runtime.ts';
import { createScope, runInScope } from '../../core/scope.ts';
import { hasCode } from '../failure.ts';

/**
 * Runs the engine's own work, which nobody waits for, in a new scope. It never rejects. The scope has no
 * deadline, as it must still store a result after a long run; each of its statements has its own limits.
 */
export async function inBackground(
  runtime: Runtime,
  source: string,
  work: () => Promise<unknown>,
): Promise<void> {
  try {
    await runInScope(createScope(runtime, { background: true, deadline: Infinity }), work);
  } catch (error) {
    reportFailure(runtime, source, error);
  }
}

/**
 * Reports a failure that no caller waits for. Database outages are left out, because the database layer reports each
 * once.
 */
export function reportFailure(runtime: Runtime, source: string, error: unknown): void {
  if (hasCode(error, 'DATABASE_BUSY', 'OUTCOME_UNKNOWN')) return;
  runtime.events.emit('background.failed', { source, error });
}
