import type { Run } from './run.ts';

/** Work that was interrupted this often in a row is probably what kills the process. */
const MAX_INTERRUPTIONS = 20;

export function failIfCrashLooping({ interruptions }: Run): void {
  if (interruptions >= MAX_INTERRUPTIONS) throw new Error(`The work was interrupted ${interruptions} times.`);
}
