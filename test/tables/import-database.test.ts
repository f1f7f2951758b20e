import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { startCountingLink } from '../database/counting-link.ts';
import { type LinkedProject, linkedProject, succeeds } from '../support/linked-project.ts';
import { createTestDatabase, describeOnPostgres, type TestDatabase } from '../support/postgres.ts';
import { type Replica, ROOT, startReplica } from '../support/replica.ts';
import { apiClient, TENANT_CONFIG } from './api-client.ts';
import { DESCRIBE, HOSTILE, ODD_SCHEMA } from './odd-schema.ts';

const EVERYTHING = ['--api', '--only', '*.*', '--write', '*'];

const ROWS = `
  insert into languages (name) values ('English'), ('Korean');
  insert into films (title, language_id) select 'Film ' || n, 1 + n % 2 from generate_series(0, 29) n;
  insert into people (email, password_hash, api_key) values ('a@example.com', 'hush-1', 'hush-2');
  insert into roles select people.id, films.id from people, films;
  insert into sessions select 'hush-' || n, id, 'phone ' || 9 - n from people, generate_series(1, 3) n;
  insert into sales.orders values (1, 7, 'A'), (2, 7, 'A');
  insert into orders values (9007199254740993)`;

describeOnPostgres('breakwater import database', () => {
  let source: TestDatabase, project: LinkedProject, replica: Replica, report: string, described: string[];
  let link: Awaited<ReturnType<typeof startCountingLink>>;
  const describeTables = async ({ sql }: TestDatabase) =>
    (await sql(DESCRIBE)).map(({ line }): string => line).sort();
  const read = (path: string) => readFileSync(join(project.root, path), 'utf8');
  const runImport = (...options: string[]) =>
    project.command(['import', 'database', ...options], {
      DATABASE_URL: `${source.url}?options=-c%20default_transaction_read_only%3Don`,
    });

  const { ask, answer, fieldsOf } = apiClient(() => replica.url);

  beforeAll(async () => {
    [source, project] = await Promise.all([createTestDatabase(), linkedProject()]);
    project.write('breakwater.config.ts', TENANT_CONFIG);
    await source.sql(`${ODD_SCHEMA}; ${ROWS}`);
    await source.sql(`create schema breakwater;
      create table breakwater.migrations (id serial primary key, name varchar(255), executed_at timestamptz default now());
      insert into breakwater.migrations (name) values ('20260101000000-shows')`);
    described = await describeTables(source);
    report = await succeeds(runImport(...EVERYTHING, '--keep-sample'));
    link = await startCountingLink(source.url);
    replica = await startReplica({ DATABASE_URL: link.url }, project.root);
  });
  afterAll(async () => {
    await replica?.stop();
    link?.close();
    project.remove();
    await source.drop();
  });

  describe('the files', () => {
    test('pass the type checker, and keep the comments as text', async () => {
      project.write(
        'arguments.ts',
        `import type { Scalars } from './resolvers/types.generated.ts';
        declare const given: { [Name in keyof Scalars]: Scalars[Name]['input'] };
        export const typed: [string, string, Date, Buffer] = [given.Decimal, given.BigInt, given.DateTime, given.Bytes];`,
      );
      await succeeds(
        project.node(
          join(ROOT, 'node_modules/typescript/bin/tsc'),
          '--customConditions',
          'breakwater-source',
        ),
      );
      expect((await answer('{ __type(name: "Film") { description } }')).description).toBe(
        HOSTILE.replace('\u202e', ' '),
      );
    });

    test('come with a reason for all that is left out', () => {
      for (const line of [
        'shows: the project maps it already, as Show',
        'payments_2027: it is a partition',
        'Query.a.b: MikroORM cannot spell its name',
        'people.password_hash: it looks like a secret',
        'people.hint: it looks like a secret',
        'creating a row of logins: it needs secret',
        'the rows of remote_rows: the embedded database lacks the extension dblink',
      ])
        expect(report).toContain(line);
      expect(report).not.toContain('token_count');
    });

    test('change nothing in the original, and make the same tables in an empty database', async () => {
      expect(await describeTables(source)).toEqual(described);
      const empty = await createTestDatabase();
      try {
        await succeeds(project.command(['migration', 'up'], { DATABASE_URL: empty.url }));
        expect(await describeTables(empty)).toEqual(described);
      } finally {
        await empty.drop();
      }
    });

    test('make them in the embedded database, where the entities then call for no change', async () => {
      expect(await succeeds(project.command(['migration', 'create']))).toMatch(/^Nothing to do/);
    });
  });

  describe('the API', () => {
    test('needs the scope, for entities too', async () => {
      const entities =
        '{ _entities(representations: [{ __typename: "Film", id: 100 }]) { ... on Film { title } } }';
      for (const query of [
        '{ film(id: 100) { id } }',
        '{ films { totalCount } }',
        'mutation { deleteFilm(id: 100) { id } }',
        entities,
      ])
        expect((await ask(query, {}, { scope: 'other' })).code).toBe('FORBIDDEN');
      expect(await answer(entities)).toEqual([{ title: 'Film 0' }]);
    });

    test('gives back each value as it was given, and takes it as seen', async () => {
      const input = {
        id: 'AAH/',
        flag: true,
        small: 1.1,
        large: 0.1,
        day: '2027-01-31',
        moment: '2027-01-31T01:02:03.000456Z',
        clock: '24:00:00',
        zoned: '01:02:03+09',
        span: '1 mon 00:00:00.000001',
        place: '(1.5,2)',
        address: '10.0.0.1',
        cash: '$1.50',
        range: '[1,3)',
        pair: '(1,"a b")',
        page: '<a/>',
        fixed: 'ab ',
        plain: { a: [1, null] },
        numbers: [1, null],
        grid: [
          [1, 2],
          [3, 4],
        ],
        bigs: ['9007199254740993'],
        flags: [false, null],
        moments: ['2027-01-31T01:02:03.456789Z', 'infinity'],
        locals: ['2027-01-31T01:02:03.000Z'],
        blobs: ['AAH/'],
        documents: [{ a: '"\\' }, [1], 'text'],
        places: ['(1,2)'],
        years: [1999],
      };
      const fields = `{ ${Object.keys(input).join(' ')} }`;
      expect(
        await answer(`mutation ($input: KindInput!) { createKind(input: $input) ${fields} }`, { input }),
      ).toEqual(input);
      expect(await answer(`{ kind(id: "AAH/") ${fields} }`)).toEqual(input);
      const update = `mutation ($seen: KindValues, $set: KindChanges!) { updateKind(id: "AAH/", seen: $seen, set: $set) ${fields} }`;
      const version = () => source.sql('select xmin::text from kinds');
      const before = await version();
      await answer(update, { set: { moment: input.moment, moments: input.moments, place: input.place } });
      expect(await version()).toEqual(before);
      const set = { moment: '2027-01-31T01:02:03.000457Z', numbers: [], documents: [{ a: 1 }] };
      expect(await answer(update, { seen: input, set })).toEqual({ ...input, ...set });
      expect(await ask(update, { seen: input, set })).toMatchObject({
        code: 'CONFLICT',
        fields: Object.keys(set),
      });
    });

    test('creates, changes and removes a row, with what the database makes of it', async () => {
      const fields = '{ id shout slug code rating ratings price views language { name } }';
      const { id, ...film } =
        await answer(`mutation { createFilm(input: { title: "New", languageId: 1, ratings: [PG_13_f9eede, PG_13_3ef9d3, EMPTY],
        price: 12345678901234567890.0123456789, views: 9007199254740993 }) ${fields} }`);
      expect(film).toEqual({
        shout: 'NEW',
        slug: 'new',
        code: 'none',
        rating: 'PG_13_f9eede',
        ratings: ['PG_13_f9eede', 'PG_13_3ef9d3', 'EMPTY'],
        price: '12345678901234567890.0123456789',
        views: '9007199254740993',
        language: { name: 'English' },
      });
      expect(await source.sql(`select ratings::text from films where id = ${id}`)).toEqual([
        { ratings: '{PG-13,"PG 13",""}' },
      ]);
      expect(
        await answer(
          `mutation { updateFilm(id: ${id}, set: { languageId: 2, title: "Old" }, seen: { languageId: 1 }) ${fields} }`,
        ),
      ).toMatchObject({ shout: 'OLD', language: { name: 'Korean' } });
      expect((await ask(`mutation { deleteFilm(id: ${id}, seen: { title: "New" }) { id } }`)).code).toBe(
        'CONFLICT',
      );
      expect(await answer(`mutation { deleteFilm(id: ${id}) { title } }`)).toEqual({ title: 'Old' });
      expect((await ask(`mutation { updateFilm(id: ${id}, set: {}) { id } }`)).code).toBe('NOT_FOUND');
    });

    test('lets one of those who saw the same value change it', async () => {
      const bump = (n: number) =>
        ask(
          `mutation { updateFilm(id: 101, set: { views: ${n} }, seen: { views: 0, price: "4.99" }) { id } }`,
        );
      const codes = (await Promise.all([1, 2, 3, 4].map(bump))).map(({ code }) => code);
      expect(codes.sort((a, b) => String(a).localeCompare(String(b)))).toEqual([
        'CONFLICT',
        'CONFLICT',
        'CONFLICT',
        undefined,
      ]);
    });

    test.each([
      ['updateFilm(id: 100, set: { languageId: 9 })', 'languageId'],
      ['updateFilm(id: 100, set: { languageId: null })', 'languageId'],
      ['updateFilm(id: 100, set: { price: "-1" })', 'price'],
      ['updateFilm(id: 100, set: { released: 5 })', 'released'],
      ['createFilm(input: { title: "A", languageId: 1, views: null })', 'views'],
      ['createKind(input: { id: "AA==", span: "soon" })', 'span'],
    ])('names the field in refusing %s', async (call, field) => {
      expect(await ask(`mutation { ${call} { __typename } }`)).toMatchObject({
        code: 'BAD_USER_INPUT',
        field,
      });
    });

    test('serves keys of any shape, and odd names', async () => {
      const paid = await answer(
        'mutation { createPayment(input: { paidAt: "2027-02-01T09:00:00.000001+09:00", filmId: 100 }) { paidAt id film { id } } }',
      );
      expect(paid).toEqual({ paidAt: '2027-02-01T00:00:00.000001Z', id: 1, film: { id: 100 } });
      expect(await answer(`{ payment(paidAt: "${paid.paidAt}", id: 1) { id } }`)).toEqual({ id: 1 });

      const line = await answer(`mutation { createLine(input: { shop: 2, orderNumber: 7, orderCode: "A" }) {
        salesOrder { shop lines { totalCount } } order { shop } } }`);
      expect(line).toEqual({ salesOrder: { shop: 2, lines: { totalCount: 1 } }, order: { shop: 2 } });
      expect(await answer('{ order(id: 9007199254740993) { parcels { totalCount } } }')).toEqual({
        parcels: { totalCount: 0 },
      });

      const odd = {
        userId: 1,
        userId_f89d6b: 2,
        constructorValue: 'c',
        proto: 'p',
        andValue: 3,
        column2fa: true,
        uc774Ub984: '이름',
        itS1: '?',
      };
      const fields = Object.keys(odd).join(' ');
      await answer('mutation ($odd: QueryRowInput!) { createQueryRow(input: $odd) { id } }', { odd });
      expect(
        await answer(`{ queryRows(where: { itS1: { eq: "?" } }, orderBy: itS1) { nodes { ${fields} } } }`),
      ).toEqual({ nodes: [odd] });
      expect(
        await answer('mutation { createSelect(input: { default: 1, set: 2 }) { default set } }'),
      ).toEqual({ default: 1, set: 2 });
    });

    test('filters, sorts and pages', async () => {
      const page = (where: string, more = '') =>
        answer(
          `{ films(where: ${where} ${more}) { totalCount nodes { id } pageInfo { endCursor hasNextPage } } }`,
        );
      const where =
        '{ languageId: { eq: 1 }, or: [{ title: { startsWith: "Film 2" } }, { id: { lt: 101 } }] }';
      const first = await page(where, 'orderBy: title, direction: DESC, first: 4');
      const second = await page(
        where,
        `orderBy: title, direction: DESC, after: "${first.pageInfo.endCursor}"`,
      );
      expect([...first.nodes, ...second.nodes].map(({ id }) => id - 100)).toEqual([28, 26, 24, 22, 20, 2, 0]);
      expect([first.totalCount, first.pageInfo.hasNextPage, second.pageInfo.hasNextPage]).toEqual([
        7,
        true,
        false,
      ]);

      await answer(
        'mutation { updateFilm(id: 102, set: { tags: ["a", "b,c"], notes: { a: { b: "?" }, c: 1 } }) { id } }',
      );
      const counts = {
        '{ tags: { containsAll: ["b,c"] } }': 1,
        '{ notes: { contains: { a: { b: "?" } } } }': 1,
        '{ notes: { isNull: true } }': 29,
        '{ title: { startsWith: "%" } }': 0,
        '{ or: [] }': 0,
        '{ or: [{}, { id: { in: [] } }] }': 30,
        '{ rating: { gt: G }, id: { notIn: [100] } }': 29,
      };
      for (const [filter, count] of Object.entries(counts))
        expect([filter, (await page(filter)).totalCount]).toEqual([filter, count]);
      expect((await ask('{ films(where: { id: { eq: null } }) { totalCount } }')).code).toBe(
        'BAD_USER_INPUT',
      );
    });

    test('reads what has no primary key, with each of its equal rows, and offers no write', async () => {
      const whats = [];
      for (let after, more = true; more;) {
        const page: any = await answer(
          'query ($after: String) { audits(first: 12, after: $after) { nodes { what } pageInfo { endCursor hasNextPage } } }',
          { after },
        );
        whats.push(...page.nodes);
        ({ endCursor: after, hasNextPage: more } = page.pageInfo);
      }
      expect(whats).toEqual(await source.sql('select what from audit'));
      expect(
        await answer('{ filmLists(where: { title: { eq: "Film 3" } }) { totalCount nodes { rating } } }'),
      ).toEqual({ totalCount: 1, nodes: [{ rating: 'PG_13_f9eede' }] });
      expect(read('schema/tables/audit.graphql') + read('schema/tables/setting.graphql')).not.toContain(
        'Mutation',
      );
    });

    test('tells nothing of a secret, not even by order or cursor', async () => {
      const schema = globSync('schema/tables/*', { cwd: project.root }).map(read).join();
      expect(schema).not.toMatch(/passwordHash|apiKey|hint|\btoken\b/);
      const { edges } = await answer('{ sessions { edges { cursor node { device } } } }');
      expect(edges.map(({ node }: any) => node.device)).toEqual(['phone 6', 'phone 7', 'phone 8']);
      expect(edges.map(({ cursor }: any) => Buffer.from(cursor, 'base64url').toString())).toEqual([
        '@1',
        '@2',
        '@3',
      ]);
    });

    test('tells nothing of a secret through a view, under whatever name', async () => {
      expect(
        await Promise.all(
          ['Member', 'MemberMark', 'MemberName', 'MemberRow', 'MemberMail', 'MemberGreeting'].map(fieldsOf),
        ),
      ).toEqual([['email', 'size'], ['email'], undefined, ['id'], ['loud'], ['email']]);
      expect(report).toContain('members.mark: it may be computed from people.api_key');
      expect(report).toContain('member_marks.leak: it is members.mark');
    });

    test('refuses a write that the database has no right for', async () => {
      await source.sql(`create function refuse() returns trigger language plpgsql as 'begin raise insufficient_privilege; end';
        create trigger refuse before update or delete on orders for each row execute function refuse()`);
      const { code } = await ask('mutation { deleteOrder(id: 9007199254740993) { id } }');
      await source.sql('drop function refuse cascade');
      expect(code).toBe('FORBIDDEN');
    });

    test('takes as many statements for many parents as for few, within the cost limit', async () => {
      const nested = (first: number) =>
        answer(
          `{ films(first: ${first}) { nodes { language { name } roles { totalCount nodes { person { profile { bio } } } } } } }`,
        );
      expect((await nested(30)).nodes.map(({ roles }: any) => roles.totalCount)).toEqual(Array(30).fill(1));
      const [few, many] = [await link.during(() => nested(2)), await link.during(() => nested(30))];
      // The replica's own heartbeats may fall in between.
      expect(many.statements).toBeLessThan(few.statements + 14);
      const deep = 'films { nodes { language { '.repeat(5);
      expect((await ask(`{ ${deep} name ${'}'.repeat(16)}`)).limit).toBe('cost');
    });

    test("keeps each tenant's rows apart in every field", async () => {
      const stock = async (tenant: string) => {
        const store = await answer('mutation { createStore(input: {}) { id } }', {}, { tenant });
        return answer(
          `mutation { createCopy(input: { storeId: ${store.id}, filmId: 100 }) { id store { tenant } } }`,
          {},
          { tenant },
        );
      };
      const [{ id, store }] = [await stock('a'), await stock('b')];
      expect(store).toEqual({ tenant: 'a' });
      const query = `{ copy(id: ${id}) { id } copies { totalCount } film(id: 100) { copies { totalCount nodes { tenant } } }
        _entities(representations: [{ __typename: "Copy", id: ${id} }]) { __typename } }`;
      const [a, b] = await Promise.all(['a', 'b'].map((tenant) => ask(query, {}, { tenant })));
      const seenBy = (tenant: string) => ({
        copies: { totalCount: 1 },
        film: { copies: { totalCount: 1, nodes: [{ tenant }] } },
      });
      expect(a.data).toEqual({ ...seenBy('a'), copy: { id }, _entities: [{ __typename: 'Copy' }] });
      expect(b.data).toEqual({ ...seenBy('b'), copy: null, _entities: [null] });
      expect((await ask(`mutation { deleteCopy(id: ${id}) { id } }`, {}, { tenant: 'b' })).code).toBe(
        'NOT_FOUND',
      );
      expect(
        (await ask('mutation { createStore(input: { tenant: "a" }) { id } }', {}, { tenant: 'b' })).code,
      ).toBe('FORBIDDEN');
    });
  });

  test('a second import shows the difference, and overwrites only when forced', async () => {
    const path = 'datasources/database/tables/language.ts';
    project.write(path, `// Mine.\n${read(path)}`);
    const shown = await succeeds(runImport(...EVERYTHING));
    expect(shown.match(/^(--- .*|-\/.*)/gm)).toEqual([`--- ${path}, as it is`, '-// Mine.']);

    await source.sql('create table dubs (id int primary key, language_id int references languages)');
    expect(await runImport()).toMatchObject({ code: 1, output: expect.stringContaining('+    dubs: () =>') });
    expect([read(path).startsWith('// Mine.'), existsSync(join(project.root, path, '../dub.ts'))]).toEqual([
      true,
      false,
    ]);

    expect(await succeeds(runImport('--force', '--only', 'films,lang*'))).toContain('tables/person.ts');
    expect(read(path)).not.toMatch(/Mine|dubs/);
    // A trigger of films writes to audit.
    const copy = read('datasources/database/migrations/00000000000000-existing-tables.ts');
    expect(copy.match(/(?<=^create table )\S+/gm)).toEqual([
      'public.audit',
      'public.films',
      'public.languages',
    ]);
  });
});
