// `within` inserts one row into `breakwater.staged`, and a deferred trigger turns that row into runs and signals during the
// caller's COMMIT. However long the caller's transaction lasts, it therefore holds nothing that a run could wait for. As
// in a unit of work, a run's place in its line, a task's delay and a signal's time all count from the commit.
import { insertRunsFrom } from '../runs/journal/write-runs.ts';
import { digest } from '../storage/digest.ts';
import { insertSignalsFrom } from '../workflows/storage/signal-table.ts';

/** The SQLSTATE with which the trigger refuses a row that was meant for another server. */
export const OTHER_SERVER = 'BW001';

/**
 * It takes only text and returns nothing, so no library's conversions matter. It uses no operator or function, so the
 * caller's search path doesn't either.
 */
export const STAGE = 'insert into breakwater.staged (server, runs, signals) values ($1, $2, $3)';

/** It runs with its owner's rights, so the caller needs none on the runs, and may change its role before it commits. */
const CREATE_FUNCTION = `
  create or replace function breakwater.store_staged() returns trigger language plpgsql
  security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off as $$
  declare one_run json; this_server text;
  begin
    if tg_when = 'BEFORE' then
      this_server := breakwater.server_identity();
      if new.server <> this_server then
        -- A part of the identity is empty for a role that may not read it.
        if exists (select from unnest(string_to_array(new.server, ' '), string_to_array(this_server, ' '))
          as part (expected, actual) where expected <> actual and '' not in (expected, actual))
        then raise 'Breakwater is using another database than this one.' using errcode = '${OTHER_SERVER}';
        end if;
      end if;
      set constraints breakwater.store_at_commit deferred;
      return new;
    end if;

    if new.runs <> '[]' then
      begin
        ${insertRunsFrom('new.runs')} on conflict do nothing;
      exception when serialization_failure then
        -- Above READ COMMITTED, ON CONFLICT fails on a duplicate that is newer than the snapshot. A plain insert doesn't.
        for one_run in select run from json_array_elements(new.runs::json) as run order by (run->>'ordinal')::int loop
          begin
            ${insertRunsFrom('json_build_array(one_run)')};
          exception when unique_violation then null;
          end;
        end loop;
      end;
    end if;
    if new.signals <> '[]' then
      ${insertSignalsFrom('new.signals', (sent) => `greatest(${sent}, clock_timestamp())`)};
    end if;
    -- A scan would make serializable callers conflict with each other.
    delete from breakwater.staged where ctid = new.ctid;
    return null;
  end $$;
  revoke execute on function breakwater.store_staged() from public`;

/** The function contains a unit of work's own statements. This migration is named for its text, so it runs again if they change. */
export const stagedWorkFunction = {
  name: `durable-staged-function-${digest(CREATE_FUNCTION).slice(0, 8)}`,
  sql: CREATE_FUNCTION,
};
