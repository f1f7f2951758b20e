// The checkout on Restate, whose server runs as a child of this process. One partition is its fastest setting on two cores.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Context, createEndpointHandler, service } from '@restatedev/restate-sdk';
import { Pool } from 'undici';
import { until } from '../../test/support/until.ts';
import { type Cart, checkout, serveOrders } from './checkout.ts';

const folder = mkdtempSync(join(tmpdir(), 'restate-'));
const settings = [
  '--node-name=node',
  '--listen-mode=unix',
  '--default-num-partitions=1',
  '--log-filter=error,octocrab=off',
  '--no-logo',
];
const server = spawn(
  'unshare',
  [
    '--map-root-user',
    '--net',
    process.execPath,
    join(import.meta.dirname, 'restate-server.ts'),
    `--base-dir=${folder}`,
    ...settings,
  ],
  { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] },
);
process.on('SIGTERM', () => server.kill('SIGKILL'));
server.on('exit', () => {
  rmSync(folder, { recursive: true });
  process.exit();
});

function client(socket: string) {
  const pool = new Pool('http://localhost', { connect: { socketPath: join(folder, 'node', socket) } });
  return async (path: string, sent: object) => {
    const headers = { 'content-type': 'application/json' };
    const { statusCode, body } = await pool.request({
      method: 'POST',
      path,
      headers,
      body: JSON.stringify(sent),
    });
    if (statusCode >= 300) throw new Error(`Restate answered ${statusCode}: ${await body.text()}`);
    return body.json();
  };
}
const [admin, ingress] = [client('admin.sock'), client('ingress.sock')];

const shop = service({
  name: 'shop',
  handlers: { buy: (ctx: Context, cart: Cart) => checkout((name, work) => ctx.run(name, work), cart) },
});
const endpoint = createServer(createEndpointHandler({ services: [shop], logger: () => {} }));
const [, socket] = await once(server, 'message');
await once(endpoint.listen(socket), 'listening');
server.send('go on');
const uri = `http://127.0.0.1:${(endpoint.address() as AddressInfo).port}`;
await until(() => admin('/deployments', { uri }).catch(() => undefined));
await serveOrders((cart) => ingress('/shop/buy', cart));
