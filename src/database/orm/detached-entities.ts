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

/** Whether it was loaded or stored outside the unit of work that `em` belongs to. */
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
 * Lets a unit of work refer to kept entities, and write none. A check for staleness would not do: a unit that runs
 * again would make its change to the same object twice. Nor does a flush look behind one, as its collections gather
 * the entities of every unit that refers to it, failed and running ones too.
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

/** For an entity whose changes are worked out without a cascade. */
export function refuseChangedTargets(em: EntityManager, entity: object): void {
  for (const { name } of metaOf(entity).relations) {
    const value = (entity as Fields)[name];
    const target = Utils.isEntity(value, true) && (Reference.unwrapReference(value) as object);
    if (target && isDetached(em, target)) refuseIfChanged(em, target, false);
  }
}

/** A side of a relation changes with the other, which is written. So it counts only if the unit asks to save it. */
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

/** What a kept entity was read with. A flush that removes it forgets that, even if it is then rolled back. */
export function stateBeforeRemoval(em: EntityManager, entity: object): Fields | undefined {
  if (isDetached(em, entity)) statesBeforeRemoval.set(entity, recordedState(entity));
  return statesBeforeRemoval.get(entity);
}
