import type { Failure, HistoryStep, Replay } from './history.ts';
import type { Outcome } from './run-history.ts';
import { tell } from './story.ts';

/** The error with which `simulate` rejects. Its message tells the shortest history that still fails. */
export class SimulationFailure extends Error {
  override readonly name = 'SimulationFailure';
  /** The actions, waits and faults of that history. */
  readonly history: readonly HistoryStep[];
  /** With the same other options, this seed finds the same history again. */
  readonly seed: number;
  /** Give this as the option `replay` to run only that history. */
  readonly replay: Replay;

  constructor(seed: number, outcome: Outcome, { message, cause, blames }: Failure, heading: string) {
    const replay = { seed: outcome.seed, history: outcome.history, ...(blames && { blames }) };
    const story = tell(outcome.events, outcome.history).map((line) => `  ${line}`);
    const parts = [
      heading,
      story.join('\n') || '  (no action at all)',
      message,
      `To run only this history, add this option:\n  replay: ${JSON.stringify(replay)},`,
    ];
    super(parts.join('\n\n'), cause === undefined ? undefined : { cause });
    this.history = outcome.history;
    this.seed = seed;
    this.replay = replay;
  }
}
