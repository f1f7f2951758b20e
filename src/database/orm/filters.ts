import {
  computeRlsFilterVariables,
  EntityManager as CoreManager,
  type EntityMetadata,
  type EntityProperty,
  type FilterDef,
  type FilterQuery,
  findRlsFilterDefs,
  QueryHelper,
} from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { UsageError } from '../../core/usage-error.ts';
import { isPlainObject } from '../../core/values/plain-data.ts';
import { isToOne } from './entities.ts';

/** MikroORM's filters by name: on, off, or on with these arguments. */
export type FilterSwitches = Readonly<Record<string, boolean | Readonly<Record<string, unknown>>>>;

export type Condition = FilterQuery<object>;

export type Access = 'read' | 'update' | 'delete';

const NONE: FilterSwitches = {};

type Definitions = Record<string, FilterDef>;

export interface ActiveFilter {
  readonly name: string;
  readonly strict: boolean;
  /** True if the filter belongs to a parent, and not to the entity itself. */
  readonly ofParent?: boolean;
  /** True if the filter is a function. It may depend on the time or the caller, so it is evaluated for each call. */
  readonly computed: boolean;
  condition(type: Access): Condition | Promise<Condition>;
}

/**
 * Collects the filters of the configuration, of `em.addFilter` and of the entity, in MikroORM's order of precedence.
 */
function definitionsFor(em: EntityManager, meta: EntityMetadata): Definitions[] {
  const found: Definitions[] = [];
  // An entity manager's filters are private, but `applyFilters` passes them to `getActiveFilters` before its first
  // await.
  const original = Object.getOwnPropertyDescriptor(QueryHelper, 'getActiveFilters')!;
  QueryHelper.getActiveFilters = (_meta, _options, definitions) => (found.push(definitions), []);
  try {
    void CoreManager.prototype.applyFilters.call(em, meta.class, {}, {}, 'read');
  } finally {
    Object.defineProperty(QueryHelper, 'getActiveFilters', original);
  }
  return found;
}

function filterNames(em: EntityManager, meta: EntityMetadata): string[] {
  return definitionsFor(em, meta).flatMap(Object.keys);
}

/** The switches whose filter names have been checked already. */
const wellSpelt = new WeakSet<FilterSwitches>();

/** MikroORM ignores a misspelt filter, which would show one tenant the rows of all. */
function assertKnown(em: EntityManager, meta: EntityMetadata, switches: FilterSwitches): void {
  if (wellSpelt.has(switches)) return;
  const isKnown = (name: string): boolean =>
    [...em.getMetadata().getAll().values()].some(({ filters }) => name in filters) ||
    filterNames(em, meta).includes(name);
  const unknown = Object.keys(switches).find((name) => !isKnown(name));
  if (unknown) throw new UsageError(`db.with() names the filter "${unknown}", which no entity has.`);
  wellSpelt.add(switches);
}

export function activeFilters(
  em: EntityManager,
  meta: EntityMetadata,
  switches: FilterSwitches,
): ActiveFilter[] {
  const active = new Map<string, ActiveFilter>();
  for (const definitions of definitionsFor(em, meta)) {
    for (const { name, cond, strict = false, args: takesArguments } of QueryHelper.getActiveFilters(
      meta,
      switches,
      definitions,
    )) {
      if (active.has(name)) continue;
      const condition: ActiveFilter['condition'] = (type) => {
        if (typeof cond !== 'function') return cond as Condition;
        const given = isPlainObject(switches[name]) ? switches[name] : em.getFilterParams(name);
        if (!given && cond.length > 0 && takesArguments !== false)
          throw new Error(`No arguments provided for filter '${name}'`);
        return cond(given, type, em, undefined, meta.className) as Condition;
      };
      active.set(name, { name, strict, computed: typeof cond === 'function', condition });
    }
  }
  return [...active.values()];
}

/** Gives the settings that the policies of `rls` filters read, as `em.setFilterParams` would set them. */
export function variablesOfFilters(em: EntityManager, switches: FilterSwitches): Record<string, unknown> {
  const variables = {};
  for (const [name, given] of Object.entries(switches))
    if (isPlainObject(given))
      Object.assign(variables, computeRlsFilterVariables(findRlsFilterDefs(em.getMetadata(), name), given));
  return variables;
}

/** Turns a condition on a relation's target entity into a condition on the relation's own property. */
export type Reach = (relation: EntityProperty, condition: Condition) => unknown;

// MikroORM applies a condition on the target's primary key to the relation's column, even if that column refers to
// another key. Naming that other key as well forces a join.
const byJoin: Reach = ({ targetKey }, condition) =>
  targetKey ? { $and: [condition], [targetKey]: { $ne: null } } : condition;

/** Gives the filters of the entity's required parents. As in `em.find`, a row is hidden if such a parent is. */
export function parentFilters(
  em: EntityManager,
  meta: EntityMetadata,
  switches: FilterSwitches,
  reach: Reach = byJoin,
): ActiveFilter[] {
  if (!em.config.get('filtersOnRelations') || !em.config.get('autoJoinRefsForFilters')) return [];
  const owned = meta.relations.filter(
    (prop) => isToOne(prop) && prop.owner && !prop.polymorphic && !prop.embedded,
  );
  return owned.flatMap((relation) => {
    const { name, nullable, targetMeta, filters: override } = relation;
    const through = (condition: Condition): Condition => {
      if (Reflect.ownKeys(condition as object).length === 0) return condition;
      const passes = { [name]: reach(relation, condition) };
      return nullable ? { $or: [{ [name]: null }, passes] } : passes;
    };
    return activeFilters(em, targetMeta!, overrideSwitches(em, targetMeta!, switches, override))
      .filter(({ strict }) => strict || !nullable)
      .map((filter): ActiveFilter => ({
        ...filter,
        ofParent: true,
        condition(type) {
          const condition = filter.condition(type);
          return condition instanceof Promise ? condition.then(through) : through(condition);
        },
      }));
  });
}

/** Gives all the filters that decide whether a row of this entity is visible. */
export function filtersOf(
  em: EntityManager,
  meta: EntityMetadata,
  switches: FilterSwitches = NONE,
): ActiveFilter[] {
  assertKnown(em, meta, switches);
  return [...activeFilters(em, meta, switches), ...parentFilters(em, meta, switches)];
}

/**
 * A tenant's filter is one that `db.with` gives arguments to, and writes must pass it. A filter that is merely on, as
 * for soft deletes, only hides rows.
 */
export function isTenantFilter(switches: FilterSwitches | undefined, name: string): boolean {
  return typeof switches?.[name] === 'object' && switches[name] !== null;
}

/** Evaluates the filters. The result is a promise only if one of them is async. */
export function conditionsOf(
  filters: readonly ActiveFilter[],
  type: Access = 'read',
): Condition[] | Promise<Condition[]> {
  const conditions = filters.map((filter) => filter.condition(type));
  return conditions.some((each) => each instanceof Promise)
    ? Promise.all(conditions.map(async (each) => each))
    : (conditions as Condition[]);
}

/**
 * Applies a call's or a relation's `filters` option over the lens's. A plain `false` turns off the default filters, but
 * never a tenant's.
 */
export function overrideSwitches(
  em: EntityManager,
  meta: EntityMetadata,
  switches: FilterSwitches,
  override: unknown,
): FilterSwitches {
  assertKnown(em, meta, switches);
  if (override === false)
    return { ...Object.fromEntries(filterNames(em, meta).map((name) => [name, false])), ...switches };
  const named = Array.isArray(override)
    ? override.map((name) => [name, true])
    : Object.entries(override ?? {});
  const merged = { ...switches };
  for (const [name, value] of named as [string, FilterSwitches[string]][])
    if (value !== true || !merged[name]) merged[name] = value;
  return merged;
}
