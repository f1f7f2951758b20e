import { Cascade, type EntityProperty, helper, Reference, UnitOfWork, Utils } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../../core/usage-error.ts';
import { hasChangedValues } from './changed-values.ts';
import { type Fields, isStored, metaOf, recordedState } from './entities.ts';

interface Cascading {
  cascade(entity: object, type: Cascade, ...rest: unknown[]): void;
  merge(entity: object, ...rest: unknown[]): void;
}

const inherited = UnitOfWork.prototype as unknown as Cascading;
const statesBeforeRemoval = new WeakMap<object, Fields | undefined>();

/** An entity is detached if it was loaded or stored outside the unit of work that `em` belongs to. */
export function isDetached(em: EntityManager, entity: object): boolean {
  return (
    isStored(entity) &&
    bindingOf(helper(entity).__em) !== bindingOf(em) &&
    recordedState(entity) !== undefined
  );
}

function bindingOf(em: object | undefined): unknown {
  return (em as { binding?: unknown } | undefined)?.binding;
}

/**
 * Lets a unit of work refer to detached entities, but not write them. Validating them would not be enough, because a
 * retried unit would change the same object twice. A flush doesn't cascade through one either, because its collections
 * gather entities from every unit that refers to it, including failed and running ones.
 */
export function protectDetached(em: EntityManager): void {
  const unit = em.getUnitOfWork(false);
  const cascading = unit as unknown as Cascading;
  cascading.cascade = (entity, type, ...rest) => {
    if (type !== Cascade.PERSIST || !isDetached(em, entity))
      inherited.cascade.call(unit, entity, type, ...rest);
    else if (!unit.getRemoveStack().has(entity))
      refuseIfChanged(em, entity, unit.getPersistStack().has(entity));
  };
  cascading.merge = (entity, ...rest) => {
    if (isDetached(em, entity)) em.persist(entity);
    else inherited.merge.call(unit, entity, ...rest);
  };
}

/**
 * Throws if the entity refers to a changed detached entity. It is needed where changes are computed without a cascade.
 */
export function refuseChangedTargets(em: EntityManager, entity: object): void {
  for (const { name } of metaOf(entity).relations) {
    const value = (entity as Fields)[name];
    const target = Utils.isEntity(value, true) && (Reference.unwrapReference(value) as object);
    if (target && isDetached(em, target)) refuseIfChanged(em, target, false);
  }
}

/**
 * A collection of a two-way relation changes whenever its other side does, so it counts only if the unit persists the
 * entity.
 */
function refuseIfChanged(em: EntityManager, entity: object, isPersisted: boolean): void {
  const isChangedCollection = ({ name, mappedBy, inversedBy }: EntityProperty): boolean => {
    const value = (entity as Fields)[name];
    return Utils.isCollection(value) && value.isDirty() && (isPersisted || !(mappedBy || inversedBy));
  };
  if (hasChangedValues(em, entity) || metaOf(entity).relations.some(isChangedCollection))
    throw detachedEntityError(entity);
}

export function detachedEntityError(entity: object): UsageError {
  const { className } = metaOf(entity);
  return new UsageError(
    `This ${className} was loaded outside this unit of work, so writing it could undo somebody else's update. ` +
      `Load it here with tx.get(${className}, id), and change that one.`,
  );
}

/**
 * Gives the values that a detached entity was read with. They are saved here, because a flush that removes the entity
 * clears them, even if it is then rolled back.
 */
export function stateBeforeRemoval(em: EntityManager, entity: object): Fields | undefined {
  if (isDetached(em, entity)) statesBeforeRemoval.set(entity, recordedState(entity));
  return statesBeforeRemoval.get(entity);
}
