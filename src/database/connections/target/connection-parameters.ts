import { z } from 'zod';
import { type Environment, wholeNumber } from '../../../core/settings/settings-reader.ts';
import { splitDatabaseUrl, type UrlParameter } from './database-url.ts';

/**
 * Reports a bad setting. `problem` finishes a sentence that begins with the variable's name, and must not quote its
 * value.
 */
export type Report = (variable: string, problem: string) => void;

const text = z.string();
const oneOf = <const Values extends readonly string[]>(...values: Values) =>
  z.enum(values, { error: `must be ${new Intl.ListFormat('en', { type: 'disjunction' }).format(values)}` });
const tlsVersion = oneOf('TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3');
const seconds = wholeNumber(0, 32_767);
const list = text.transform((value) => value.split(','));

const HONOURED = z
  .object({
    host: list,
    port: list.pipe(z.array(z.preprocess((port: string) => port || '5432', wholeNumber(1, 65_535)))),
    dbname: text,
    user: text,
    password: text,
    options: text,
    application_name: text,
    fallback_application_name: text,
    connect_timeout: seconds,
    keepalives: oneOf('0', '1'),
    keepalives_idle: seconds,
    target_session_attrs: z.enum(['any', 'read-write', 'primary'], {
      error: 'must be any, read-write or primary, as Breakwater writes',
    }),
    // `no-verify` is node-postgres's word, which Heroku's guides use.
    sslmode: oneOf('disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'),
    sslrootcert: text,
    sslcrl: text,
    sslcert: text,
    sslkey: text,
    sslpassword: text,
    sslnegotiation: oneOf('postgres', 'direct'),
    ssl_min_protocol_version: tlsVersion,
    ssl_max_protocol_version: tlsVersion,
    channel_binding: oneOf('disable', 'prefer', 'require'),

    // These ask for what happens anyway.
    client_encoding: text.regex(/^(utf-?8|unicode|auto)$/i, { error: 'must be UTF8' }),
    gssencmode: oneOf('disable', 'prefer'),
    load_balance_hosts: oneOf('disable'),
    sslcertmode: oneOf('allow'),
    sslcompression: oneOf('0'),
    sslsni: oneOf('1'),
    uselibpqcompat: oneOf('true'),
    schema: z.literal('public', {
      error:
        'only Prisma reads. Remove it, and set database.orm.schema in breakwater.config.ts or the options of createBreakwater',
    }),
    // A pooler is noticed without being announced.
    pgbouncer: oneOf('true', 'false'),
    // Supabase's labels for its pooler's URLs.
    supa: text,
    workaround: text,
  })
  .partial();

export type ConnectionParameters = z.output<typeof HONOURED>;

const configure = (option: string): string =>
  `set database.${option} in breakwater.config.ts or the options of createBreakwater`;

/** What to do in place of a parameter that libpq, node-postgres, Prisma or JDBC knows. */
const REMEDIES = new Map(
  Object.entries({
    connection_limit: 'set DATABASE_POOL_SIZE',
    pool_timeout: configure('timeouts.poolWait'),
    statement_timeout: configure('timeouts.statement'),
    query_timeout: configure('timeouts.statement'),
    socket_timeout: configure('timeouts.statement'),
    lock_timeout: configure('timeouts.lock'),
    idle_in_transaction_session_timeout: configure('timeouts.idleInTransaction'),
    currentSchema: configure('orm.schema'),
    search_path: configure('orm.schema'),
    sslaccept: 'use sslmode',
    requiressl: 'use sslmode',
    sslidentity: 'use sslcert and sslkey',
    sslcrldir: 'use sslcrl',
    require_auth: 'use channel_binding=require',
    requirepeer: "restrict the socket's folder",
    hostaddr: 'give the address as the host',
    passfile: 'set PGPASSFILE',
    service: "write the service's parameters into DATABASE_URL",
  }),
);

/** libpq's variables, which supply what the URL leaves out. */
export const LIBPQ_VARIABLES: Readonly<Record<string, string>> = {
  PGHOST: 'host',
  PGHOSTADDR: 'hostaddr',
  PGPORT: 'port',
  PGDATABASE: 'dbname',
  PGUSER: 'user',
  PGPASSWORD: 'password',
  PGSERVICE: 'service',
  PGOPTIONS: 'options',
  PGAPPNAME: 'application_name',
  PGCONNECT_TIMEOUT: 'connect_timeout',
  PGTARGETSESSIONATTRS: 'target_session_attrs',
  PGLOADBALANCEHOSTS: 'load_balance_hosts',
  PGSSLMODE: 'sslmode',
  PGREQUIRESSL: 'requiressl',
  PGSSLROOTCERT: 'sslrootcert',
  PGSSLCRL: 'sslcrl',
  PGSSLCRLDIR: 'sslcrldir',
  PGSSLCERT: 'sslcert',
  PGSSLCERTMODE: 'sslcertmode',
  PGSSLKEY: 'sslkey',
  PGSSLSNI: 'sslsni',
  PGSSLNEGOTIATION: 'sslnegotiation',
  PGSSLMINPROTOCOLVERSION: 'ssl_min_protocol_version',
  PGSSLMAXPROTOCOLVERSION: 'ssl_max_protocol_version',
  PGCHANNELBINDING: 'channel_binding',
  PGGSSENCMODE: 'gssencmode',
  PGREQUIREAUTH: 'require_auth',
  PGREQUIREPEER: 'requirepeer',
};

const SSL_FLAGS = new Map(Object.entries({ true: 'require', 1: 'require', false: 'disable', 0: 'disable' }));
const ESCAPES = 'In a password, write / as %2F, @ as %40, ? as %3F, # as %23, % as %25 and & as %26';

/** Returns undefined if it has reported a problem. Each parameter is either honoured or refused, and never ignored. */
export function readConnectionParameters(
  url: string,
  variables: Environment,
  report: Report,
): ConnectionParameters | undefined {
  const inUrl = splitDatabaseUrl(url);
  if (!inUrl) {
    report('DATABASE_URL', `must be a URL such as postgres://user:password@host:5432/database. ${ESCAPES}`);
    return undefined;
  }

  const given = new Map<string, UrlParameter & { variable: string }>();
  for (const [variable, name] of Object.entries(LIBPQ_VARIABLES)) {
    const value = variables[variable];
    if (value) given.set(name, { variable, name, value, mayBeSecret: false });
  }
  const hasSslMode = inUrl.some(({ name }) => name === 'sslmode');
  for (const parameter of inUrl) {
    const mode = parameter.name === 'ssl' && SSL_FLAGS.get(parameter.value);
    if (mode && hasSslMode) continue;
    const meant = mode ? { ...parameter, name: 'sslmode', value: mode } : parameter;
    given.set(meant.name, { ...meant, variable: 'DATABASE_URL' });
  }

  const unknown = [...given.values()].filter(({ name }) => !Object.hasOwn(HONOURED.shape, name));
  for (const parameter of unknown) report(parameter.variable, refusalOf(parameter));
  const { data, error } = HONOURED.safeParse(
    Object.fromEntries([...given].map(([name, { value }]) => [name, value])),
  );
  for (const { path, message } of error?.issues ?? []) {
    const { variable, name } = given.get(String(path[0]))!;
    report(variable, `sets ${name}, which ${message}`);
  }
  return unknown.length > 0 ? undefined : data;
}

function refusalOf({ name, mayBeSecret }: UrlParameter): string {
  const remedy = REMEDIES.get(name);
  if (remedy) return `sets ${name}, which Breakwater would ignore. Remove it, and ${remedy}`;
  if (mayBeSecret) return `has an unknown parameter, which may be a part of a password. ${ESCAPES}`;
  return `sets ${name}, which Breakwater would ignore. Remove it, or spell it as in "DATABASE_URL" in Breakwater's docs/reference/settings.md`;
}
