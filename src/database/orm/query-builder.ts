import { type EntityMetadata, type EntityProperty, isRaw, QueryHelper, raw } from '@mikro-orm/core';
import { CriteriaNodeFactory, type EntityManager, type QueryBuilder } from '@mikro-orm/postgresql';
import type { Statement } from '../connections/driver.ts';
import type { RowShape } from './entities.ts';
import { timeText } from './exact-values.ts';
import type { Condition } from './filters.ts';

export type Builder = QueryBuilder<object>;

interface Join {
  readonly alias: string;
  readonly path?: string;
  readonly subquery?: string;
  readonly prop: Pick<EntityProperty, 'name' | 'kind' | 'targetMeta' | 'filters'>;
  cond: object;
}

interface BuilderInternals {
  readonly state: {
    readonly joins: Record<string, Join>;
    readonly data?: unknown;
    readonly filteredSubQueries: readonly { readonly qb: Builder }[];
    readonly onConflict?: { merge?: unknown; where?: object }[];
  };
  readonly mainAlias: { readonly meta: EntityMetadata; readonly subQuery?: unknown };
  readonly type: string;
  hasToManyJoins(): boolean;
  nestReferencedJoins(join: Join): void;
}

export const internalsOf = (builder: Builder): BuilderInternals => builder as unknown as BuilderInternals;

/** Whether one row of the entity may come several times. */
export function repeatsRows(builder: Builder): boolean {
  return internalsOf(builder).hasToManyJoins();
}

export function withEntityOrder(
  builder: Builder,
  meta: EntityMetadata,
  orderBy: object | undefined,
): Builder {
  return builder.orderBy(QueryHelper.mergeOrderBy(orderBy as never, meta.orderBy) as never) as never;
}

/**
 * Builds an INSERT of `values`, which are in their stored form. It returns the new row, or nothing if a unique key is
 * taken.
 */
export function insertIgnoringConflicts(
  em: EntityManager,
  { meta, otherSchema }: RowShape,
  values: object,
): string {
  const builder = em.getDriver().createQueryBuilder(meta.class, undefined, 'write', false);
  if ((meta.schema ?? '*') === '*') builder.withSchema(otherSchema ?? em.config.getSchema(true));
  return builder
    .insert(values as never)
    .onConflict()
    .ignore()
    .returning('*')
    .getFormattedQuery();
}

/** An entity that a query joins. */
export interface JoinedEntity {
  readonly meta: EntityMetadata;
  /** The `filters` option of the relation that is joined. */
  readonly filters: unknown;
  readonly restrict: (conditions: readonly Condition[]) => void;
}

export function joinedEntities(em: EntityManager, builder: Builder): JoinedEntity[] {
  const internals = internalsOf(builder);
  // A many-to-many relation joins its table of links, and from there its target.
  const joins = Object.values(internals.state.joins).filter(
    ({ prop, path }) => prop.kind !== 'm:n' && prop.name !== '__subquery__' && !path?.includes('[tpt]'),
  );
  const own = joins.map((join): JoinedEntity => ({
    meta: join.prop.targetMeta!,
    filters: join.prop.filters,
    restrict(conditions) {
      if (conditions.length === 0) return;
      const entityName = join.prop.targetMeta!.class;
      const metadata = em.getMetadata();
      const where = QueryHelper.processWhere({
        where: { $and: [...conditions] },
        entityName,
        metadata,
        platform: em.getPlatform(),
      });
      const options = { alias: join.alias, ignoreBranching: true, parentPath: join.path };
      const added: object = CriteriaNodeFactory.createNode(metadata, entityName, where).process(
        builder as never,
        options,
      );
      join.cond = Reflect.ownKeys(join.cond).length > 0 ? { $and: [join.cond, added] } : added;
      internals.nestReferencedJoins(join);
    },
  }));
  return [...own, ...internals.state.filteredSubQueries.flatMap(({ qb }) => joinedEntities(em, qb))];
}

/**
 * Gives the builder's SQL with its texts and times as parameters, numbered after `taken` others, so that one plan
 * serves every value. Don't use it with raw SQL, where a value may stand in a place that takes no parameter.
 */
export function withParameters(
  em: EntityManager,
  builder: Builder,
  taken: number,
  numbersToo: boolean,
): Statement {
  const platform = em.getPlatform();
  const { sql, params } = builder.toQuery();
  const parameters: unknown[] = [];
  const place = (value: unknown, cast = ''): unknown => raw(`$${taken + parameters.push(value)}${cast}`);
  // `??` stands for an identifier, such as the column of a full-text search, which can't be a parameter.
  const marks = sql.match(/\\\?|\?\??/g)?.filter((mark) => mark !== '\\?') ?? [];
  const places = params.map((value, i) => {
    if (marks[i] !== '?') return value;
    if (typeof value === 'string') return place(value);
    if (value instanceof Date) return place(timeText(platform, value));
    return numbersToo && Number.isSafeInteger(value) && !isRaw(value) ? place(value, '::bigint') : value;
  });
  return { sql: platform.formatQuery(sql, places), parameters, reused: true };
}
