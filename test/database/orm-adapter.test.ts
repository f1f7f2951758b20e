// What src/database/orm takes from MikroORM beyond its public API. Types can't see these, as most are reached by casts.
import {
  ChangeSetComputer,
  defineEntity,
  helper,
  IdentityMap,
  p,
  QueryHelper,
  UnitOfWork,
} from '@mikro-orm/core';
import { expect, test } from '@jest/globals';
import { CriteriaNodeFactory, MikroORM } from '@mikro-orm/postgresql';
import { activeFilters } from '../../src/database/orm/filters.ts';
import { internalsOf, joinedEntities, repeatsRows } from '../../src/database/orm/query-builder.ts';

const Tag = defineEntity({ name: 'Tag', properties: { id: p.integer().primary(), name: p.text() } });
const Item: any = defineEntity({
  name: 'Item',
  filters: { own: { cond: { id: 1 }, default: true } },
  properties: { id: p.integer().primary(), tags: () => p.manyToMany(Tag) },
});
const manager = () => new MikroORM({ entities: [Item, Tag], dbName: 'unused' }).em.fork();

test('the methods that are called or replaced exist', () => {
  const em = manager();
  const used: [object, string][] = [
    [em, 'applyFilters processWhere tryCache storeCache getContext getEntityFactory'],
    [em.getPlatform(), 'formatDate parseDate convertJsonToDatabaseValue escape'],
    [em.getComparator(), 'getResultMapper prepareEntity matching'],
    [
      em.getUnitOfWork().getChangeSetPersister(),
      'executeInserts executeUpdates executeDeletes processProperties validateRequired',
    ],
    [
      UnitOfWork.prototype,
      'computeChangeSets commitCollectionUpdates filterCollectionUpdates getById getExtraUpdates dispatchOnLoadEvent unsetIdentity',
    ],
    [IdentityMap.prototype, 'getPkHash store delete values'],
    [ChangeSetComputer.prototype, 'computeChangeSet'],
    [QueryHelper, 'getActiveFilters mergeOrderBy processWhere'],
    [CriteriaNodeFactory, 'createNode'],
    [em.qb(Item), 'getNativeQuery hasToManyJoins nestReferencedJoins'],
  ];
  const missing = used.flatMap(([owner, names]: any) =>
    names.split(' ').filter((name: string) => typeof owner[name] !== 'function'),
  );
  expect(missing).toEqual([]);
});

test("an entity's state is where it is looked for", () => {
  const tag: any = manager().map(Tag, { id: 1, name: 'a' });
  expect([tag.__meta.className, typeof tag.__platform]).toEqual(['Tag', 'object']);
  const { __initialized, __managed, __originalEntityData } = helper(tag);
  expect([__initialized, __managed, __originalEntityData]).toEqual([true, true, { id: 1, name: 'a' }]);
});

test('the filters of an entity and of its manager are found', () => {
  const em = manager();
  em.addFilter({ name: 'added', cond: { id: 2 } });
  expect(activeFilters(em, em.getMetadata(Item), {}).map(({ name }) => name)).toEqual(['added', 'own']);
});

test("a builder's joins and its ON CONFLICT can be read and restricted", () => {
  const em: any = manager();
  const builder = em.qb(Item, 'i').leftJoin('i.tags', 't');
  const joined = joinedEntities(em, builder);
  expect([joined.map(({ meta }) => meta.className), repeatsRows(builder)]).toEqual([['Tag'], true]);
  joined[0]!.restrict([{ name: 'a' }]);
  expect(builder.getFormattedQuery()).toMatch(/left join "tag" as "t" on .* and "t"."name" = 'a'$/);

  const { type, state } = internalsOf(em.qb(Tag).insert({ id: 1 }).onConflict('id').merge().where({ id: 1 }));
  expect([type, Object.keys(state.onConflict![0]!)]).toEqual(['INSERT', ['fields', 'merge', 'where']]);
});
