import type { Runtime } from '../../core/runtime.ts';
import { inBackground } from './in-background.ts';

export type StopRepeating = () => Promise<void>;

/** Runs `work` now, and again `pauseMs` after each end, whether it failed or not. */
export function repeat(
  runtime: Runtime,
  source: string,
  pauseMs: number,
  work: () => Promise<unknown>,
): StopRepeating {
  let stopped = false;
  let stopTimer = (): void => {};
  let running = round();

  async function round(): Promise<void> {
    await inBackground(runtime, source, work);
    if (!stopped) stopTimer = runtime.clock.after(pauseMs, () => void (running = round()));
  }

  return () => {
    stopped = true;
    stopTimer();
    return running;
  };
}
