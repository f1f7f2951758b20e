import { type Fields, findMeta } from '../entities.ts';

/** A property with an `onUpdate` hook, and what it held before the hook ran. */
export type HookedValue = readonly [owner: Fields, name: string, value: unknown];

/**
 * Saves the values that `onUpdate` hooks will overwrite. Computing a change set runs those hooks, so without a restore
 * a counter would go up twice when a change set is computed twice.
 */
export function hookedValues(entities: readonly object[], found?: HookedValue[]): HookedValue[] | undefined {
  for (const entity of entities) {
    for (const { name, onUpdate } of findMeta(entity)?.updateHookProps ?? []) {
      const value = (entity as Fields)[name];
      if (onUpdate) (found ??= []).push([entity as Fields, name, value]);
      else if (value) found = hookedValues(Array.isArray(value) ? value : [value], found);
    }
  }
  return found;
}

export function restoreHookedValues(values: readonly HookedValue[] | undefined): void {
  for (const [owner, name, value] of values ?? []) if (owner[name] !== value) owner[name] = value;
}
