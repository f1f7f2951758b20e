import { type ConnectionOptions, parse } from 'pg-connection-string';

export interface UrlParameter {
  readonly name: string;
  readonly value: string;
  /** True if the parameter may hold part of an unescaped password. An error must then not show even its name. */
  readonly mayBeSecret: boolean;
}

// A URL with an `@` in its path, or a `#` anywhere, doesn't match, because it probably has an unescaped password.
const PARTS = /^(postgres(?:ql)?:\/\/(?:[^/?#]*@)?)([^/?#@]*)(\/[^?#@]*)?(\?[^#]*)?$/i;

/** Every part of the URL under its libpq keyword, with the query last. Undefined if the text is no such URL. */
export function splitDatabaseUrl(url: string): UrlParameter[] | undefined {
  const [, start, hosts, path = '/', query = ''] = PARTS.exec(url) ?? [];
  if (hosts === undefined) return undefined;
  let targets: ConnectionOptions[];
  try {
    // `parse` takes one host at a time. It doesn't get the query, because it would read the TLS files named there
    // now, and we would miss a later change to them.
    targets = hosts.split(',').map((host) => parse(`${start}${host}${path}`));
  } catch {
    return undefined;
  }

  const { user, password, database: dbname } = targets[0]!;
  const host = targets.map((target) => target.host).join();
  const port = targets.map((target) => target.port).join();
  const given = Object.entries({ user, password, host, port, dbname }).filter(([, value]) => value);
  const mayBeSecret = /@|password=/.test(query);
  return [...given, ...new URLSearchParams(query)].map(([name, value]) => ({
    name,
    value: value!,
    mayBeSecret,
  }));
}
