import { type ConnectionOptions, parse } from 'pg-connection-string';

export interface UrlParameter {
  readonly name: string;
  readonly value: string;
  /** An unescaped password may have spilled into it, so not even its name may be quoted. */
  readonly mayBeSecret: boolean;
}

// An `@` in the path or a `#` anywhere is the sign of an unescaped password, so neither matches.
const PARTS = /^(postgres(?:ql)?:\/\/(?:[^/?#]*@)?)([^/?#@]*)(\/[^?#@]*)?(\?[^#]*)?$/i;

/** Every part of the URL under its libpq keyword, with the query last. Undefined if the text is no such URL. */
export function splitDatabaseUrl(url: string): UrlParameter[] | undefined {
  const [, start, hosts, path = '/', query = ''] = PARTS.exec(url) ?? [];
  if (hosts === undefined) return undefined;
  let targets: ConnectionOptions[];
  try {
    // The library takes one host. It isn't given the query, as it would read the TLS files once and for all.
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
