import { type ActionStep, type HistoryStep, isAction, isFault, isWait, type Replay } from './history.ts';

/** Without a step, the same race may need another order, so this many other seeds are tried. */
const OTHER_SEEDS = 3;
const SHORTER_WAITS = [1_000, 15_000, 120_000, 2_700_000, 90_000_000];

/**
 * Leaves out and simplifies steps for as long as the history still fails. `stillFails` gives the history as it really
 * went, which lacks the faults that no longer struck.
 */
export async function shrink<Failed extends Replay>(
  failed: Failed,
  stillFails: (replay: Replay) => Promise<Failed | undefined>,
): Promise<Failed> {
  const tried = new Set<string>();
  const improve = async (best: Failed): Promise<Failed | undefined> => {
    for (const replay of simplerThan(best)) {
      const id = JSON.stringify(replay);
      const found = tried.has(id) ? undefined : await stillFails(replay);
      tried.add(id);
      if (found) return found;
    }
    return undefined;
  };
  for (let best = failed; ;) {
    const better = await improve(best);
    if (!better) return best;
    best = better;
  }
}

/** The likeliest and largest simplifications come first. */
function* simplerThan({ seed, history }: Replay): Generator<Replay> {
  const actions = history.filter(isAction);
  const without = (gone: readonly HistoryStep[]): HistoryStep[] => {
    const numbers = new Set(gone.filter(isAction).map(({ n }) => n));
    const kept = history.filter((step) => !gone.includes(step) && !(isFault(step) && numbers.has(step.of)));
    return kept.map((step, index) => (index === 0 && isAction(step) ? alone(step) : step));
  };
  const singles = history.toReversed().map((step) => without([step]));

  if (history.some(isFault)) yield { seed, history: without(history.filter(isFault)) };
  if (actions.length > 2)
    for (const kept of actions) yield { seed, history: without(actions.filter((step) => step !== kept)) };
  for (const shorter of singles) yield { seed, history: shorter };
  // A fault that has struck a second visit, or a second action, may do the same harm to the first.
  for (const shorter of singles.filter((steps) => steps.some((step) => isFault(step) && step.occurrence > 1)))
    yield {
      seed,
      history: shorter.map((step) =>
        isFault(step) && step.occurrence > 1 ? { ...step, occurrence: step.occurrence - 1 } : step,
      ),
    };
  for (const action of history.length > 2 ? actions : [])
    for (const fault of history.filter(isFault)) {
      const moved = { ...fault, of: fault.of && action.n, occurrence: 1 };
      yield { seed, history: [alone(action), moved] };
      if (moved.fault === 'crash' && moved.when === 'before')
        yield { seed, history: [alone(action), { ...moved, when: 'after' }] };
    }
  for (const [index, step] of history.entries())
    for (const other of history.slice(index + 1)) yield { seed, history: without([step, other]) };
  for (const [index, step] of history.entries())
    for (const simpler of simplerSteps(step)) yield { seed, history: history.with(index, simpler) };
  for (const shorter of singles.filter((steps) => steps.some((step) => 'together' in step)))
    for (let other = 1; other <= OTHER_SEEDS; other += 1) yield { seed: seed + other, history: shorter };
  if (actions.some(({ n }, index) => n !== index + 1)) yield { seed, history: renumbered(history) };
}

function renumbered(history: readonly HistoryStep[]): HistoryStep[] {
  const numberOf = (n: number): number => history.filter(isAction).findIndex((step) => step.n === n) + 1;
  return history.map((step) => {
    if (isAction(step)) return { ...step, n: numberOf(step.n) };
    return isFault(step) ? { ...step, of: numberOf(step.of) } : step;
  });
}

function alone({ action, n }: ActionStep): ActionStep {
  return { action, n };
}

function simplerSteps(step: HistoryStep): HistoryStep[] {
  if (isAction(step)) return step.together ? [alone(step)] : [];
  if (isWait(step)) return SHORTER_WAITS.filter((wait) => wait < step.wait).map((wait) => ({ wait }));
  const { at, of, occurrence } = step;
  const simpler: HistoryStep[] = [];
  if (step.fault === 'late write' || 'downMs' in step || (step.fault === 'crash' && step.when !== 'before'))
    simpler.push({ fault: 'lost answer', symptom: 'reset', at, of, occurrence });
  if (step.fault === 'late write' || (step.fault === 'crash' && step.when === 'during'))
    simpler.push({ fault: 'lost request', symptom: 'reset', at, of, occurrence });
  if ('everyTry' in step) {
    const { everyTry: _, ...once } = step;
    simpler.push(once);
  }
  if ('symptom' in step && step.symptom !== 'reset') simpler.push({ ...step, symptom: 'reset' });
  return simpler;
}
