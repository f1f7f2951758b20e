import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { succeeds } from '../support/linked-project.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { useImportedApi } from './imported-api.ts';

const protect = (table: string) => `
  alter table ${table} enable row level security, force row level security;
  create policy own on ${table} using (tenant = current_setting('app.tenant', true))`;

const tables = (role: string) => `
  create schema auth; create table auth.users (id int primary key, email text);
  create schema sales; create table sales.payouts (id int primary key); create table sales.leads (id int primary key);
  grant usage on schema auth, sales to ${role}; grant all on all tables in schema auth, sales to ${role};
  alter role ${role} set search_path = public, sales;
  create table payouts (id int primary key, state text); insert into payouts values (1, 'new');
  create table notes (id int primary key, text text); create table note_tags (id int primary key);

  create table plans (id int primary key, name text);
  create table invoices (id int primary key, tenant text, plan_id int references plans); ${protect('invoices')};
  insert into invoices values (1, 'a'), (2, 'b');
  create table lines (id int primary key, invoice_id int references invoices);
  create table line_notes (id int primary key, line_id int references lines);
  create table old_lines () inherits (lines);
  create table old_invoices () inherits (invoices);
  create table switched_off (id int primary key, invoice_id int references invoices); create policy own on switched_off using (false);
  create table unforced (id int primary key, invoice_id int references invoices); alter table unforced enable row level security;
  create table things (id int, tenant text); create table gadgets () inherits (things); ${protect('gadgets')};
  create table colors () inherits (things);
  create table events (id int primary key, tenant text) partition by range (id); ${protect('events')};
  create table events_low partition of events for values from (0) to (10) partition by range (id);
  create table events_lowest partition of events_low default;
  create table event_marks (id int primary key, event_id int references events_lowest);
  create table visits (id int, invoice_id int) partition by range (id);
  create table visits_all partition of visits default; alter table visits_all add foreign key (invoice_id) references invoices;

  create function all_invoices() returns setof invoices language sql security definer as 'select * from public.invoices';
  create function wrapped() returns setof invoices language plpgsql as 'begin return query select * from all_invoices(); end';
  create function is_used(int) returns boolean language sql security definer as 'select exists (select from invoices where plan_id = $1)';
  create procedure close_month() language sql as 'select 1';
  create view low_events with (security_invoker) as select * from events_lowest;
  create view defined_rows with (security_invoker) as select * from all_invoices();
  create view wrapped_rows with (security_invoker) as select 1 as one from wrapped();
  create view used_plans with (security_invoker) as select name from plans where is_used(id);
  create view plan_uses with (security_invoker) as select name, is_used(id) as used from plans;
  create view busy_plans with (security_invoker) as select name from plan_uses where used;
  create view line_counts with (security_invoker) as select (select count(*) from lines) as n;
  create view owner_rows as select * from invoices;
  create view outer_rows with (security_invoker) as select * from owner_rows;
  create view own_rows with (security_invoker) as select * from invoices;
  create function tenant() returns text stable return current_setting('app.tenant', true);
  create function is_mine(text) returns boolean stable begin atomic select $1 = tenant(); end;
  create view filtered_rows with (security_invoker) as select id from invoices where is_mine(tenant);
  create function any_invoice() returns boolean security definer return exists (select from invoices);
  create function calls_reader() returns boolean return any_invoice();
  create function calls_text() returns boolean return is_used(1);
  create function has_default(boolean default any_invoice()) returns boolean return $1;
  create function runs_query() returns boolean return query_to_xml('table invoices', true, true, '') is null;
  ${['calls_reader', 'calls_text', 'has_default', 'runs_query'].map((name) => `create view ${name}_rows as select 1 as one where ${name}()`).join(';')};
  create materialized view kept_rows as select * from own_rows;

  create table people (id int primary key, email text, password_hash text);
  create function hash_of(int) returns text return (select password_hash from people where id = $1);
  create function label(int) returns text return hash_of($1);
  create function built(int) returns bigint language plpgsql as 'declare n bigint; begin execute ''select 1 from peo'' || ''ple'' into n; return n; end';
  create function pick(int, int) returns text return label($1); create operator ### (function = pick, leftarg = int, rightarg = int);
  create function keep(text, int) returns text return label($2); create aggregate any_label(int) (sfunc = keep, stype = text);
  create view nested_calls as select id, upper(email) as loud, label(id) as leak from people;
  create view built_calls as select id, built(id) as leak from plans;
  create view operator_calls as select id, id ### 1 as leak from plans;
  create view aggregate_calls as select id, any_label(id) as leak from plans group by id;
  create view subquery_calls as select id, (select label(other.id) from plans as other where other.id = plans.id) as leak from plans;
  create view cte_calls as with recursive c(id, ":x {") as (select id, label(id) from plans) select id, ":x {" as leak from c join plans using (id);
  create view stacked_calls as select id, length(leak) as leak from nested_calls;
  create view xml_calls as select id, query_to_xml('table people', true, true, '')::text as leak from plans;
  create table cards (id int primary key, cardnumber text, "CCNum" bigint, credit_card_no numeric, cvv2 int, number text, ssn text,
    recoverycode text, signingkey text, card_type text, card_id int)`;

describeOnPostgres('an imported API', () => {
  const api = useImportedApi(tables, ['--write', 'payouts,note_*']);
  const lineAbout = (what: string) => api.report.split('\n').find((line) => line.startsWith(`  ${what}: `));
  const runImport = (...options: string[]) =>
    api.project.command(['import', 'database', '--force', ...options], { DATABASE_URL: api.url });
  const schemaText = () =>
    globSync('schema/tables/*', { cwd: api.project.root })
      .map((path) => readFileSync(join(api.project.root, path), 'utf8'))
      .join();

  test('has the schemas on the search path, and lists the others', async () => {
    expect([await api.fieldsOf('Lead'), await api.fieldsOf('User')]).toEqual([['id'], undefined]);
    expect(lineAbout('the schema auth')).toContain(`--only '*,auth.*'`);
  });

  test('has mutations only for the tables in --write', async () => {
    expect((await api.fieldsOf('Mutation')).sort()).toEqual([
      'createNoteTag',
      'createPayout',
      'deleteNoteTag',
      'deletePayout',
      'updatePayout',
    ]);
  });

  test('writes only for a token with both scopes', async () => {
    const pay = 'mutation { updatePayout(id: 1, set: { state: "paid" }) { __typename } }';
    for (const scope of ['database', 'database:write'])
      expect((await api.ask(pay, {}, { scope })).code).toBe('FORBIDDEN');
    expect(await api.answer('{ payout(id: 1) { state } }', {}, { scope: 'database' })).toEqual({
      state: 'new',
    });
    await api.answer(pay);
    expect(await api.source.sql('select state from payouts')).toEqual([{ state: 'paid' }]);
  });

  test.each([
    ['lines', 'Line', 'alter table public.lines enable row level security'],
    ['line_notes', 'LineNote', 'it refers to lines'],
    ['old_lines', 'OldLine', 'it is a child of lines'],
    ['old_invoices', 'OldInvoice', 'it is a child of invoices'],
    ['switched_off', 'SwitchedOff', 'it refers to invoices'],
    ['unforced', 'Unforced', 'it refers to invoices'],
    ['things', 'Thing', 'it shows the rows of gadgets'],
    ['event_marks', 'EventMark', 'it refers to events_lowest'],
    ['visits', 'Visit', 'it has the partition visits_all'],
    ['low_events', 'LowEvent', 'it reads events_lowest'],
    ['defined_rows', 'DefinedRow', 'all_invoices()'],
    ['wrapped_rows', 'WrappedRow', 'wrapped()'],
    ['used_plans', 'UsedPlan', 'is_used(integer)'],
    ['busy_plans', 'BusyPlan', 'is_used(integer)'],
    ['calls_reader_rows', 'CallsReaderRow', 'calls_reader()'],
    ['calls_text_rows', 'CallsTextRow', 'calls_text()'],
    ['has_default_rows', 'HasDefaultRow', 'has_default(boolean)'],
    ['runs_query_rows', 'RunsQueryRow', 'runs_query()'],
    ['line_counts', 'LineCount', 'it reads lines'],
    ['owner_rows', 'OwnerRow', 'alter view public.owner_rows set (security_invoker = true)'],
    ['outer_rows', 'OuterRow', 'it reads owner_rows'],
    ['kept_rows', 'KeptRow', 'it stores rows of own_rows'],
  ])('leaves out %s, which leads past policies', async (table, type, reason) => {
    expect(await api.fieldsOf(type)).toBeUndefined();
    expect(lineAbout(table)).toContain(reason);
  });

  test('keeps what obeys the policies, and what has nothing to do with them', async () => {
    const query =
      '{ invoices { nodes { id } } ownRows { nodes { id } } filteredRows { nodes { id } } plans { totalCount } colors { totalCount } }';
    const [own, none] = [{ nodes: [{ id: 2 }] }, { totalCount: 0 }];
    expect((await api.ask(query, {}, { tenant: 'b' })).data).toEqual({
      invoices: own,
      ownRows: own,
      filteredRows: own,
      plans: none,
      colors: none,
    });
  });

  test.each(['nested', 'built', 'operator', 'aggregate', 'subquery', 'cte', 'stacked', 'xml'])(
    'leaves out only the column that a function computes in %s_calls',
    async (view) => {
      const fields = await api.fieldsOf(`${view[0]!.toUpperCase()}${view.slice(1)}Call`);
      expect(fields).toEqual(view === 'nested' ? ['id', 'loud'] : ['id']);
      expect(lineAbout(`${view}_calls.leak`)).toContain('computes it');
    },
  );

  test('leaves out card numbers, and secrets whose words are run together', async () => {
    expect(await api.fieldsOf('Card')).toEqual(['id', 'cardType', 'cardId']);
  });

  test('lists the functions', () => {
    for (const what of [
      'function hash_of(integer)',
      'procedure close_month()',
      'aggregate any_label(integer)',
    ])
      expect(lineAbout(`the ${what}`)).toContain('db.query');
  });

  describe('imported again', () => {
    test.each([
      [['--only', 'users'], 'users (there is auth.users)'],
      [['--only', 'a*'], undefined],
      [['--api', '--write', 'auth.users'], '--write names what is no imported table'],
      [['--write', 'payouts'], 'needs --api'],
      [['--api', '--only', 'lines'], 'lines: it refers to invoices'],
    ])('with %j, it opens nothing more', async (options, refusal) => {
      const { code, output } = await runImport(...options);
      expect({ code, output }).toEqual({
        code: refusal ? 1 : 0,
        output: expect.stringContaining(refusal ?? ''),
      });
      expect(globSync('**/tables/user.*', { cwd: api.project.root, exclude: ['node_modules'] })).toEqual([]);
    });

    test('has another schema by name, a table once it has a policy, and no mutation without --write', async () => {
      await api.source.sql(`alter table lines enable row level security, force row level security;
        create policy own on lines using (exists (select from invoices where id = invoice_id))`);
      await succeeds(runImport('--api', '--only', '*,auth.*'));
      expect(schemaText()).toContain('type User ');
      expect(schemaText()).toContain('type Line ');
      expect(schemaText()).not.toContain('Mutation');
    });
  });
});
