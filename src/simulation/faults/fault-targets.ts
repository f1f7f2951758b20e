import { pick } from '../draw-actions.ts';
import type { ActionStep, FaultAddress, FaultKind, FaultStep, WaitStep } from '../history.ts';

/** How a history has come to a place. The same seed, steps and faults lead there again. */
export interface Route {
  readonly seed: number;
  readonly steps: readonly (ActionStep | WaitStep)[];
  readonly faults: readonly FaultStep[];
  readonly address: FaultAddress;
}

/** What is known of one place, such as an action's call of an operation. */
export interface Place {
  readonly weight: number;
  readonly variants: readonly PlaceVariant[];
}

/** A fault that can strike at a place. */
interface PlaceVariant {
  readonly kind: FaultKind['fault'];
  tries: number;
  /** The routes to the place on which this fault has not been aimed for yet. */
  readonly routes: Route[];
}

export interface Target extends Route {
  /** The index of the variant that is to strike at the end of the route. */
  readonly variant: number;
}

/**
 * Takes the fault that has had the smallest share so far, both of its kind in the whole program and at its place. Chance
 * alone favours the kinds that have many places, and the places that most histories pass.
 */
export function takeTarget(random: () => number, places: readonly Place[]): Target | undefined {
  const triesByKind = new Map<string, number>();
  for (const { kind, tries } of places.flatMap(({ variants }) => variants))
    triesByKind.set(kind, (triesByKind.get(kind) ?? 0) + tries);
  let best: { routes: Route[]; variant: number; share: number } | undefined;
  for (const { variants } of places)
    for (const [variant, { kind, tries, routes }] of variants.entries()) {
      const share = (1 + triesByKind.get(kind)!) ** 2 * (1 + tries + random());
      if (routes.length > 0 && share < (best?.share ?? Infinity)) best = { routes, variant, share };
    }
  if (!best) return undefined;
  const { routes, variant } = best;
  // On a plain route, the fault's effect is less likely to be hidden by another's.
  const [one, other] = [pick(random, routes), pick(random, routes)];
  const length = ({ steps, faults }: Route): number => steps.length + 2 * faults.length;
  const route = length(one) <= length(other) ? one : other;
  routes.splice(routes.indexOf(route), 1);
  return { ...route, variant };
}
