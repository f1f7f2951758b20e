import { UsageError } from '../../core/usage-error.ts';
import type { Pipeline, Statement } from '../connections/driver.ts';
import { asBusy, CatalogChanged, failWhere, whenFailed } from '../connections/failures.ts';
import type { Send } from '../send.ts';
import type { KnownLens } from './lens.ts';

/** Keeps calls that have settings from bypassing a table's row-level security policies. */
export interface RowSecurity {
  /** Switches to the lens's role and search path. */
  readonly enter: Pipeline;
  /** Starts each transaction of the lens: `enter`, and then a check that no policy or view has changed. */
  readonly opening: Pipeline;
  /** Throws if the SQL names a view that bypasses policies. */
  assertGuarded(sql: string): void;
}

export const NO_SETTINGS: RowSecurity = { enter: [], opening: [], assertGuarded() {} };

/** This role may read and write every table, but can't bypass a policy. */
const TENANT_ROLE = 'breakwater_tenant';

const BYPASSED = `
  select polrelid from pg_policy
  where case when row_security_active(polrelid) then false else
    (select relrowsecurity from pg_class where oid = polrelid)
    and (has_any_column_privilege(polrelid, 'select, insert, update') or has_table_privilege(polrelid, 'delete'))
    and not exists (select from pg_depend where classid = 'pg_class'::regclass and objid = polrelid and deptype = 'e') end`;

const STAMP = `concat_ws('/', (select sum(xmin::text::bigint) from pg_policy), (select max(oid) from pg_rewrite), exists (${BYPASSED}))`;

// A view reads its tables with its owner's rights, unless it has `security_invoker`.
const UNGUARDED_VIEWS = `
  with recursive uses (view, used) as (
    select ev_class, refobjid from pg_rewrite join pg_depend
      on classid = 'pg_rewrite'::regclass and objid = pg_rewrite.oid and refclassid = 'pg_class'::regclass
    where refobjid <> ev_class and ev_type = '1' and ev_class >= 16384),
  unguarded (view) as (
    select view from uses
    join pg_class as own on own.oid = view join pg_roles as owner on owner.oid = own.relowner
    join pg_class as base on base.oid = used
    where base.relrowsecurity and exists (select from pg_policy where polrelid = used) and (own.relkind = 'm' or (
      not coalesce((select option_value::boolean from pg_options_to_table(own.reloptions) where option_name = 'security_invoker'), false)
      and (rolsuper or rolbypassrls or (pg_has_role(owner.oid, base.relowner, 'usage') and not base.relforcerowsecurity))))
    union select uses.view from uses join unguarded on used = unguarded.view)
  select relname::text from unguarded join pg_class on oid = view`;

const ROLE_FACTS = `
  select ${STAMP} as stamp, current_user as role, rolsuper as superuser, rolbypassrls as exempt,
    array(select distinct polrelid::regclass::text from (${BYPASSED}) as bypassed) as bypassed,
    array(select distinct role::regrole::text from pg_policy, unnest(polroles) as role where role <> 0) as "namedRoles",
    array(${UNGUARDED_VIEWS}) as views
  from pg_roles where rolname = current_user`;

interface RoleFacts {
  readonly stamp: string;
  readonly role: string;
  readonly superuser: boolean;
  readonly exempt: boolean;
  readonly bypassed: readonly string[];
  /** The quoted names of the roles that policies are written for. */
  readonly namedRoles: readonly string[];
  readonly views: readonly string[];
}

const STILL_GUARDED = failWhere(
  '(select) as once',
  `${STAMP} <> $1`,
  'Breakwater will look at the policies again',
);

/**
 * Finds out how a lens is made to obey policies. A superuser switches to a role that obeys them, and any other role
 * that would bypass them is refused.
 */
export async function inspectRowSecurity(
  send: Send,
  lens: KnownLens,
  embedded: boolean,
): Promise<RowSecurity> {
  const enter = lens.enter ? [lens.enter] : [];
  const ask = async (): Promise<RoleFacts> =>
    (await send([...enter, { sql: ROLE_FACTS }])).at(-1)!.rows[0] as never;
  let roleFacts = await ask();

  // On the embedded database, if the policies name one role, it is taken to be the role that production connects as.
  const rolesFit = roleFacts.namedRoles.length <= (embedded ? 1 : 0);
  if (roleFacts.bypassed.length > 0 && roleFacts.superuser && !lens.settings?.role && rolesFit) {
    const first = roleFacts;
    await send([createTenantRole(roleFacts.namedRoles)]).catch((error: unknown) => {
      throw asBusy(error) ? error : bypassRefused(first, error);
    });
    enter.push({ sql: `select set_config('role', '${TENANT_ROLE}', true)`, reused: true });
    roleFacts = await ask();
  }
  if (roleFacts.bypassed.length > 0) throw bypassRefused(roleFacts);

  const { stamp, views } = roleFacts;
  const explain = whenFailed(() => new CatalogChanged('A policy or a view was altered.'));
  return {
    enter,
    opening: [...enter, { sql: STILL_GUARDED, parameters: [stamp], reused: true, explain }],
    assertGuarded: (sql) => views.length > 0 && refuseViews(sql, views),
  };
}

function createTenantRole(memberOf: readonly string[]): Statement {
  const grants = memberOf.map((role) => `; grant ${role} to ${TENANT_ROLE}`).join('');
  return {
    sql: `do $$ begin
      if to_regrole('${TENANT_ROLE}') is null then
        create role ${TENANT_ROLE} nologin in role pg_read_all_data, pg_write_all_data;
      end if;
      exception when duplicate_object or unique_violation then null;
    end $$${grants}`,
  };
}

function bypassRefused({ role, superuser, exempt, bypassed }: RoleFacts, cause?: unknown): UsageError {
  const remedy =
    superuser || exempt
      ? 'Connect as a role without SUPERUSER and BYPASSRLS, or name one as `role` in the settings.'
      : `Run \`alter table ${bypassed[0]} force row level security\` for each, or connect as a role that doesn't own them.`;
  return new UsageError(
    `The call has settings, but the role ${role} bypasses the row-level security policies of ${bypassed.join(', ')}. ${remedy}`,
    { cause },
  );
}

function refuseViews(sql: string, views: readonly string[]): void {
  const names = new Set(namesIn(sql));
  const view = views.find((name) => names.has(name));
  if (!view) return;
  throw new UsageError(
    `The call has settings, but the view ${view} bypasses row-level security policies. ` +
      'Make it and the views under it `with (security_invoker = true)`, or give them an owner who obeys the policies. A materialized view can only be read without settings.',
  );
}

/** Lists every word of the SQL that could be a name, as the catalog would spell it. */
export function namesIn(sql: string): string[] {
  const tokens =
    sql.match(/--.*|\/\*[^]*?\*\/|[Ee]'(?:[^'\\]|\\.)*'|'[^']*'|"(?:[^"]|"")*"|[\p{L}\w$]+/gu) ?? [];
  return tokens.flatMap((token) => {
    if (token.startsWith('"')) return token.slice(1, -1).replaceAll('""', '"');
    return /^[\p{L}\w$]+$/u.test(token) ? token.toLowerCase() : [];
  });
}
