import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { systemClock } from '../../src/core/clock.ts';
import { createRuntime } from '../../src/core/runtime.ts';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { readGatewaySettings } from '../../src/gateway/gateway-settings.ts';
import { JWT_SECRET } from '../support/graphql-client.ts';
import { until } from '../support/until.ts';
import { serve, type Served } from './support/serve.ts';

const fixture = {
  sdl: `
    type Query {
      open: String @public
      me: String
      both: String @scope(name: "a") @scope(name: "b")
      order: Order @public
      notes: [Note] @public
    }
    type Order @key(fields: "id") { id: ID! @public, total: Int }
    interface Note { text: String @scope(name: "notes") }
    type Memo implements Note { text: String }`,
  resolvers: {
    Query: {
      open: (_: unknown, __: unknown, { caller }: any) => caller?.id ?? 'anyone',
      me: (_: unknown, __: unknown, { caller, db }: any) => db.tenant ?? caller.id,
      both: () => 'yes',
      order: () => ({ id: '1', total: 5 }),
      notes: () => [{ __typename: 'Memo', text: 'hello' }],
    },
    Order: { __resolveReference: () => null },
  },
};

const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;
const bearer = async (
  claims: object,
  header: any = { alg: 'HS256' },
  key: any = Buffer.from(JWT_SECRET),
) => ({
  authorization: `Bearer ${await new SignJWT({ sub: 'member-1', exp: inAnHour(), ...claims }).setProtectedHeader(header).sign(key)}`,
});

describe('with a secret', () => {
  let gateway: Served;
  beforeAll(async () => {
    gateway = await serve(fixture);
  });
  afterAll(() => gateway.drain());

  test('a root field needs a token unless it is public', async () => {
    const { data, error } = await gateway.ask('{ open me }');
    expect([data, error.code]).toEqual([{ open: 'anyone', me: null }, 'UNAUTHENTICATED']);
    expect((await gateway.ask('{ me }', {}, await gateway.as('멤버 😀'))).data).toEqual({ me: '멤버 😀' });
    expect((await gateway.ask('{ open }', {}, { authorization: '' })).data).toEqual({ open: 'anyone' });
  });

  test('an entity needs one wherever it is reached', async () => {
    const { data, error } = await gateway.ask('{ order { id total } }');
    expect([data, error.code]).toEqual([{ order: { id: '1', total: null } }, 'UNAUTHENTICATED']);
  });

  test("every scope is needed, an interface's too", async () => {
    expect((await gateway.ask('{ both }', {}, await gateway.as('1', 'a'))).error.code).toBe('FORBIDDEN');
    expect((await gateway.ask('{ both }', {}, await gateway.as('1', 'b', 'a'))).data).toEqual({
      both: 'yes',
    });
    const notes = await gateway.ask('{ notes { ... on Memo { text } } }', {}, await gateway.as('1'));
    expect([notes.data, notes.error.code]).toEqual([{ notes: [{ text: null }] }, 'FORBIDDEN']);
  });

  test.each<[string, () => any]>([
    ['expired', () => bearer({ exp: 1 })],
    ['without exp', () => bearer({ exp: undefined })],
    ['not valid yet', () => bearer({ nbf: inAnHour() })],
    ['without sub', () => bearer({ sub: undefined })],
    ['with a number for sub', () => bearer({ sub: 7 })],
    ['with an empty sub', () => bearer({ sub: '' })],
    ['with a sub of 256 characters', () => bearer({ sub: 'x'.repeat(256) })],
    ['with a NUL in sub', () => bearer({ sub: 'a\0' })],
    ['with a lone surrogate in sub', () => bearer({ sub: '\ud800' })],
    ['of another secret', () => bearer({}, undefined, Buffer.alloc(32))],
    ['of another algorithm', () => bearer({}, { alg: 'HS512' })],
    [
      'unsigned',
      () => ({ authorization: `Bearer ${new UnsecuredJWT({ sub: '1', exp: inAnHour() }).encode()}` }),
    ],
    ['that is no JWT', () => ({ authorization: 'Bearer a.b.c' })],
    ['of another scheme', () => ({ authorization: 'Basic YTpi' })],
  ])('a token %s is refused, on a public field too', async (_, headers) => {
    const { status, error, data } = await gateway.ask('{ open }', {}, await headers());
    expect([status, error.code, data]).toEqual([401, 'UNAUTHENTICATED', undefined]);
  });

  test('sub may have 255 characters of any plane', async () => {
    const sub = '😀'.repeat(255);
    expect((await gateway.ask('{ me }', {}, await bearer({ sub }))).data.me).toBe(sub);
  });

  test('a remembered token still expires', async () => {
    const headers = await bearer({ exp: Math.floor(Date.now() / 1000) + 100 });
    expect((await gateway.ask('{ me }', {}, headers)).status).toBe(200);
    const onlyDate = [
      'setTimeout',
      'clearTimeout',
      'setInterval',
      'clearInterval',
      'setImmediate',
      'clearImmediate',
      'nextTick',
      'queueMicrotask',
      'performance',
      'hrtime',
    ] as const;
    jest.useFakeTimers({ now: Date.now() + 101_000, doNotFake: [...onlyDate] });
    const later = await gateway.ask('{ me }', {}, headers).finally(() => jest.useRealTimers());
    expect(later.errors[0].message).toBe('The token has expired.');
  });
});

test('issuer and audience are checked where set', async () => {
  await using gateway = await serve({ ...fixture, env: { JWT_ISSUER: 'us', JWT_AUDIENCE: 'api' } });
  expect((await gateway.ask('{ me }', {}, await gateway.as('1'))).status).toBe(200);
  expect((await gateway.ask('{ me }', {}, await bearer({ iss: 'us' }))).status).toBe(401);
  expect((await gateway.ask('{ me }', {}, await bearer({ iss: 'them', aud: 'api' }))).status).toBe(401);
});

test("a project's hooks map claims once for each token, and shape each context", async () => {
  const caller = jest.fn((claims: any) =>
    claims.org ? { id: claims.sub, scopes: claims.permissions, org: claims.org } : null,
  );
  const context = ({ caller }: any) => ({ db: { tenant: caller.org } as never });
  await using gateway = await serve({ ...fixture, options: { caller, context } });
  const headers = await bearer({ org: 'acme', permissions: ['a', 'b'] });
  for (let i = 0; i < 3; i++)
    expect((await gateway.ask('{ me both }', {}, headers)).data).toEqual({ me: 'acme', both: 'yes' });
  expect(caller).toHaveBeenCalledTimes(1);
  expect((await gateway.ask('{ open }', {}, await bearer({}))).status).toBe(401);
});

test('a key set is cached, follows rotation, and outlives an outage', async () => {
  const keyNamed = async (kid: string) => {
    const { publicKey, privateKey } = await generateKeyPair('ES256');
    const token = (sub = 'member-1') => bearer({ sub }, { alg: 'ES256', kid }, privateKey);
    return { jwk: { ...(await exportJWK(publicKey)), kid }, token };
  };
  const [first, second, unknown] = await Promise.all([keyNamed('1'), keyNamed('2'), keyNamed('3')]);
  let keys: object[] | undefined = [first.jwk];
  let fetches = 0;
  const provider = createServer((_, response) => {
    fetches += 1;
    response
      .writeHead(keys ? 200 : 500, { 'content-type': 'application/jwk-set+json' })
      .end(JSON.stringify({ keys }));
  });
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  let skipped = 0;
  const runtime = createRuntime({ clock: { ...systemClock, now: () => systemClock.now() + skipped } });
  const env = {
    JWT_SECRET: undefined,
    JWKS_URL: `http://127.0.0.1:${(provider.address() as any).port}/keys`,
  };
  try {
    await using gateway = await serve({ ...fixture, runtime, env });
    const statusWith = async (headers: any) => (await gateway.ask('{ me }', {}, await headers)).status;
    const old = await first.token();
    expect(await Promise.all([old, first.token('2'), first.token('3')].map(statusWith))).toEqual([
      200, 200, 200,
    ]);
    expect([await statusWith(old), await statusWith(bearer({})), fetches]).toEqual([200, 401, 1]);

    keys = [first.jwk, second.jwk];
    skipped += 1000;
    expect([await statusWith(second.token()), await statusWith(old)]).toEqual([200, 200]);

    keys = [second.jwk];
    skipped += 61_000;
    await until(async () => (await statusWith(old)) === 401);

    keys = undefined;
    skipped += 61_000;
    expect([await statusWith(unknown.token()), await statusWith(second.token('4'))]).toEqual([503, 200]);
  } finally {
    provider.close();
  }
});

test.each([
  [{ JWT_SECRET: 'short' }, /JWT_SECRET must be at least 32 bytes/],
  [{ NODE_ENV: 'production' }, /JWT_SECRET or JWKS_URL must be set/],
  [{ JWT_SECRET, JWKS_URL: 'https://id.example/keys' }, /both set/],
  [{ JWKS_URL: 'keys.json' }, /JWKS_URL must be an http/],
  [{ CORS_ORIGINS: '*' }, /CORS_ORIGINS must list origins/],
])('the settings %j stop the start', (env, problem) => {
  const reader = new SettingsReader(env);
  readGatewaySettings(reader);
  expect(() => reader.assertValid()).toThrow(problem);
});
