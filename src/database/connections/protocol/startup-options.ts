import type { Statement } from '../driver.ts';

// The server splits `options` at spaces that have no backslash, and takes `-c name=value` or `--name=value`.
const SETTING = /(?:^|(?<!\\)\s)(?:-c\s*|--)([^\s=]+)=((?:\\.|[^\s\\])*)/g;

// Setting a value gives it back as the server spells it, so that `64MB` equals `65536`.
const NOT_IN_FORCE = `
  select name from json_each_text($1) as given (name, value)
  where current_setting(name, true) is distinct from set_config(name, value, true)`;

/** Finds the names of the settings in a URL's `options` that have not reached the server, as a pooler may drop them. */
export function findDroppedOptions(options: string): Statement {
  const settings = [...options.matchAll(SETTING)].map(([, name, value]) => [
    name!.replaceAll('-', '_'),
    value!.replaceAll(/\\(.)/g, '$1'),
  ]);
  return { sql: NOT_IN_FORCE, parameters: [JSON.stringify(Object.fromEntries(settings))] };
}
