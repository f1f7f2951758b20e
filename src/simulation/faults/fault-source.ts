import { pick } from '../draw-actions.ts';
import type { ActionStep, FaultAddress, FaultStep } from '../history.ts';
import { type SiteKind, VARIANTS } from './fault-variants.ts';

/** A place at which a fault can strike. */
export interface Site extends FaultAddress {
  readonly kind: SiteKind;
  /** For an upstream, the longest outage that its declared key lifetimes cover. */
  readonly longestMs?: number | undefined;
}

/** Says which fault, if any, strikes at each place that a history comes to. */
export type FaultSource = (site: Site) => FaultStep | undefined;

/** A fault at a write finds more bugs than one at a commit, of which there are also many more. */
const WEIGHTS: Record<SiteKind, number> = {
  commit: 1,
  read: 2,
  write: 6,
  idempotentWrite: 6,
  webhook: 7,
  'sent webhook': 5,
  request: 3,
};
/** How many faults a history aims at. It gets at most one more. */
const FAULTS_PER_HISTORY = [0, 1, 1, 1, 1, 2, 2, 2, 3, 4];
/** Recovery code is the least tested, so work that has had a fault is more likely to get the next. */
const RECOVERY_FACTOR = 2;
const HIGHEST_CHANCE = 0.7;

export function listedFaults(faults: readonly FaultStep[]): FaultSource {
  return ({ at, of, occurrence }) =>
    faults.find((fault) => fault.at === at && fault.of === of && fault.occurrence === occurrence);
}

/**
 * Draws faults while a history runs, so that each of them strikes. It remembers what earlier histories have tried, and
 * prefers the places and the faults that have had the fewest turns.
 */
export class FaultExplorer {
  /** For each place, how often each of its variants has been drawn. */
  readonly #tried = new Map<string, { readonly weight: number; readonly counts: number[] }>();

  /** The weights of all places that have been passed, and the actions that led there. They start from a guess. */
  readonly #passed = { weight: 15, actions: 1 };

  forHistory(random: () => number, actions: readonly ActionStep[]): FaultSource {
    const wanted = pick(random, FAULTS_PER_HISTORY);
    const rate = wanted / ((actions.length * this.#passed.weight) / this.#passed.actions);
    this.#passed.actions += actions.length;
    let left = wanted + 1;
    let hasLongOutage = false;
    const struck = new Set<number>();
    return ({ kind, longestMs = 0, ...address }) => {
      const place = `${actions.find(({ n }) => n === address.of)?.action} ${address.at}`;
      const weight = WEIGHTS[kind];
      this.#passed.weight += weight / address.occurrence;
      let tried = this.#tried.get(place);
      if (!tried) this.#tried.set(place, (tried = { weight, counts: VARIANTS[kind].map(() => 0) }));
      const novelty = ((1 + this.#meanLoad()) / (1 + loadOf(tried))) ** 2;
      const chance =
        (rate * weight * novelty * (struck.has(address.of) ? RECOVERY_FACTOR : 1)) / address.occurrence;
      if (left === 0 || random() >= Math.min(chance, HIGHEST_CHANCE)) return undefined;
      left -= 1;
      struck.add(address.of);
      const scores = tried.counts.map((count) => count + 2 * random());
      const index = scores.indexOf(Math.min(...scores));
      tried.counts[index]! += 1;
      // Two long outages together would outlast a key.
      const fault = VARIANTS[kind][index]!(random, hasLongOutage ? Math.ceil(longestMs / 50) : longestMs);
      hasLongOutage ||= 'downMs' in fault || ('ms' in fault && fault.ms === longestMs);
      return { ...fault, ...address };
    };
  }

  #meanLoad(): number {
    return this.#tried.values().reduce((sum, tried) => sum + loadOf(tried), 0) / this.#tried.size;
  }
}

function loadOf({ weight, counts }: { weight: number; counts: readonly number[] }): number {
  return counts.reduce((sum, count) => sum + count, 0) / weight;
}
