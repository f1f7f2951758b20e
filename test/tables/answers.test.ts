import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import pg from 'pg';
import { succeeds } from '../support/linked-project.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { ROOT, startReplica } from '../support/replica.ts';
import { until } from '../support/until.ts';
import { apiClient } from './api-client.ts';
import { useImportedApi } from './imported-api.ts';

const TENANT = `current_setting('app.tenant', true)`;

/** A table whose rows are visible only to their members. A trigger makes a row's creator the first. */
const withMembers = (table: string, key: string) => `
  create table ${table} (id ${key} primary key, name text not null, size int not null default 1);
  alter table ${table} enable row level security;
  create policy see on ${table} for select using (exists (select from private.members where of = '${table}' || id and member = ${TENANT}));
  create policy add on ${table} for insert with check (name <> 'refused');
  create trigger join_it after insert on ${table} for each row execute function private.join_it()`;

const tables = (role: string) => `
  create table posts (id int primary key, owner text, title text, done boolean, at timestamptz default now());
  alter table posts enable row level security;
  create policy see on posts for select using (true); create policy remove on posts for delete using (owner = ${TENANT});
  insert into posts select n, 'a', 'It''s', true from generate_series(1, 4) n;
  create table stamps (id int primary key); insert into stamps values (1); revoke update on stamps from ${role};

  create schema private; create table private.members (of text, member text);
  grant usage on schema private to ${role}; grant select on private.members to ${role};
  create function private.join_it() returns trigger language plpgsql security definer as $$
    begin insert into private.members values (tg_table_name || new.id, ${TENANT}); return null; end $$;
  ${withMembers('teams', 'serial')}; grant usage on teams_id_seq to ${role};
  ${withMembers('clubs', 'uuid default gen_random_uuid()')};
  ${withMembers('bands', 'int generated always as identity')};
  ${withMembers('crews', 'int generated always as identity')}; grant usage on crews_id_seq to ${role};
  ${withMembers('guilds', 'uuid default gen_random_uuid()')}; revoke insert on guilds from ${role}; grant insert (name) on guilds to ${role};
  create table tips (id uuid primary key default gen_random_uuid(), text text, at timestamptz not null default now());
  alter table tips enable row level security; create policy add on tips for insert with check (true);

  create table ticks (at timestamp(3) primary key, note text default 'none');
  create table prices (id numeric(6, 2) primary key); create rule tell as on insert to prices do also notify prices;
  create table signs (id varchar(3) primary key);
  create table readings (n int, at timestamptz(0), primary key (n, at));
  create table codes (id text primary key);
  create function lower_it() returns trigger language plpgsql as 'begin new.id := lower(new.id); return new; end';
  create trigger lower_it before insert on codes for each row execute function lower_it();

  create type mood as enum ('so-so', 'glad', 'хорошо', '좋다');
  create table samples (id int primary key, large float8 not null, small real, floats float8[], numbers integer[], grid int[][],
    words text[], moods mood[], days date[]);
  insert into samples values (1, 'NaN', '-Infinity', '{NaN,1.5}', '{{1,2},{3,4}}', '{1,2}', '{{a,NULL}}', '{{so-so},{glad}}', '{{2027-01-31}}');

  create table entries (id int primary key, how text); insert into entries values (1, 'kept');
  create function guard() returns trigger language plpgsql as $$ begin
    if tg_op = 'DELETE' or new.how = (case tg_when when 'BEFORE' then 'plain' else 'late' end) then raise exception 'The month is closed'; end if;
    if new.how = 'coded' then raise exception 'The month is closed' using errcode = 'LOCKD'; end if;
    assert new.how <> 'asserted'; return new; end $$;
  create trigger guard before insert or update or delete on entries for each row execute function guard();
  create constraint trigger late after insert on entries initially deferred for each row execute function guard();
  create table ledgers (id int primary key);

  create table "заказы" (id int primary key, "сумма" int, "größe" int, "이름" text, "%" int, "ель" int, "эль" int);
  create table "订单" (id int primary key, "эль" int, "ель" int, "%" int, "이름" text, "größe" int, "сумма" int);
  create table "Жуки" ("ЖУК" int primary key, "Щука" int);

  create schema tools; grant usage on schema tools to ${role};
  alter role ${role} set search_path = public, tools; alter role ${role} set timezone = 'Asia/Seoul';
  create table tools.hammers (id int generated always as identity primary key); grant all on tools.hammers to ${role};
  create function tools.next_code() returns text language sql immutable as $$ select 'x' $$; create sequence tools.counter;
  create table defaults (id int primary key, a numeric default -1, b int default -1, c bigint default -1, d float8 default -1,
    e text default tools.next_code(), f bigint default nextval('tools.counter'), g mood default 'glad',
    i timestamptz default '2027-01-01Z', j boolean default true, k real default 1.5, l jsonb default '{}', m mood[] default '{}',
    h text generated always as (tools.next_code()) stored)`;

describeOnPostgres('an imported table', () => {
  const api = useImportedApi(tables, ['--write', '*']);
  const { ask, answer } = api;

  describe('whose rows may be deleted but not updated', () => {
    test('lets the owner delete her row, and nobody else', async () => {
      const remove = 'mutation { deletePost(id: 1) { id } }';
      expect((await ask(remove, {}, { tenant: 'b' })).code).toBe('FORBIDDEN');
      expect(await answer(remove)).toEqual({ id: 1 });
      expect((await ask(remove)).code).toBe('NOT_FOUND');
    });

    test('needs no grant to update', async () => {
      expect(await answer('mutation { deleteStamp(id: 1) { id } }')).toEqual({ id: 1 });
    });

    test.each([
      [2, `update posts set title = 'New' where id = 2`, 'CONFLICT'],
      [3, 'delete from posts where id = 3', 'NOT_FOUND'],
    ])('notices what another program does to row %i while the delete waits', async (id, change, code) => {
      const other = new pg.Client(api.source.url);
      await other.connect();
      try {
        await other.query(`begin; ${change}`);
        const deleting = ask(`mutation { deletePost(id: ${id}, seen: { title: "It's" }) { id } }`);
        const waiting = `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock' and query like 'delete%'`;
        await until(async () => (await api.source.sql(waiting)).length > 0);
        await other.query('commit');
        expect((await deleting).code).toBe(code);
      } finally {
        await other.end();
      }
    });
  });

  test.each(['Team', 'Club', 'Band', 'Crew', 'Guild'])(
    'stores a %s that is visible only after its trigger',
    async (type) => {
      const create = (name: string) =>
        `mutation { create${type}(input: { name: "${name}" }) { id name size } }`;
      const created = [await answer(create('One')), await answer(create('Two'))];
      expect((await ask(create('refused'))).code).toBe('FORBIDDEN');
      expect(await api.source.sql(`select * from ${type}s order by name`)).toEqual(created);
    },
  );

  test('stores a row that its creator may never read, and answers null', async () => {
    expect(await answer('mutation { createTip(input: { text: "Hello" }) { id at } }')).toBeNull();
    expect(await api.source.sql('select text from tips')).toEqual([{ text: 'Hello' }]);
  });

  test.each([
    ['Tick', 'at: "2027-01-31T01:02:03.123789Z"', { at: '2027-01-31T01:02:03.124Z' }],
    ['Price', 'id: "1.239"', { id: '1.24' }],
    ['Reading', 'n: 1, at: "2027-01-31T01:02:03.7Z"', { n: 1, at: '2027-01-31T01:02:04.000Z' }],
    ['Sign', 'id: "ab    "', { id: 'ab ' }],
    ['Code', 'id: "ABC"', { id: 'abc' }],
  ])('answers with the key of a %s as it was stored', async (type, input, key) => {
    const fields = `{ ${Object.keys(key).join(' ')} }`;
    expect(await answer(`mutation { create${type}(input: { ${input} }) ${fields} }`)).toEqual(key);
    const given = Object.entries(key).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
    expect(await answer(`{ ${type.toLowerCase()}(${given.join()}) ${fields} }`)).toEqual(key);
  });

  describe('with values that no built-in type of GraphQL holds', () => {
    const floats = { large: 'NaN', small: '-Infinity', floats: ['NaN', 1.5] };
    const arrays = {
      numbers: [
        [1, 2],
        [3, 4],
      ],
      grid: [1, 2],
      words: [['a', null]],
      moods: [['SO_SO'], ['glad']],
      days: [['2027-01-31']],
    };

    test.each([
      [2, floats],
      [3, arrays],
    ])('reads them, writes them and takes them as seen: %#', async (id, values) => {
      const fields = `{ ${Object.keys(values).join(' ')} }`;
      expect(await answer(`{ samples(first: 1) { nodes ${fields} } }`)).toEqual({ nodes: [values] });
      const create = `mutation ($input: SampleInput!) { createSample(input: $input) ${fields} }`;
      expect(await answer(create, { input: { id, large: 1, ...values } })).toEqual(values);
      const remove = `mutation ($seen: SampleValues) { deleteSample(id: ${id}, seen: $seen) ${fields} }`;
      expect(await answer(remove, { seen: values })).toEqual(values);
    });

    test('takes them as literals, and refuses lists that are not rectangular', async () => {
      const update = (set: string) => `mutation { updateSample(id: 1, set: { ${set} }) { large moods } }`;
      expect(await answer(update('large: "Infinity", moods: [[KHOROSHO, null]]'))).toEqual({
        large: 'Infinity',
        moods: [['KHOROSHO', null]],
      });
      for (const set of ['words: ["a", ["b"]]', 'numbers: [[1], [2, 3]]'])
        expect((await ask(update(set))).code).toBe('BAD_USER_INPUT');
    });
  });

  test.each([
    'createEntry(input: { id: 2, how: "plain" })',
    'createEntry(input: { id: 2, how: "late" })',
    'updateEntry(id: 1, set: { how: "coded" })',
    'updateEntry(id: 1, set: { how: "asserted" })',
    'deleteEntry(id: 1)',
  ])("gives a trigger's refusal of %s a code", async (call) => {
    expect((await ask(`mutation { ${call} { id } }`)).code).toBe('FORBIDDEN');
    expect(await api.source.sql('table entries')).toEqual([{ id: 1, how: 'kept' }]);
  });

  test('refuses each use for which the role has no grant', async () => {
    await api.source.sql(`revoke all on ledgers from ${new URL(api.url).username}`);
    const codes = [];
    for (const operation of [
      '{ ledger(id: 1) { id } }',
      '{ ledgers { totalCount } }',
      'mutation { createLedger(input: { id: 1 }) { id } }',
      'mutation { deleteLedger(id: 1) { id } }',
    ])
      codes.push((await ask(operation)).code);
    await api.source.sql(`grant all on ledgers to ${new URL(api.url).username}`);
    expect(codes).toEqual(Array(4).fill('FORBIDDEN'));
  });

  test('is refused alone where the role may not use its schema', async () => {
    const role = new URL(api.url).username;
    await api.source.sql(`revoke usage on schema tools from ${role}`);
    const replica = await startReplica({ DATABASE_URL: api.url }, api.project.root);
    try {
      const other = apiClient(() => replica.url);
      expect((await other.ask('{ hammer(id: 1) { id } }')).code).toBe('FORBIDDEN');
      expect(await other.answer('{ entry(id: 1) { id } }')).toEqual({ id: 1 });
    } finally {
      await replica.stop();
      await api.source.sql(`grant usage on schema tools to ${role}`);
    }
  });

  test('has names that follow from the originals alone, which the descriptions give', async () => {
    const described = async (name: string) => {
      const type = await answer(`{ __type(name: "${name}") { description fields { name description } } }`);
      return [type?.description, Object.fromEntries(type?.fields.map(Object.values) ?? [])];
    };
    const [description, fields] = await described('Zakazy');
    expect(description).toBe('The table "заказы".');
    expect(fields).toMatchObject({
      id: null,
      summa: 'The column "сумма".',
      grosse: 'The column "größe".',
      uc774Ub984: 'The column "이름".',
      u25: 'The column "%".',
    });
    expect(await described('U8ba2U5355')).toEqual(['The table "订单".', fields]);
    expect(await api.fieldsOf('Zhuki')).toEqual(['zhuk', 'shchuka']);
    const { enumValues } = await answer('{ __type(name: "Mood") { enumValues { name } } }');
    expect(enumValues.map(({ name }: any) => name)).toEqual(['SO_SO', 'glad', 'KHOROSHO', 'UC88B_UB2E4']);
  });

  test.each(['its database', 'the copy'])('needs no migration in %s', async (where) => {
    const environment = where === 'the copy' ? {} : { DATABASE_URL: api.url };
    const output = await succeeds(api.project.command(['migration', 'create'], environment));
    expect(output).toBe('Nothing to do: the database has all that the entities map.\n');
  });

  test("has a connection type that a resolver of one's own can fill with db.page", async () => {
    api.project.write('schema/own.graphql', 'type Query { newest: PostConnection! }');
    api.project.write(
      'resolvers/own.ts',
      `import { Post } from '../datasources/database/tables/post.ts';
      import { Team } from '../datasources/database/tables/team.ts';
      import type { Resolvers } from './types.generated.ts';
      export const resolvers: Resolvers = { Query: { newest: (_, __, { db }) => db.page(Post, { by: ['at'] }) } };
      // @ts-expect-error The nodes are of another type.
      export const wrong: Resolvers = { Query: { newest: (_, __, { db }) => db.page(Team, {}) } };`,
    );
    await succeeds(api.project.command(['types']));
    const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
    expect(await api.project.node(tsc, '--customConditions', 'breakwater-source')).toEqual({
      code: 0,
      output: '',
    });
  });
});
