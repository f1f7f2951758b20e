import { beforeEach, expect, test } from '@jest/globals';
import { defineEntity, p, raw } from '@mikro-orm/core';
import { describeOnPostgres } from '../support/postgres.ts';
import { entity, failureOf, idsOf, usePostgres } from './fixture.ts';

const own = (cond: (id: string) => object, more = {}) => ({
  filters: { own: { cond: ({ id }: any) => cond(id), ...more } },
});
const n = () => p.integer();
const Org: any = defineEntity({
  name: 'Org',
  properties: { id: p.text().primary(), code: p.text().unique() },
  ...own((id) => ({ id })),
} as any);
const org = () => p.manyToOne(Org);
const ByRelation = entity(
  'ByRelation',
  { n: n(), org },
  own((id) => ({ org: id })),
);
const ByJoin = entity(
  'ByJoin',
  { n: n(), parent: () => p.manyToOne(ByRelation) },
  own((id) => ({ parent: { org: id } })),
);
const BySql = entity(
  'BySql',
  { n: n(), tenant: p.text() },
  own((id) => ({ [raw('lower(tenant)')]: id })),
);
const ByEither = entity(
  'ByEither',
  { n: n(), tenant: p.text().nullable() },
  own((id) => ({ $or: [{ tenant: id }, { tenant: 'all' }] })),
);
const ByConfig = entity('ByConfig', { n: n(), tenant: p.text() });
const Keyed: any = defineEntity({
  name: 'Keyed',
  properties: { tenant: p.text().primary(), id: p.integer().primary(), n: n() },
  ...own((id) => ({ tenant: id })),
} as any);
const UnderKeyed = entity('UnderKeyed', { n: n(), keyed: () => p.manyToOne(Keyed) });
const ByCode = entity('ByCode', {
  n: n(),
  org: () =>
    org()
      .targetKey('code' as never)
      .fieldName('org_code'),
});
const Strict = entity(
  'Strict',
  { tenant: p.text() },
  own((id) => ({ tenant: id }), { strict: true }),
);
const UnderStrict = entity('UnderStrict', { n: n(), strict: () => p.manyToOne(Strict).nullable() });
const Animal = entity(
  'Animal',
  { n: n(), tenant: p.text(), kind: p.text() },
  { discriminatorColumn: 'kind', abstract: true, ...own((id) => ({ tenant: id })) },
);
const Cat: any = defineEntity({
  name: 'Cat',
  extends: Animal,
  discriminatorValue: 'cat',
  properties: {},
} as any);

const Post = entity('Post', { n: n(), by: () => p.manyToOne(Author) });
const Author = entity(
  'Author',
  { gone: p.boolean() },
  { filters: { present: { cond: { gone: false }, default: true } } },
);
const OldPost = entity('OldPost', { by: () => p.manyToOne(Author).filters(false) });

/** Row 1 is a's, and row 2 is b's. */
const MODELS: [any, string, string, string[], object?][] = [
  [ByRelation, 'by_relation', 'org_id text', [`'a'`, `'b'`], { org: 'a' }],
  [ByJoin, 'by_join', 'parent_id int', ['1', '2'], { parent: 1 }],
  [BySql, 'by_sql', 'tenant text', [`'A'`, `'B'`], { tenant: 'A' }],
  [ByEither, 'by_either', 'tenant text', [`'all'`, `'b'`], { tenant: 'a' }],
  [ByConfig, 'by_config', 'tenant text', [`'a'`, `'b'`], { tenant: 'a' }],
  [UnderKeyed, 'under_keyed', 'keyed_tenant text, keyed_id int', [`'a', 1`, `'b', 1`], { keyed: ['a', 1] }],
  [ByCode, 'by_code', 'org_code text', [`'x'`, `'y'`]],
  [UnderStrict, 'under_strict', 'strict_id int', ['null', '2'], { strict: 1 }],
  [Cat, 'animal', 'tenant text, kind text', [`'a', 'cat'`, `'b', 'cat'`]],
];

const tables = `create table org (id text primary key, code text unique); insert into org values ('a', 'x'), ('b', 'y');
  create table keyed (tenant text, id int, n int, primary key (tenant, id)); insert into keyed values ('a', 1, 0), ('b', 1, 0);
  create table author as select 1 as id, true as gone; create table post as select 1 as id, 0 as n, 1 as by_id;
  create table old_post as select * from post;
  create table strict (id int primary key, tenant text); insert into strict values (1, 'a'), (2, 'b');
  ${MODELS.map(([, table, columns]) => `create table ${table} (id int primary key, n int, ${columns})`).join(';')}`;
const ROWS = MODELS.map(
  ([, table, , [a, b]]) => `delete from ${table}; insert into ${table} values (1, 0, ${a}), (2, 0, ${b})`,
).join(';');

describeOnPostgres('a tenant', () => {
  const opened = usePostgres({
    entities: [Org, Post, Author, OldPost, Keyed, Strict, Animal, ...MODELS.map(([type]) => type)],
    tables,
    orm: {
      filters: { mine: { cond: ({ id }: any) => ({ tenant: id }), entity: ['ByConfig'], default: false } },
    },
  });
  beforeEach(() => opened.db.query(ROWS));
  const asA = (): any => opened.db.with({ filters: { own: { id: 'a' }, mine: { id: 'a' } } });

  for (const [type, table, , , ofA] of MODELS) {
    const amounts = async () =>
      (await opened.db.query<any>(`select n from ${table} order by id`)).map(({ n }) => n);

    test(`reads only its own ${type.name}`, async () => {
      const db = asA();
      const lists = await Promise.all([
        Promise.all([db.get(type, 1), db.get(type, 2)]).then((rows) => rows.filter(Boolean)),
        db.find(type, {}),
        db.page(type, { by: ['n'], last: 5 }).then(({ nodes }: any) => nodes),
        db.count(type).then((id: number) => [{ id }]),
        db.read((em: any) => em.find(type, {})),
        db.read((em: any) => em.qb(type).getResultList()),
        db.read(async (em: any) => [{ id: await em.qb(type).getCount() }]),
      ]);
      expect(lists.map((rows) => idsOf(rows).join())).toEqual(lists.map(() => '1'));
    });

    test(`writes only its own ${type.name}`, async () => {
      const db = asA();
      const add = (row: any) => void (row.n += 1);
      const inUnit = (work: (em: any) => unknown) => db.unitOfWork(({ em }: any) => work(em));
      await db.update(type, 1, add);
      await inUnit((em) => em.nativeUpdate(type, {}, { n: raw('n + 1') }));
      await inUnit((em) =>
        em
          .qb(type)
          .update({ n: raw('n + 1') })
          .execute(),
      );
      expect((await failureOf(db.update(type, 2, add))).code).toBe('NOT_FOUND');
      expect(await amounts()).toEqual([3, 0]);
      await inUnit((em) => em.nativeDelete(type, {}));
      expect(await amounts()).toEqual([0]);
    });

    if (!ofA) continue;
    test(`upserts only its own ${type.name}`, async () => {
      const upsert = (id: number) => asA().unitOfWork(({ em }: any) => em.upsert(type, { id, n: 1, ...ofA }));
      await Promise.all([1, 3, 3, 3].map(upsert));
      expect((await failureOf(upsert(2))).code).toBe('CONFLICT');
      expect(await amounts()).toEqual([1, 0, 1]);
    });
  }

  test('sees a relation to another column than the key as that column, and can point it elsewhere', async () => {
    expect((await asA().get(ByCode, 1)).org).toEqual({ code: 'x' });
    const point = async (org: unknown) =>
      (await opened.db.update<any>(ByCode, 1, (row) => void (row.org = org))).org;
    expect([await point('y'), await point(await opened.db.get(Org, 'a'))]).toEqual([
      { code: 'y' },
      { code: 'x' },
    ]);
  });

  test("doesn't see the rows of a soft-deleted parent, as in em.find, unless the relation turns filters off", async () => {
    for (const db of [opened.db, asA()]) {
      const counts = [Post, OldPost].flatMap((type) => [
        db.count(type),
        db.read((em: any) => em.count(type)),
      ]);
      expect(await Promise.all(counts)).toEqual([0, 0, 1, 1]);
    }
  });

  test('is refused the upsert of a subtype', async () => {
    const upsert = asA().unitOfWork(({ em }: any) => em.upsert(Cat, { id: 2, n: 1, tenant: 'a' }));
    await expect(upsert).rejects.toThrow("can't obey filters");
  });

  test('upserts under a key that has the tenant in it', async () => {
    const upsert = (tenant: string) =>
      asA().unitOfWork(({ em }: any) => em.upsertMany(Keyed, [{ tenant, id: 1, n: 5 }]));
    await upsert('a');
    expect((await failureOf(upsert('b'))).code).toBe('FORBIDDEN');
    expect(await opened.db.query('select n from keyed order by tenant')).toEqual([{ n: 5 }, { n: 0 }]);
  });
});
