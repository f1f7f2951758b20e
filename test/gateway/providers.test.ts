import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { serve } from './support/serve.ts';

const { publicKey, privateKey } = await generateKeyPair('RS256');
const keys = [{ ...(await exportJWK(publicKey)), kid: '1', use: 'sig' }];
const provider = createServer((_, response) => response.end(JSON.stringify({ keys })));
beforeAll(() => once(provider.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => void provider.close());

const now = () => Math.floor(Date.now() / 1000);

/** The caller's scopes, or why the token was refused. */
async function verdictOn(claims: object, env: object = {}, typ = 'JWT') {
  await using gateway = await serve({
    sdl: 'type Query { scopes: [String] }',
    resolvers: { Query: { scopes: (_: unknown, __: unknown, { caller }: any) => caller.scopes } },
    env: {
      JWT_SECRET: undefined,
      JWKS_URL: `http://127.0.0.1:${(provider.address() as any).port}`,
      JWT_AUDIENCE: 'api',
      ...env,
    },
  });
  const token = await new SignJWT({ iss: 'https://id.example', sub: 'ann', exp: now() + 600, ...claims })
    .setProtectedHeader({ alg: 'RS256', kid: '1', typ })
    .sign(privateKey);
  const { data, errors } = await gateway.ask('{ scopes }', {}, { authorization: `Bearer ${token}` });
  return data?.scopes ?? errors[0].message;
}

const aud = 'api';
const entra = { aud, tid: 'tenant', oid: 'object', ver: '2.0' };

test.each([
  ['Auth0', { aud: [aud, 'https://id.example/userinfo'], azp: 'web', scope: 'a b' }, ['a', 'b']],
  ['Entra', { ...entra, azp: 'web', scp: 'a b' }, ['a', 'b']],
  ['Entra, for an application', { ...entra, ver: '1.0', appid: 'job', roles: ['Reader'] }, []],
  ['Entra B2C', { aud, ver: '1.0', azp: 'web', nonce: 'n', scp: 'a' }, ['a']],
  ['Okta', { aud, ver: 1, jti: 'AT.x', cid: 'web', scp: ['a', 'b'] }, ['a', 'b']],
  ['Keycloak', { aud: [aud, 'account'], typ: 'Bearer', azp: 'web', nonce: 'n', scope: 'a' }, ['a']],
  ['Cognito', { token_use: 'access', client_id: aud, scope: 'shop/a' }, ['shop/a']],
  ['Cognito, bound to a resource', { aud, token_use: 'access', client_id: 'web', scope: 'a' }, ['a']],
  ['one that lists scope', { aud, scope: ['a', 7, 'b'], scp: 'b c' }, ['a', 'b', 'c']],
])('an access token of %s gives its scopes', async (_, claims, scopes) => {
  expect(await verdictOn(claims)).toEqual(scopes);
});

test.each([
  ['Auth0', { aud, nonce: 'n', sid: 's' }],
  ['Entra', { ...entra, nonce: 'n', name: 'Ann' }],
  ['Entra, after a refresh', { ...entra, roles: ['Reader'] }],
  ['Okta', { aud, ver: 1, jti: 'ID.x', at_hash: 'h' }],
  ['Keycloak', { aud, typ: 'ID', azp: aud }],
  ['Cognito', { aud, token_use: 'id', 'cognito:username': 'ann' }],
])('an ID token of %s passes only where that is asked for', async (_, claims) => {
  expect(await verdictOn(claims)).toMatch(/is an ID token/);
  expect(await verdictOn(claims, { JWT_ACCEPT_ID_TOKENS: 'true' })).toEqual([]);
});

test('a refresh or a logout token never passes', async () => {
  expect(await verdictOn({ aud, typ: 'Refresh', scope: 'a' })).toMatch(/not an access token/);
  expect(await verdictOn({ aud }, {}, 'logout+jwt')).toMatch(/not an access token/);
});

test.each([
  { aud: 'other' },
  { aud: 'other', token_use: 'access', client_id: aud },
  { token_use: 'access', client_id: 'other' },
  { azp: aud },
])('%j is for another API', async (claims) => {
  expect(await verdictOn(claims)).toMatch(/no acceptable "aud"/);
});

test("Clerk's session token passes in production, from a listed origin and once the sign-in is finished", async () => {
  const env = { NODE_ENV: 'production', JWT_AUDIENCE: 'https://app.example, capacitor://localhost' };
  const clerk = { azp: 'https://app.example', sid: 'sess_1', sts: 'active', v: 2 };
  expect(await verdictOn(clerk, env)).toEqual([]);
  expect(await verdictOn({ ...clerk, azp: 'capacitor://localhost' }, env)).toEqual([]);
  for (const other of [{ azp: 'https://app.example.org' }, { azp: undefined }, { aud: 'other' }])
    expect(await verdictOn({ ...clerk, ...other }, env)).toMatch(/no acceptable "aud"/);
  expect(await verdictOn({ ...clerk, sts: 'pending' }, env)).toMatch(/not finished/);
});

test('several audiences may be listed', async () => {
  const env = { JWT_AUDIENCE: 'web, mobile' };
  expect(await verdictOn({ token_use: 'access', client_id: 'mobile' }, env)).toEqual([]);
});

test("the provider's clock may be a few seconds ahead, and a token still ends on time", async () => {
  expect(await verdictOn({ aud, nbf: now() + 2, iat: now() + 2 })).toEqual([]);
  expect(await verdictOn({ aud, nbf: now() + 60 })).toMatch(/"nbf"/);
  expect(await verdictOn({ aud, exp: now() - 1 })).toMatch(/expired/);
});
