import type { Run } from './run.ts';

/** A run whose lease has expired this often in a row is probably what crashes the process. */
const MAX_INTERRUPTIONS = 20;

/** Fails a run before its code is called, so that it can't take down one replica after another for ever. */
export function failIfCrashLooping({ interruptions }: Run): void {
  if (interruptions >= MAX_INTERRUPTIONS) throw new Error(`The work was interrupted ${interruptions} times.`);
}
