import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Shutdown } from '../../src/app/shutdown.ts';
import { freePort } from '../support/free-port.ts';
import { unprivilegedUser } from '../support/postgres-cluster.ts';
import { sql } from '../support/sql.ts';
import { startDaemon } from './daemon.ts';

/** It wipes a server's session after each transaction, so whatever relied on one fails at once. */
export async function startPooler(pgbouncer: string, server: URL, cleanUp: Shutdown) {
  const folder = mkdtempSync(join(tmpdir(), 'breakwater-pooler-'));
  cleanUp.defer(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o755);
  const port = await freePort();
  const password = server.password && `password=${decodeURIComponent(server.password)}`;
  const lines = [
    '[databases]',
    `shop = host=${server.hostname} port=${server.port || 5432} dbname=${server.pathname.slice(1)} user=${server.username} ${password}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'default_pool_size = 6',
    'server_reset_query_always = 1',
    'ignore_startup_parameters = options',
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), lines.join('\n'), { mode: 0o644 });
  const url = `postgres://anyone@127.0.0.1:${port}/shop`;
  cleanUp.defer(
    await startDaemon(pgbouncer, ['pgbouncer.ini'], { cwd: folder, ...unprivilegedUser() }, () =>
      sql(url, 'select 1'),
    ),
  );
  return url;
}
