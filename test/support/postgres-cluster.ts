import { execFile, execFileSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from './free-port.ts';

const DEBIAN_HOME = '/usr/lib/postgresql';

export function findPostgresBinaries() {
  const versions = existsSync(DEBIAN_HOME) ? readdirSync(DEBIAN_HOME) : [];
  const debian = versions.sort((a, b) => Number(b) - Number(a)).map((v) => join(DEBIAN_HOME, v, 'bin'));
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...debian];
  return folders.find((folder) =>
    ['initdb', 'pg_basebackup'].every((name) => existsSync(join(folder, name))),
  );
}

/** PostgreSQL refuses to run as root. */
export function unprivilegedUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

type Settings = Record<string, string | number>;

export type PostgresCluster = Awaited<ReturnType<typeof startPostgresCluster>>;

/** A throwaway server on loopback, with PostgreSQL's default durability unless `settings` say otherwise. */
export function startPostgresCluster(settings: Settings = {}, superuser = 'postgres') {
  const initdb = ['initdb', '-U', superuser, '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
  return startCluster(initdb, settings, superuser);
}

/** A physical copy that follows the server on `primaryPort` until it is promoted. That port may be a proxy's. */
export function startStandby(primaryPort: number, settings: Settings = {}, superuser = 'postgres') {
  const source = ['-h', '127.0.0.1', '-p', String(primaryPort), '-U', superuser];
  const backup = ['pg_basebackup', ...source, '--write-recovery-conf', '--checkpoint=fast', '--no-sync'];
  return startCluster(backup, settings, superuser);
}

async function startCluster([creator, ...flags]: string[], settings: Settings, superuser: string) {
  const binaries = findPostgresBinaries();
  if (!binaries)
    throw new Error('No initdb was found. Install PostgreSQL, such as with `apt-get install postgresql`.');
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-pg-'));
  const data = join(folder, 'data');
  const user = unprivilegedUser();
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid!);
  const run = async (program: string, ...args: string[]) => {
    await promisify(execFile)(join(binaries, program), args, { ...user, cwd: folder });
  };

  const port = await freePort();
  const options = Object.entries({
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: folder,
    ...settings,
  })
    .map(([name, value]) => `-c ${name}=${value}`)
    .join(' ');
  const start = () => run('pg_ctl', 'start', '-w', '-D', data, '-l', join(folder, 'log'), '-o', options);
  const stop = (mode = 'fast') => run('pg_ctl', 'stop', '-w', '-D', data, '-m', mode);
  await run(creator!, '-D', data, ...flags);
  await start();

  return {
    url: `postgres://${superuser}@127.0.0.1:${port}/postgres`,
    port,
    /** Holds the socket, and the server's files in `data`. */
    folder,
    start,
    stop: () => stop(),
    /** Ends the server without a checkpoint, so that the next start goes through crash recovery. */
    crash: () => stop('immediate'),
    /** Makes a standby the primary of a new timeline. */
    promote: () => run('pg_ctl', 'promote', '-w', '-D', data),
    async destroy() {
      if (existsSync(join(data, 'postmaster.pid'))) await stop('immediate');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
