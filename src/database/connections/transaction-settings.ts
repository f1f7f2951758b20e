import type { Statement } from './driver.ts';

/**
 * Values travel as text, and these settings decide how the server spells them: floats with every digit, and times,
 * intervals and bytes in the form that we parse. `DateStyle=ISO` keeps the server's order of day and month for input.
 */
const EXACT_OUTPUT = {
  extra_float_digits: '1',
  datestyle: 'ISO',
  intervalstyle: 'postgres',
  bytea_output: 'hex',
};

/** A select list that makes output exact until the transaction ends. */
export const SET_EXACT_OUTPUT = Object.entries(EXACT_OUTPUT)
  .map(([name, value]) => `set_config('${name}', '${value}', true)`)
  .join(', ');

/** An SQL condition that holds if the present settings spell values as ours do. */
export const HAS_EXACT_OUTPUT = `current_setting('extra_float_digits')::int >= 1 and current_setting('datestyle') like 'ISO%'
  and current_setting('intervalstyle') = 'postgres' and current_setting('bytea_output') = 'hex'`;

/**
 * Begins every read and every transaction, in the same round trip. A session's settings can't be relied on: a pooler
 * gives each transaction another session, and other code may change a session that is ours.
 */
export const SET_TRANSACTION_SETTINGS = `select set_config('lock_timeout', $1, true),
  set_config('statement_timeout', $2, true), ${SET_EXACT_OUTPUT}`;

/**
 * PostgreSQL compares a kept plan's old estimate with fresh ones. On a table whose size changes quickly, it may then plan
 * every call anew, or keep a full scan from when the table was empty.
 */
const SET_WITH_ONE_PLAN = `${SET_TRANSACTION_SETTINGS}, set_config('plan_cache_mode', 'force_generic_plan', true),
  set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)`;

export function transactionSettings(lockMs: number, statementMs: number, byIndex = false): Statement {
  return {
    sql: byIndex ? SET_WITH_ONE_PLAN : SET_TRANSACTION_SETTINGS,
    parameters: [lockMs, statementMs],
    reused: true,
  };
}

export function lockTimeout(ms: number): Statement {
  return { sql: `select set_config('lock_timeout', $1, true)`, parameters: [ms], reused: true };
}

/** The same settings as SET commands, which give no rows and may come before `BEGIN ISOLATION LEVEL`. */
export function setCommands(scope: 'local' | 'session', statementMs: number): string[] {
  return Object.entries({ ...EXACT_OUTPUT, statement_timeout: statementMs }).map(
    ([name, value]) => `set ${scope} ${name} = '${value}'`,
  );
}
