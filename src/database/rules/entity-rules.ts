import type { EntitySchema } from '@mikro-orm/core';
import type { Fields } from '../orm/entities.ts';

/** How an entity is about to be written. */
export interface WriteDetails {
  readonly created: boolean;
  readonly changed: (property: string) => boolean;
}

interface EntityRules {
  invariant?: (entity: object) => void;
  /** Updates bookkeeping properties such as the revision, and gives their names if it changed any. */
  stamp?: (entity: Fields, write: WriteDetails) => readonly string[] | undefined;
}

/** A `defineEntity` schema, or an entity's class. */
export type EntityDefinition<Entity> = EntitySchema<Entity, never> | { readonly prototype: Entity };

// Rules are stored on the prototype, so that subclasses inherit them and no registry is needed.
const RULES = Symbol('breakwater.rules');

export function rulesOf(entity: object): EntityRules | undefined {
  return (entity as { [RULES]?: EntityRules })[RULES];
}

export function addRules<Entity>(definition: EntityDefinition<Entity>, rules: EntityRules): void {
  const prototype = prototypeOf(definition);
  Object.defineProperty(prototype, RULES, { value: { ...rulesOf(prototype), ...rules }, configurable: true });
}

/**
 * Declares a rule that every state of the entity must satisfy. `check` runs after each change, throws an error of your
 * own to refuse it, and must send no SQL.
 */
export function invariant<Entity>(
  definition: EntityDefinition<Entity>,
  check: (entity: Entity) => void,
): void {
  const earlier = rulesOf(prototypeOf(definition))?.invariant;
  addRules(definition, {
    invariant(entity) {
      earlier?.(entity);
      check(entity as Entity);
    },
  });
}

export function enforceRules(entity: object, write: WriteDetails): readonly string[] | undefined {
  const rules = rulesOf(entity);
  rules?.invariant?.(entity);
  return rules?.stamp?.(entity as Fields, write);
}

function prototypeOf<Entity>(definition: EntityDefinition<Entity>): object {
  return ('prototype' in definition ? definition : definition.meta.class).prototype as object;
}
