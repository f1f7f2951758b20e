import { type EntityMetadata, Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { type Fields, isLoaded, metaOf, recordedState, storedState } from './entities.ts';

/** Tells whether the entity has changes to its own row. Collections don't count. */
export function hasChangedValues(em: EntityManager, entity: object): boolean {
  const recorded = recordedState(entity);
  if (!recorded) return true;
  const meta = metaOf(entity);
  const state = storedState(em, entity);
  return isLoaded(entity)
    ? !em.getComparator().matching(meta.class, recorded, state)
    : isReferenceChanged(meta, recorded, state);
}

function isReferenceChanged({ primaryKeys, root }: EntityMetadata, recorded: Fields, state: Fields): boolean {
  const isKnown = (name: string): boolean => primaryKeys.includes(name) || name === root.discriminatorColumn;
  return Object.keys(state).some((name) => !isKnown(name) && !Utils.equals(state[name], recorded[name]));
}
