// MikroORM applies no filter to a query builder or an upsert, and not always those of a row's parents.
import { type EntityMetadata, type EntityName, raw, Utils } from '@mikro-orm/core';
import { type EntityManager, QueryBuilder } from '@mikro-orm/postgresql';
import { BreakwaterError } from '../../core/breakwater-error.ts';
import { UsageError } from '../../core/usage-error.ts';
import {
  type Access,
  type ActiveFilter,
  activeFilters,
  type Condition,
  conditionsOf,
  type FilterSwitches,
  overrideSwitches,
  parentFilters,
} from './filters.ts';
import { type Builder, internalsOf, joinedEntities } from './query-builder.ts';

const ACCESS: Readonly<Record<string, Access>> = {
  INSERT: 'update',
  UPDATE: 'update',
  DELETE: 'delete',
  TRUNCATE: 'delete',
};

const ROW = 'breakwater_row';

function unfilteredBuilder(em: EntityManager, meta: EntityMetadata): Builder {
  return new QueryBuilder(
    meta.class,
    em.getMetadata(),
    em.getDriver(),
    em.getTransactionContext(),
    ROW,
    undefined,
    em,
  ) as never;
}

/** Keeps only the filters that the lens names. Other default filters stay off here, as they do in MikroORM. */
function named(filters: readonly ActiveFilter[], switches: FilterSwitches): ActiveFilter[] {
  return filters.filter(({ name }) => name in switches);
}

/**
 * Gives the parents' filters as subqueries, because a write can't join, and a join would make raw SQL's columns
 * ambiguous.
 */
function ofParents(em: EntityManager, meta: EntityMetadata, switches: FilterSwitches): ActiveFilter[] {
  const filters = parentFilters(em, meta, switches, ({ targetMeta, targetKey }, condition) => ({
    $in: unfilteredBuilder(em, targetMeta!)
      .select((targetKey ?? targetMeta!.primaryKeys) as never)
      .where(condition as never)
      .toRaw(),
  }));
  return named(filters, switches);
}

function ofEntity(
  em: EntityManager,
  meta: EntityMetadata,
  switches: FilterSwitches,
  override?: unknown,
): ActiveFilter[] {
  return named(activeFilters(em, meta, overrideSwitches(em, meta, switches, override)), switches);
}

function ofRows(em: EntityManager, meta: EntityMetadata, switches: FilterSwitches): ActiveFilter[] {
  return [...ofEntity(em, meta, switches), ...ofParents(em, meta, switches)];
}

function atOnce(filters: readonly ActiveFilter[], access: Access): Condition[] {
  return filters.map((filter) => {
    const condition = filter.condition(access);
    if (!(condition instanceof Promise)) return condition;
    condition.catch(() => {});
    throw new UsageError(
      `The filter "${filter.name}" is async, so a query builder can't obey it. Use em.find(), or make it synchronous.`,
    );
  });
}

/**
 * Makes a condition for ON CONFLICT, which can't join. It tests the conflicting row itself, which a new query might not
 * see yet.
 */
function onTheRowHit(em: EntityManager, meta: EntityMetadata, conditions: readonly Condition[]): Condition {
  // For a subtype, MikroORM replaces our ON CONFLICT condition with its own.
  if (meta.root.inheritanceType === 'sti' && meta.discriminatorValue)
    throw new UsageError(
      `An upsert of the subtype ${meta.className} can't obey filters. Load the row, and change or create it.`,
    );
  const sql = unfilteredBuilder(em, meta)
    .select(raw('1') as never)
    .where({ $and: conditions } as never)
    .getFormattedQuery();
  const row = `(select ${em.getPlatform().quoteIdentifier(meta.tableName)}.*)`;
  return {
    [raw(`exists (select from ${row}${sql.slice(sql.indexOf(` as "${ROW}"`))})`.replaceAll('?', '\\?'))]: [],
  };
}

function restrict(em: EntityManager, builder: Builder, switches: FilterSwitches): void {
  const { type, mainAlias, state } = internalsOf(builder);
  const conflict = state.onConflict?.at(-1);
  if (type === 'INSERT' && !(conflict && 'merge' in conflict)) return;
  // A builder that selects from a subquery or a bare table has no entity whose filters could apply.
  const hasEntity = mainAlias.meta && !mainAlias.subQuery;
  const own = hasEntity ? atOnce(ofRows(em, mainAlias.meta, switches), ACCESS[type] ?? 'read') : [];
  if (type === 'TRUNCATE' && own.length > 0)
    throw new UsageError(
      `Truncating ${mainAlias.meta.className} would also delete the rows that its filters hide.`,
    );
  for (const joined of joinedEntities(em, builder))
    joined.restrict(atOnce(ofEntity(em, joined.meta, switches, joined.filters), 'read'));
  if (own.length === 0) return;

  // After onConflict(), a condition replaces the one before it.
  const earlier = conflict?.where;
  builder.andWhere((conflict ? onTheRowHit(em, mainAlias.meta, own) : { $and: own }) as never);
  if (earlier) conflict.where = { $and: [earlier, conflict.where] };
}

/** Runs a builder's INSERT or UPDATE of `data`. */
type RunWrite = (
  meta: EntityMetadata,
  data: unknown,
  run: () => Promise<unknown>,
  isUpdate: boolean,
) => Promise<unknown>;

/** Applies the filters that `switches` names, when the builder makes its SQL. */
export function imposeOnBuilder(
  em: EntityManager,
  builder: Builder,
  switches: FilterSwitches,
  runWrite: RunWrite,
): Builder {
  const getNativeQuery = builder.getNativeQuery.bind(builder);
  const clone = builder.clone.bind(builder);
  const execute = builder.execute.bind(builder) as (...args: unknown[]) => Promise<unknown>;
  builder.execute = ((...args: unknown[]) => {
    const { type, mainAlias, state } = internalsOf(builder);
    if (type !== 'INSERT' && type !== 'UPDATE') return execute(...args);
    return runWrite(mainAlias.meta, state.data, () => execute(...args), type === 'UPDATE');
  }) as never;
  let stage: 'open' | 'finishing' | 'finished' = 'open';
  builder.getNativeQuery = (...args) => {
    if (stage !== 'open') return getNativeQuery(...args);
    restrict(em, builder, switches);
    stage = 'finishing';
    try {
      return getNativeQuery(...args);
    } finally {
      stage = 'finished';
    }
  };
  // Clones that MikroORM makes while building SQL keep our conditions. Any other clone may replace them, so it is
  // filtered anew.
  builder.clone = ((...args: Parameters<typeof clone>) =>
    stage === 'finishing' && args[0] !== true
      ? clone(...args)
      : imposeOnBuilder(em, clone(...args) as never, switches, runWrite)) as never;
  return builder;
}

export interface CallOptions {
  readonly filters?: unknown;
  readonly fields?: unknown;
}

/**
 * Adds the parents' filters to `where`, which has the entity's own already. MikroORM adds them only when it reads whole
 * rows.
 */
export async function imposeParents(
  em: EntityManager,
  entity: EntityName,
  filters: FilterSwitches,
  options: CallOptions,
  access: Access,
  where: Promise<unknown>,
): Promise<unknown> {
  if (access === 'read' && !options.fields) return where;
  const given = await where;
  const meta = em.getMetadata(entity);
  const switches = overrideSwitches(em, meta, filters, options.filters);
  const parents = await conditionsOf(ofParents(em, meta, switches), access);
  return parents.length > 0 ? { $and: [...parents, given ?? {}] } : given;
}

export interface UpsertOptions {
  readonly onConflictWhere?: Condition;
}

/**
 * Runs an upsert under filters. If a hidden row has the key, it throws CONFLICT, and neither changes nor returns that
 * row.
 */
export async function imposeOnUpsert(
  em: EntityManager,
  switches: FilterSwitches | undefined,
  subject: unknown,
  options: UpsertOptions | undefined,
  upsert: (options: UpsertOptions | undefined) => Promise<object | object[]>,
): Promise<object | object[]> {
  const [first] = [subject].flat();
  if (!switches || !first) return upsert(options);
  const meta = em
    .getMetadata()
    .get((Utils.isEntity(first) ? (first as object).constructor : first) as EntityName);
  const filters = ofRows(em, meta, switches);
  if (filters.length === 0) return upsert(options);

  const visible = await conditionsOf(filters, 'update');
  const onConflictWhere = { $and: [onTheRowHit(em, meta, visible), options?.onConflictWhere ?? {}] };
  return em.transactional(async () => {
    const result = await upsert({ ...options, onConflictWhere });
    const entities = [...new Set([result].flat())];
    const where = { $and: [...visible, { [Utils.getPrimaryKeyHash(meta.primaryKeys)]: { $in: entities } }] };
    if (
      (await unfilteredBuilder(em, meta)
        .where(where as never)
        .getCount()) === entities.length
    )
      return result;
    for (const entity of entities) em.getUnitOfWork().unsetIdentity(entity);
    throw new BreakwaterError('CONFLICT', `The key of this ${meta.className} is already taken.`);
  });
}
