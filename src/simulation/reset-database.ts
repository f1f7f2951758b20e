import type { Db } from '../database/db.ts';

/** Holds a copy of the rows and the sequences that the migrations have left. */
const SCHEMA = 'breakwater_simulation';

const OBJECTS = `(
  select 'pg_trigger'::regclass as class, oid, 1 as turn from pg_trigger where not tgisinternal
  union all select 'pg_policy'::regclass, oid, 1 from pg_policy
  union all select 'pg_class'::regclass, oid, case when relkind in ('i', 'I', 'S') then 3 else 2 end from pg_class
    where relkind in ('r', 'p', 'v', 'm', 'S', 'i', 'I') and relnamespace <> 'pg_toast'::regnamespace
      and not exists (select from pg_constraint where conindid = pg_class.oid and relkind in ('i', 'I'))
  union all select 'pg_proc'::regclass, oid, 4 from pg_proc
  union all select 'pg_type'::regclass, oid, 4 from pg_type where typtype in ('e', 'd')
  union all select 'pg_namespace'::regclass, oid, 5 from pg_namespace) as objects`;

/** Remembers the database as it is now, and defines the functions that bring it back. */
export const REMEMBER_DATABASE = `
  create schema ${SCHEMA};
  create table ${SCHEMA}.tables (name regclass, copy text, columns text, rows bigint, written_by bigint);
  create table ${SCHEMA}.sequences (name regclass, value bigint, is_called boolean);
  create table ${SCHEMA}.newest (object oid);

  create function ${SCHEMA}.clear(is_pristine boolean) returns text language plpgsql set session_replication_role = replica as $$
  declare made record; kept record; command text; is_changed boolean; cleared text;
    last oid := (select object from ${SCHEMA}.newest);
  begin
    -- This ends the timeout for the next flush, whose time may lie months after this history's date.
    perform pg_stat_force_next_flush();
    for made in select * from ${OBJECTS} where oid > last order by turn, oid desc loop
      select 'drop ' || type || ' ' || identity || ' cascade' into command from pg_identify_object(made.class, made.oid, 0);
      if command is not null then execute command; end if;
    end loop;
    for kept in select * from ${SCHEMA}.tables where is_pristine or pg_relation_size(name) > 0 loop
      if kept.copy is not null and not is_pristine then
        execute format('select count(*) <> $1 or max(xmin::text::bigint) > $2 from only %s', kept.name)
          into is_changed using kept.rows, kept.written_by;
        continue when not is_changed;
      end if;
      execute format('delete from only %s', kept.name);
      cleared := concat_ws(',', cleared, kept.name);
    end loop;
    return cleared;
  end $$;

  create function ${SCHEMA}.refill(is_pristine boolean) returns void language plpgsql set session_replication_role = replica as $$
  declare kept record;
  begin
    for kept in select * from ${SCHEMA}.tables where is_pristine loop
      execute format('reindex table %s', kept.name);
    end loop;
    for kept in select * from ${SCHEMA}.tables where copy is not null and pg_relation_size(name) = 0 loop
      execute format('insert into %s (%s) overriding system value select * from %s', kept.name, kept.columns, kept.copy);
      update ${SCHEMA}.tables set written_by = pg_current_xact_id()::text::bigint where name = kept.name;
    end loop;
    perform setval(name, value, is_called) from ${SCHEMA}.sequences;
  end $$;

  do $$
  declare found record; columns text; rows bigint; copy text;
  begin
    for found in select oid::regclass as name, relkind from pg_class where relkind in ('r', 'S')
      and relnamespace::regnamespace::text not in ('pg_catalog', 'information_schema', '${SCHEMA}') loop
      if found.relkind = 'S' then
        execute format('insert into ${SCHEMA}.sequences select $1, last_value, is_called from %s', found.name) using found.name;
        continue;
      end if;
      execute format('select count(*) from only %s', found.name) into rows;
      select string_agg(quote_ident(attname), ',' order by attnum) into columns from pg_attribute
      where attrelid = found.name and attnum > 0 and not attisdropped and attgenerated = '';
      copy := case when rows > 0 then '${SCHEMA}.copy_' || found.name::oid end;
      if rows > 0 then execute format('create table %s as select %s from only %s', copy, columns, found.name); end if;
      insert into ${SCHEMA}.tables values (found.name, copy, columns, rows, 0);
    end loop;
    insert into ${SCHEMA}.newest select max(oid) from ${OBJECTS};
  end $$`;

/**
 * Brings back the tables and sequences, and drops the tables, functions and the like that a history has created. The
 * vacuum gives all pages back, so that the order of rows can't depend on earlier histories. TRUNCATE would do that too,
 * but it looks like a migration to the engine, and discards every plan.
 *
 * Used indexes and cached plans can still change the order of unordered rows. `isPristine` renews those too, which takes longer.
 */
export async function resetDatabase(query: Db['query'], isPristine: boolean): Promise<void> {
  const [found] = await query<{ cleared: string | null }>(`select ${SCHEMA}.clear($1) as cleared`, [
    isPristine,
  ]);
  if (found!.cleared) await query(`vacuum (truncate on, index_cleanup on) ${found!.cleared}`);
  await query(`select ${SCHEMA}.refill($1)`, [isPristine]);
}
