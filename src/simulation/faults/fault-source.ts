import { drawActions, drawLifeCycle, pick } from '../draw-actions.ts';
import { type FaultAddress, type FaultStep, isAction } from '../history.ts';
import { takeTarget, type Place, type Route } from './fault-targets.ts';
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
/** A history that has a target, or is about time, is left to that more often. */
const FEW_FAULTS = [0, 0, 1];
const MOST_FAULTS = 5;
/** One history in this many has a target. */
const TARGET_EVERY = 3;
/** Of the others, one in this many is about the passing of time. */
const LIFE_CYCLE_EVERY = 7;
/** Recovery code is the least tested, so work that has had a fault is more likely to get the next. */
const RECOVERY_FACTOR = 2;
const HIGHEST_CHANCE = 0.7;

export function listedFaults(faults: readonly FaultStep[]): FaultSource {
  return (site) => faults.find((fault) => isAt(fault, site));
}

/**
 * Draws histories. Their faults are drawn while they run, so that each of them strikes, and the places and faults that
 * have had the fewest turns are preferred. Some histories follow an earlier one to a place, and try a rare fault there.
 */
export class FaultExplorer {
  readonly #actions: readonly string[];
  readonly #places = new Map<string, Place>();
  /** The weights of all places that have been passed, and the actions that led there. They start from a guess. */
  readonly #passed = { weight: 15, actions: 1 };
  #histories = 0;

  constructor(actions: readonly string[]) {
    this.#actions = actions;
  }

  drawHistory(random: () => number): Pick<Route, 'seed' | 'steps'> & { faults: FaultSource } {
    this.#histories += 1;
    const target =
      this.#histories % TARGET_EVERY === 0 ? takeTarget(random, [...this.#places.values()]) : undefined;
    const draw = this.#histories % LIFE_CYCLE_EVERY === 0 ? drawLifeCycle : drawActions;
    const steps = target?.steps ?? draw(random, this.#actions);
    const wanted = pick(random, target || draw === drawLifeCycle ? FEW_FAULTS : FAULTS_PER_HISTORY);
    const seed = target?.seed ?? Math.floor(random() * 1e6);
    const actions = steps.filter(isAction);
    const rate = wanted / ((actions.length * this.#passed.weight) / this.#passed.actions);
    this.#passed.actions += actions.length;
    const drawn: FaultStep[] = [];
    const most = Math.min(wanted + 1 + (target?.faults.length ?? 0), MOST_FAULTS);
    const passed = new Set<Place>();
    let hasLongOutage = false;
    let ahead = target;

    const faults: FaultSource = (site) => {
      const { kind, longestMs = 0, ...address } = site;
      const place = this.#placeOf(`${actions.find(({ n }) => n === site.of)?.action} ${site.at}`, kind);
      this.#passed.weight += place.weight / site.occurrence;
      if (!target && !passed.has(place) && drawn.length < MOST_FAULTS) {
        const route = { seed, steps, faults: [...drawn], address };
        for (const { routes } of place.variants) routes.push(route);
      }
      passed.add(place);
      const strike = (index: number): FaultStep => {
        place.variants[index]!.tries += 1;
        // Two long outages together would outlast a key.
        const limitMs = hasLongOutage ? Math.ceil(longestMs / 50) : longestMs;
        return { ...VARIANTS[kind][index]!(random, limitMs), ...address };
      };

      let fault: FaultStep | undefined;
      if (ahead && isAt(ahead.address, site)) [fault, ahead] = [strike(ahead.variant), undefined];
      else if (ahead) fault = listedFaults(ahead.faults)(site);
      else if (drawn.length < most) {
        const novelty = ((1 + this.#meanLoad()) / (1 + loadOf(place))) ** 2;
        const recovery = drawn.some(({ of }) => of === site.of) ? RECOVERY_FACTOR : 1;
        const chance = (rate * place.weight * novelty * recovery) / site.occurrence;
        if (random() < Math.min(chance, HIGHEST_CHANCE)) {
          const scores = place.variants.map(({ tries }) => tries + 2 * random());
          fault = strike(scores.indexOf(Math.min(...scores)));
        }
      }
      if (!fault) return undefined;
      drawn.push(fault);
      hasLongOutage ||= 'downMs' in fault || ('ms' in fault && fault.ms === longestMs);
      return fault;
    };
    return { seed, steps, faults };
  }

  #placeOf(name: string, kind: SiteKind): Place {
    let place = this.#places.get(name);
    if (!place) {
      const variants = VARIANTS[kind].map((variant) => ({
        kind: variant(() => 0, 0).fault,
        tries: 0,
        routes: [],
      }));
      this.#places.set(name, (place = { weight: WEIGHTS[kind], variants }));
    }
    return place;
  }

  #meanLoad(): number {
    return this.#places.values().reduce((sum, place) => sum + loadOf(place), 0) / this.#places.size;
  }
}

function isAt(one: FaultAddress, other: FaultAddress): boolean {
  return one.at === other.at && one.of === other.of && one.occurrence === other.occurrence;
}

function loadOf({ weight, variants }: Place): number {
  return variants.reduce((sum, { tries }) => sum + tries, 0) / weight;
}
