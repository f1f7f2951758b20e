import { execFileSync } from 'node:child_process';
import dns from 'node:dns';
import { once } from 'node:events';
import { appendFileSync, chownSync, copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { createRuntime } from '../../src/core/runtime.ts';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { readDatabaseSettings } from '../../src/database/database-settings.ts';
import { type DatabaseOptions, openDatabase } from '../../src/database/open-database.ts';
import { guardStrayCalls } from '../../src/upstream/stray-call-guard.ts';
import { freePort } from '../support/free-port.ts';
import { linkedProject, run, succeeds } from '../support/linked-project.ts';
import { type PostgresCluster, startPostgresCluster, unprivilegedUser } from '../support/postgres-cluster.ts';
import { describeWithOwnCluster } from '../support/postgres.ts';
import { sql } from '../support/sql.ts';
import { findProgram } from '../support/programs.ts';
import { runCommand } from '../support/replica.ts';
import { certificate } from '../upstream/certificates.ts';

const authority = certificate('authority');
const stranger = certificate('stranger');
// The certificate names the host `db.test` in its common name, and 127.0.0.1 as its address.
const server = certificate('db.test', authority);
const client = certificate('certified', authority);

function read(DATABASE_URL: string, variables = {}) {
  const reader = new SettingsReader({ DATABASE_URL, ...variables });
  const settings = readDatabaseSettings(reader);
  reader.assertValid();
  return settings;
}

describe('the settings', () => {
  const problemsOf = (url: string, variables = {}) => {
    try {
      read(url, variables);
      return '';
    } catch (error) {
      return (error as Error).message;
    }
  };

  test.each([
    ['schema=hush', /schema.*database\.orm\.schema/],
    ['connection_limit=1', /connection_limit.*DATABASE_POOL_SIZE/],
    ['pool_timeout=1&statement_timeout=1', /timeouts\.poolWait.*timeouts\.statement/s],
    ['sslmod=hush', /sslmod,.*spell/],
    ['constructor=hush', /constructor/],
    ['sslmode=hush', /sslmode.*verify-full/],
    ['sslmode=', /sslmode/],
    ['ssl=hush', /sets ssl,/],
    ['target_session_attrs=standby', /target_session_attrs.*read-write/],
    ['gssencmode=require', /gssencmode/],
    ['connect_timeout=hush', /connect_timeout.*whole number/],
    ['port=1,2', /one port/],
    ['sslmode=verify-ca', /needs sslrootcert/],
    ['sslmode=require&sslrootcert=/hush', /sslrootcert.*ENOENT/],
    [`sslrootcert=${client.keyFile}`, /sslrootcert.*no certificate/],
    [`sslcert=${client.certFile}`, /both sslcert and sslkey/],
    [`sslcert=${client.certFile}&sslkey=${server.keyFile}`, /sslkey.*MISMATCH/],
    ['sslmode=disable&sslnegotiation=direct', /needs TLS/],
    ['sslmode=disable&channel_binding=require', /needs TLS/],
    ['password=a&hush=b', /%26/],
  ])('refuse ?%s, and quote no value', (query, problem) => {
    const problems = problemsOf(`postgres://user:hush@127.0.0.1/db?${query}`);
    expect(problems).toMatch(problem);
    expect(problems).not.toContain('hush');
  });

  test.each([
    'hush/hush',
    '12/hush',
    '12/a?hush=b',
    'a@hush/hush',
    'a@b?hush',
    '12#hush',
    'a#hush',
    '12?hush=b',
  ])('say how to write the password %s, and quote none of it', (password) => {
    const problems = problemsOf(`postgres://user:${password}@127.0.0.1/db`);
    expect(problems).toContain('%2F');
    expect(problems).not.toContain('hush');
  });

  test("name libpq's variable where that is wrong, unless the URL overrides it", () => {
    expect(problemsOf('postgres://127.0.0.1', { PGSSLMODE: 'yes' })).toMatch(/PGSSLMODE sets sslmode/);
    expect(problemsOf('postgres://127.0.0.1', { PGSERVICE: 'main' })).toMatch(/PGSERVICE/);
    expect(problemsOf('postgres://[::1]:1?sslmode=require', { PGSSLMODE: 'yes' })).toBe('');
  });
});

describeWithOwnCluster('connecting', () => {
  const PASSWORD = 'p@:s/s?#%&+ é';
  let secure: PostgresCluster;
  let plain: PostgresCluster;
  const at = (user: string, query = '', host = `127.0.0.1:${secure.port}`) =>
    `postgres://${user}@${host}/postgres?${query}`;
  const as = (user: string) => `${user}:${encodeURIComponent(PASSWORD)}`;

  const open = (url: string, variables = {}, options: DatabaseOptions = {}) =>
    openDatabase(createRuntime(), { ...options, settings: read(url, variables), entities: [] });

  async function session(...settings: Parameters<typeof open>) {
    const database = await open(...settings);
    try {
      const [row] = await database.db.query(`
        select ssl, version, current_user as user, current_setting('port')::int as port,
          current_setting('application_name') as application, current_setting('work_mem') as memory
        from pg_stat_ssl where pid = pg_backend_pid()`);
      return row as Record<string, unknown>;
    } finally {
      await database.close();
    }
  }

  beforeAll(async () => {
    // A name under .test is not loopback to the engine, but its traffic stays there.
    const { lookup } = dns;
    jest
      .spyOn(dns, 'lookup')
      .mockImplementation(((host: string, ...rest: [never]) =>
        lookup(host.endsWith('.test') ? '127.0.0.1' : host, ...rest)) as never);
    [secure, plain] = await Promise.all([startPostgresCluster({ fsync: 'off' }), startPostgresCluster()]);
    await sql(
      secure.url,
      `create role encrypted login; create role unencrypted login; create role certified login;
      create role scram login superuser password '${PASSWORD}'; create role clear login password '${PASSWORD}';
      create role raw login password 'b@c+:'; create role rotating login superuser password 'first'`,
    );
    await secure.stop();
    const data = join(secure.folder, 'data');
    const { uid, gid } = unprivilegedUser();
    const files = { 'server.crt': server.cert, 'server.key': server.key, 'root.crt': authority.cert };
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(data, name), text, { mode: 0o600 });
      if (uid !== undefined) chownSync(join(data, name), uid, gid!);
    }
    appendFileSync(join(data, 'postgresql.conf'), "ssl = on\nssl_ca_file = 'root.crt'\n");
    writeFileSync(
      join(data, 'pg_hba.conf'),
      `local all all trust
      host all postgres 127.0.0.1/32 trust
      hostssl all encrypted 127.0.0.1/32 trust
      hostnossl all unencrypted 127.0.0.1/32 trust
      hostssl all certified 127.0.0.1/32 cert
      host all clear 127.0.0.1/32 password
      host all scram,raw,rotating 127.0.0.1/32 scram-sha-256\n`,
    );
    await secure.start();
  });
  afterAll(() => (jest.restoreAllMocks(), Promise.all([secure.destroy(), plain.destroy()])));

  test.each(['disable', 'require', 'verify-ca', 'verify-full'])(
    'on loopback, sslmode=%s ends as it does for psql',
    async (mode) => {
      const servers = [
        ['postgres', `127.0.0.1:${plain.port}`],
        ['postgres', `localhost:${secure.port}`],
        ['postgres', `${encodeURIComponent(secure.folder)}:${secure.port}`],
        ['postgres'],
        ['encrypted'],
        ['unencrypted'],
      ];
      const roots = [authority.certFile, stranger.certFile, ...(mode.startsWith('verify') ? [] : [''])];
      const psql = findProgram('psql')!;
      const question = 'select ssl::text from pg_stat_ssl where pid = pg_backend_pid()';
      for (const [user, host] of servers) {
        for (const root of roots) {
          const query = [`sslmode=${mode}`, root && `sslrootcert=${root}`].filter(Boolean).join('&');
          const url = at(user!, query, host);
          const [theirs, ours] = await Promise.all([
            run(psql, [url, '-XAtwc', question], secure.folder, {
              HOME: secure.folder,
              PATH: process.env.PATH,
            }),
            session(url).then(
              ({ ssl }) => String(ssl),
              () => 'refused',
            ),
          ]);
          expect([url, ours]).toEqual([url, theirs.code === 0 ? theirs.output.trim() : 'refused']);
        }
      }
    },
  );

  const remote = (query: string, host = 'db.test') => at('postgres', query, `${host}:${secure.port}`);
  const trusting = `sslrootcert=${authority.certFile}`;

  test.each([
    '',
    'sslmode=allow',
    'sslmode=prefer',
    'sslmode=require',
    'sslmode=verify-ca',
    'ssl=true',
    'sslmode=require&uselibpqcompat=true',
  ])('in production, another machine must prove its authority and its name with "%s"', async (query) => {
    expect(await session(remote(`${query}&${trusting}`))).toMatchObject({ ssl: true });
    await expect(session(remote(query))).rejects.toThrow(
      /certificate was refused.*add sslrootcert=.*no-verify/,
    );
    await expect(session(remote(`${query}&sslrootcert=${stranger.certFile}`))).rejects.toThrow(
      'certificate was refused',
    );
    await expect(session(remote(`${query}&${trusting}`, 'other.test'))).rejects.toThrow(
      'a host that the certificate names',
    );
    await expect(session(at('postgres', query, `db.test:${plain.port}`))).rejects.toThrow(
      /not support SSL.*sslmode=disable/,
    );
  });

  test('only disable and no-verify turn that check off', async () => {
    expect(await session(remote('sslmode=disable'))).toMatchObject({ ssl: false });
    expect(await session(remote(`sslmode=no-verify&sslrootcert=${stranger.certFile}`))).toMatchObject({
      ssl: true,
    });
    expect(await session(remote(''), { PGSSLMODE: 'no-verify' })).toMatchObject({ ssl: true });
    await expect(session(remote(''), { PGSSLMODE: 'require' })).rejects.toThrow('certificate was refused');
    await expect(session(remote('host=other.test', '127.0.0.1'))).rejects.toThrow('certificate was refused');
  });

  test('each of several hosts is judged for itself', async () => {
    const hosts = `db.test:${secure.port},127.0.0.1:${plain.port}`;
    expect(await session(at('postgres', '', hosts))).toMatchObject({ port: plain.port, ssl: false });
  });

  test.each(['', 'sslmode=allow', 'sslmode=prefer'])(
    'on loopback and in development, "%s" is one try without TLS',
    async (query) => {
      expect(await session(at('postgres', query))).toMatchObject({ ssl: false });
      expect(await session(remote(query), { NODE_ENV: 'development' })).toMatchObject({ ssl: false });
      await expect(session(at('encrypted', query))).rejects.toThrow('set sslmode=require');
    },
  );

  test.each([
    ['Neon', 'sslmode=require&channel_binding=require'],
    ['Supabase', 'sslmode=require&supa=base-pooler.x'],
    ['Supabase for Prisma', 'pgbouncer=true&schema=public'],
    ['RDS', 'sslmode=verify-full'],
    ['Heroku', ''],
    ['JDBC', 'ssl=true'],
  ])('a URL in the style of %s is encrypted', async (_, query) => {
    const url = at(as('scram'), query, `db.test:${secure.port}`);
    expect(await session(url, { PGSSLROOTCERT: authority.certFile })).toMatchObject({
      ssl: true,
      application: 'breakwater',
    });
  });

  test('a failure names its cause', async () => {
    await expect(session(at('postgres', 'sslmode=verify-full'))).rejects.toThrow(/certificate.*sslrootcert/);
    await expect(session(`${plain.url}?sslmode=require`)).rejects.toThrow(/not support SSL.*sslmode=disable/);
    await expect(session(at('scram:wrong'))).rejects.toThrow(/: password authentication failed[^;]*$/);
  });

  test('a password function is asked for each new connection, and may use the network', async () => {
    let current = 'first';
    const vault = createHttpServer((_, response) => response.end(current));
    await once(vault.listen(0, '127.0.0.1'), 'listening');
    const asked: unknown[] = [];
    const password = async (request: unknown) => {
      asked.push(request);
      return (await fetch(`http://127.0.0.1:${(vault.address() as AddressInfo).port}`)).text();
    };
    const unguard = guardStrayCalls();
    try {
      const database = await open(at('rotating:outdated'), {}, { password });
      try {
        current = 'second';
        await sql(
          secure.url,
          `alter role rotating password 'second';
          select pg_terminate_backend(pid) from pg_stat_activity where usename = 'rotating'`,
        );
        expect(await database.db.unitOfWork((tx) => tx.query('select 1 as one'))).toEqual([{ one: 1 }]);
        expect(asked.at(-1)).toEqual({ host: '127.0.0.1', port: secure.port, user: 'rotating' });
      } finally {
        await database.close();
      }
    } finally {
      unguard();
      vault.close();
    }
  });

  test.each([
    ['throws', () => Promise.reject(new Error('The vault is sealed.'))],
    ['gives nothing', () => undefined as never],
    ['hangs', () => new Promise<string>(() => {})],
  ])('a password function that %s fails only that try', async (_, fail) => {
    const password = jest.fn<() => string | Promise<string>>(() => PASSWORD).mockImplementationOnce(fail);
    expect(await session(at('scram', 'connect_timeout=1'), {}, { password })).toMatchObject({
      user: 'scram',
    });
  });

  test("the commands use the configuration's password function", async () => {
    await sql(secure.url, 'create table hall (id int primary key)');
    const project = await linkedProject('template');
    try {
      project.write(
        'breakwater.config.ts',
        `export default { database: { password: () => ${JSON.stringify(PASSWORD)} } };`,
      );
      for (const command of [
        ['migration', 'up'],
        ['import', 'database', '--keep-sample'],
      ])
        await succeeds(project.command(command, { DATABASE_URL: at('scram') }));
      expect(await sql(secure.url, 'select name from breakwater.migrations')).not.toEqual([]);
    } finally {
      project.remove();
    }
  });

  test("libpq's variables and default files supply what the URL leaves out", async () => {
    const variables = {
      PGHOST: '127.0.0.1',
      PGPORT: `${secure.port}`,
      PGUSER: 'scram',
      PGPASSWORD: PASSWORD,
    };
    expect(
      await session('postgres:///postgres', { ...variables, PGSSLMODE: 'disable', PGAPPNAME: 'shop' }),
    ).toMatchObject({ user: 'scram', ssl: false, application: 'shop' });
    expect(await session(at('postgres', 'sslmode=require'), { PGSSLMODE: 'disable' })).toMatchObject({
      ssl: true,
    });

    const HOME = join(secure.folder, 'home');
    mkdirSync(join(HOME, '.postgresql'), { recursive: true });
    copyFileSync(stranger.certFile, join(HOME, '.postgresql/root.crt'));
    await expect(session(at('postgres', 'sslmode=require'), { HOME })).rejects.toThrow('certificate');
    await session(at('postgres', 'sslmode=require'), { HOME, PGSSLROOTCERT: authority.certFile });
  });

  test("sslrootcert=system verifies with the machine's authorities", async () => {
    const DATABASE_URL = at('postgres', 'sslrootcert=system');
    await expect(session(DATABASE_URL)).rejects.toThrow('certificate was refused');
    await succeeds(
      runCommand(['migration', 'up'], { DATABASE_URL, NODE_EXTRA_CA_CERTS: authority.certFile }),
    );
  });

  test('a client certificate signs in, also with an encrypted key', async () => {
    const key = join(secure.folder, 'encrypted.key');
    execFileSync('openssl', ['pkey', '-in', client.keyFile, '-aes256', '-passout', 'pass:a+b', '-out', key]);
    await expect(session(at('certified', 'sslmode=require'))).rejects.toThrow('client certificate');
    const query = `sslcert=${client.certFile}&sslkey=${key}&sslpassword=a%2Bb`;
    expect(await session(at('certified', query))).toMatchObject({ user: 'certified', ssl: true });
  });

  test('channel_binding=require refuses every other way in', async () => {
    for (const url of [at('postgres'), at(as('clear'))]) {
      await session(url);
      await expect(session(`${url}channel_binding=require`)).rejects.toThrow('channel_binding=require needs');
    }
  });

  test('channel_binding=require sends no password to a server that asks for it in the clear', async () => {
    let heard = '';
    const { promise: closed, resolve } = Promise.withResolvers();
    const asking = createServer((socket) => {
      socket.once('data', () => {
        socket.write('S');
        const encrypted = new TLSSocket(socket, { isServer: true, ...server });
        encrypted.on('error', () => {}).once('close', resolve);
        encrypted.on('data', (bytes) => {
          heard += bytes.toString();
          encrypted.write(Buffer.from('520000000800000003', 'hex'));
        });
      });
    });
    await new Promise<void>((listening) => asking.listen(0, '127.0.0.1', listening));
    const host = `127.0.0.1:${(asking.address() as AddressInfo).port}`;
    try {
      await expect(session(at('clear:hush', 'channel_binding=require', host))).rejects.toThrow('SCRAM');
      await closed;
      expect(heard).toContain('clear');
      expect(heard).not.toContain('hush');
    } finally {
      asking.close();
    }
  });

  test('a certificate that sslcrl revokes is refused', async () => {
    const [config, index, crl] = ['ca.cnf', 'index', 'root.crl'].map((name) => join(secure.folder, name));
    writeFileSync(index!, '');
    writeFileSync(
      config!,
      `[ca]\ndefault_ca=own\n[own]\ndatabase=${index}\ndefault_md=sha256\ndefault_crl_days=1`,
    );
    const ca = (...args: string[]) =>
      execFileSync(
        'openssl',
        ['ca', '-config', config!, '-cert', authority.certFile, '-keyfile', authority.keyFile, ...args],
        { stdio: 'pipe' },
      );
    const url = at('postgres', `sslmode=verify-ca&sslrootcert=${authority.certFile}&sslcrl=${crl}`);
    ca('-gencrl', '-out', crl!);
    await session(url);
    ca('-revoke', server.certFile);
    ca('-gencrl', '-out', crl!);
    await expect(session(url)).rejects.toThrow('revoked');
  });

  test('passwords, options and names arrive as they were meant', async () => {
    await session(at('raw:b@c+:'));
    const query = `password=${encodeURIComponent(PASSWORD)}&application_name=a%20b&options=-c+work_mem%3D7MB&sslmode=require&ssl_max_protocol_version=TLSv1.2`;
    expect(await session(at('scram', query))).toMatchObject({
      application: 'a b',
      memory: '7MB',
      version: 'TLSv1.2',
    });
    const socket = `postgres://postgres@/postgres?host=${secure.folder}&port=${secure.port}&sslmode=require`;
    expect(await session(socket)).toMatchObject({ ssl: false });
  });

  test('hosts are tried in turn, past those that are down, silent or read-only', async () => {
    const sockets: Socket[] = [];
    const silent = createServer((socket) => sockets.push(socket));
    await new Promise<void>((resolve) => silent.listen(0, '127.0.0.1', resolve));
    const hosts = (...ports: number[]) => ports.map((port) => `127.0.0.1:${port}`).join();
    await sql(plain.url, 'alter role postgres set default_transaction_read_only = on');
    try {
      const ports = [await freePort(), (silent.address() as AddressInfo).port, plain.port, secure.port];
      const query = 'target_session_attrs=read-write&connect_timeout=1';
      expect(await session(at('postgres', query, hosts(...ports)))).toMatchObject({ port: secure.port });
      expect(sockets).toHaveLength(1);
      expect(await session(at('postgres', '', hosts(plain.port, secure.port)))).toMatchObject({
        port: plain.port,
      });
    } finally {
      for (const socket of sockets) socket.destroy();
      silent.close();
    }
  });

  test('verify-full finds an address in the common name', async () => {
    const named = certificate('127.0.0.1');
    writeFileSync(join(secure.folder, 'data/server.crt'), named.cert);
    writeFileSync(join(secure.folder, 'data/server.key'), named.key);
    await secure.stop();
    await secure.start();
    const query = `sslmode=verify-full&sslrootcert=${named.certFile}`;
    expect(await session(at('postgres', query))).toMatchObject({ ssl: true });
  });
});
