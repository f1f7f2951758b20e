import { isShared } from './connections/failures.ts';

export interface Waiter {
  reject(error: unknown): void;
}

/**
 * Runs the members together. If one of them makes that fail, it bisects them, so that only the member at fault is
 * rejected.
 */
export async function isolateFailures<Member extends Waiter>(
  members: readonly Member[],
  run: (members: readonly Member[]) => Promise<void>,
): Promise<void> {
  try {
    await run(members);
  } catch (error) {
    if (members.length === 1 || isShared(error)) return members.forEach((member) => member.reject(error));
    const half = Math.ceil(members.length / 2);
    await isolateFailures(members.slice(0, half), run);
    await isolateFailures(members.slice(half), run);
  }
}
