import type { Cancellation } from '../core/cancellation.ts';
import type { Clock } from '../core/clock.ts';

/** Calls `giveUp` after `ms` or on cancellation, whichever is first. Returns the function that disarms it. */
export function limitWait(
  clock: Clock,
  ms: number,
  cancellation: Cancellation | undefined,
  giveUp: () => void,
): () => void {
  const fire = (): void => {
    disarm();
    giveUp();
  };
  const limitMs = cancellation?.reason ? 0 : ms;
  const stopTimer = limitMs < Infinity ? clock.after(limitMs, fire) : undefined;
  const stopListening = cancellation?.onCancel(fire);
  const disarm = (): void => {
    stopTimer?.();
    stopListening?.();
  };
  return disarm;
}

/** Sleeps for `ms`, or until the cancellation. */
export function pause(clock: Clock, ms: number, cancellation: Cancellation): Promise<void> {
  return new Promise((resolve) => void limitWait(clock, ms, cancellation, resolve));
}

/** Gives the work's result, or undefined after `ms` or on cancellation. The work itself goes on. */
export function waitFor<T>(
  work: Promise<T>,
  clock: Clock,
  ms: number,
  cancellation: Cancellation,
): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const disarm = limitWait(clock, ms, cancellation, () => resolve(undefined));
    work.finally(disarm).then(resolve, reject);
  });
}
