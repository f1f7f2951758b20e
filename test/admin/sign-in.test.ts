import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { type Breakwater, createBreakwater } from '../../src/app/create-breakwater.ts';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { developmentKey } from '../../src/gateway/auth/development-key.ts';
import { JWT_SECRET } from '../support/graphql-client.ts';
import { act, askAdmin } from './admin-http.ts';
import { ADMIN_TOKEN, rates, tokenOf } from './audit-app.ts';

const OPERATE = ['breakwater:operate'];

let app: Breakwater | undefined;
afterEach(() => app?.stop());

/** An admin port with no gateway and no database. Returns who has acted, as the log has it. */
async function start(more: Record<string, string>, options = {}) {
  const environment = {
    NODE_ENV: 'production',
    ADMIN_PORT: '0',
    LOG_LEVEL: 'silent',
    RATES_URL: 'http://127.0.0.1:9',
    ...more,
  };
  app = await createBreakwater({ definitions: [rates], admin: true, environment, ...options });
  const actors: unknown[] = [];
  app.events.on('operator.acted', ({ actor }) => actors.push(actor));
  return actors;
}

/** The statuses of a reading, the metrics, an action, and a reading and an action that don't exist yet. */
async function statuses(token?: string) {
  const url = app!.adminUrl!;
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const answers = await Promise.all([
    askAdmin(url, '/api/status', headers),
    askAdmin(url, '/metrics', headers),
    act(url, 'force-breaker', { upstream: 'rates', mode: 'open' }, headers),
    askAdmin(url, '/api/later', headers),
    askAdmin(url, '/later', headers, '{}'),
  ]);
  return answers.map(({ status }) => status).join(' ');
}

const ALL = '200 200 200 404 404';
const READING = '200 200 403 404 403';
const FORBIDDEN = '403 403 403 403 403';
const UNKNOWN = '401 401 401 401 401';

test("a token's scopes decide what it opens", async () => {
  const actors = await start({ ADMIN_TOKEN, JWT_SECRET, JWT_AUDIENCE: 'shop' });
  expect(await statuses(await tokenOf('alice', OPERATE))).toBe(ALL);
  expect(await statuses(await tokenOf('bob', ['breakwater:view']))).toBe(READING);
  expect(await statuses(await tokenOf('member', ['admin', 'breakwater']))).toBe(FORBIDDEN);
  expect(await statuses(await tokenOf('alice', OPERATE, { lifetime: 0 }))).toBe(UNKNOWN);
  expect(await statuses(await tokenOf('alice', OPERATE, { claims: { aud: 'other' } }))).toBe(UNKNOWN);
  expect(await statuses(await tokenOf('alice', OPERATE, {}, 'x'.repeat(32)))).toBe(UNKNOWN);
  expect(await statuses()).toBe(UNKNOWN);
  expect(await statuses(ADMIN_TOKEN)).toBe(ALL);
  expect(await statuses(await tokenOf('shared-token', OPERATE))).toBe(ALL);
  expect(actors).toEqual([
    { kind: 'operator', id: 'alice' },
    { kind: 'shared-token' },
    { kind: 'operator', id: 'shared-token' },
  ]);
});

test('where no token is needed, one that is sent is still judged', async () => {
  const actors = await start({ NODE_ENV: 'development', JWT_SECRET });
  expect(await statuses(await tokenOf('member', []))).toBe(FORBIDDEN);
  expect(await statuses(await tokenOf('alice', OPERATE, { lifetime: 0 }))).toBe(UNKNOWN);
  expect(await statuses(await tokenOf('alice', OPERATE))).toBe(ALL);
  expect(await statuses()).toBe(ALL);
  expect(actors).toEqual([{ kind: 'operator', id: 'alice' }, { kind: 'loopback' }]);
});

test("a key set and the project's `caller` apply, and the shared token outlasts the provider", async () => {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const keys = JSON.stringify({ keys: [await exportJWK(publicKey)] });
  let isUp = false;
  const provider = createServer((_, response) =>
    response.writeHead(isUp ? 200 : 404, { 'content-type': 'application/json' }).end(keys),
  );
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  const sign = (claims: object) =>
    new SignJWT({ sub: '1', aud: 'shop', ...claims })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('1h')
      .sign(privateKey);
  const caller = ({ name, role }: any) => (name ? { id: name, scopes: role === 'ops' ? OPERATE : [] } : null);
  try {
    const JWKS_URL = `http://127.0.0.1:${(provider.address() as AddressInfo).port}`;
    const actors = await start({ ADMIN_TOKEN, JWKS_URL, JWT_AUDIENCE: 'shop' }, { gateway: { caller } });
    const alice = await sign({ name: 'alice', role: 'ops' });
    expect([await statuses(alice), await statuses(ADMIN_TOKEN)]).toEqual(['503 503 503 503 503', ALL]);
    isUp = true;
    expect(await statuses(alice)).toBe(ALL);
    expect(await statuses(await sign({ name: 'bob', scope: 'breakwater:operate' }))).toBe(FORBIDDEN);
    expect(await statuses(await sign({ role: 'ops' }))).toBe(UNKNOWN);
    expect(actors).toEqual([{ kind: 'shared-token' }, { kind: 'operator', id: 'alice' }]);
  } finally {
    provider.close().closeAllConnections();
  }
});

test.each([{ ADMIN_TOKEN }, { ADMIN_TOKEN, JWT_SECRET }, {}])(
  'in production with %j, a development key that was left behind opens nothing',
  async (environment) => {
    const dataFolder = mkdtempSync(join(tmpdir(), 'sign-in-'));
    try {
      const token = await tokenOf('alice', OPERATE, {}, await developmentKey(dataFolder));
      await start({ ...environment, DATA_DIR: dataFolder } as Record<string, string>, { dataFolder });
      expect(await statuses(token)).toBe(UNKNOWN);
    } finally {
      rmSync(dataFolder, { recursive: true });
    }
  },
);

test("an operator's token can't become the shared one", async () => {
  await expect(start({ ADMIN_TOKEN: await tokenOf('bob', ['breakwater:view']) })).rejects.toThrow(
    "ADMIN_TOKEN holds an operator's own token",
  );
});
