// Simulates each mistake and its right twin, and prints what happened as JSON. It is a process of its own, because the
// embedded database runs twice as fast without jest.
import { simulate, type SimulationFailure } from 'breakwater/testing';
import { mistakes } from './mistakes.ts';

export interface Trial {
  readonly failure?: Pick<SimulationFailure, 'message' | 'history' | 'seed' | 'replay'>;
  readonly twinsFailure?: string;
}

const [seed, twinHistories, ...names] = process.argv.slice(2);
const trials: Record<string, Trial> = {};
for (const name of names) {
  const mistake = mistakes[name]!;
  const failure = await simulate({ seed: Number(seed), ...mistake.program(true) }).then(
    () => undefined,
    ({ message, history, seed, replay }: SimulationFailure) => ({ message, history, seed, replay }),
  );
  // The twin gets at least the histories that have shown the mistake.
  const histories = Math.max(
    Number(twinHistories),
    Number(/^History (\d+)/.exec(failure?.message ?? '')?.[1] ?? 0),
  );
  const twinsFailure = await simulate({ seed: Number(seed), ...mistake.program(false), histories }).then(
    () => undefined,
    (error: Error) => error.stack,
  );
  trials[name] = { failure, twinsFailure };
}
console.log(JSON.stringify(trials));
