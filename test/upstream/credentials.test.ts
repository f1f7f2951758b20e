import { describe, expect, test } from '@jest/globals';
import { z } from 'zod';
import {
  apiKey,
  basic,
  bearer,
  idempotentWrite,
  oauth2,
  read,
  upstream,
  write,
} from '../../src/upstream/public.ts';
import { atOnce, type Handler, json, serve, settled, start, times } from './stage.ts';

const status =
  (code: number, body: unknown = {}): Handler =>
  (response) =>
    json(response, body, code);
const OUTAGE = { name: 'UpstreamError', cause: { message: expect.stringMatching(/credentials.*401/) } };
const REFUSAL = { kind: 'refused' };
const operations = { get: read('GET /a'), keyed: idempotentWrite('POST /a'), plain: write('POST /a') };
const oneCall = { retry: { retries: 0 }, breaker: { minimumCalls: 1 } };

/** How one write ends, and whether it opened a breaker that opens at the first failure. */
async function ending(options: object, { own = {}, answer = status(401), headers = {}, input = {} } = {}) {
  const api = upstream('api', { ...oneCall, ...options, operations: { send: write('POST /a', own) } });
  const { run, provider } = start(api, (await serve(answer)).url);
  return [await settled(run(() => api.send(input), { headers })), provider().breaker.state];
}

describe("a 401 to the gateway's credentials", () => {
  test.each([
    ['none', undefined],
    ['bearer', bearer('old')],
    ['basic', basic('user', 'old')],
    ['apiKey', apiKey('X-Key', 'old')],
    ['a function', () => ({ Authorization: 'old' })],
  ])('is an outage with the auth %s', async (_, auth) => {
    expect(await ending({ auth })).toMatchObject([OUTAGE, 'open']);
  });

  test('is an outage when a new OAuth2 token gets it too', async () => {
    const issuer = await serve((response, _, count) => json(response, { access_token: `t${count}` }));
    const auth = oauth2({ tokenUrl: issuer.url, clientId: 'id', clientSecret: 'secret' });
    const headers = { authorization: 'replaced' };
    expect(await ending({ auth, forwardHeaders: ['Authorization'] }, { headers })).toMatchObject([
      OUTAGE,
      'open',
    ]);
    expect(issuer.seen).toHaveLength(2);
  });

  test("is named when it is the OAuth2 issuer's", async () => {
    const { url } = await serve(status(400, { error: 'invalid_client' }));
    const auth = oauth2({ tokenUrl: url, clientId: 'id', clientSecret: 'old' });
    const api = upstream('api', { ...oneCall, auth, operations });
    const { run, events } = start(api, url);
    const denials = events('upstream.denied');
    await settled(run(() => api.plain()));
    expect(denials).toMatchObject([{ denial: 'unauthorized' }]);
  });

  test.each(['get', 'keyed', 'plain'] as const)('moves %s to the next provider', async (name) => {
    const api = upstream('api', { ...atOnce, operations });
    const [main, backup] = [await serve(status(401)), await serve(status(200))];
    const { run } = start(api, `main=${main.url},backup=${backup.url}`);
    const outcome = await run<unknown>(() => (name === 'get' ? api.get.outcome() : api[name]()));
    expect(outcome).toMatchObject({ kind: 'done', provider: 'backup' });
  });

  test("lets a read's fallback stand in", async () => {
    const api = upstream('api', {
      ...atOnce,
      operations: { get: read('GET /a', { fallback: () => 'spare' }) },
    });
    expect(await start(api, (await serve(status(401))).url).run(() => api.get())).toBe('spare');
  });

  test('opens the breaker of an adaptive bulkhead, and leaves its limit alone', async () => {
    const api = upstream('api', { retry: { retries: 0 }, bulkhead: { adaptive: true }, operations });
    const { run, provider } = start(api, (await serve(status(401))).url);
    await Promise.all(times(25, () => settled(run(() => api.plain()))));
    expect(provider()).toMatchObject({ breaker: { state: 'open' }, bulkhead: { limit: 30 } });
  });

  const unauthenticated = { errors: [{ extensions: { code: 'UNAUTHENTICATED' } }] };
  test.each<[string, object, Handler]>([
    ["as GraphQL's code", { graphql: 'mutation { a }' }, status(200, unauthenticated)],
    ['that classify leaves unnamed', { classify: () => ({ refused: 'other' }) }, status(401)],
    ['that classify finds in a 200', { classify: () => 'unauthorized' }, status(200)],
    ['that is listed in nothingDone', { nothingDone: [401] }, status(401)],
    [
      'whose body is not the declared one',
      { refusals: { wrongPin: { status: 401, body: z.object({ pin: z.string() }) } } },
      status(401),
    ],
    [
      "whose body can't be read",
      { classify: () => undefined },
      (response) => response.writeHead(401, { 'content-type': 'application/json' }).end('{'),
    ],
  ])('is an outage %s', async (_, own, answer) => {
    expect(await ending({}, { own, answer })).toMatchObject([OUTAGE, 'open']);
  });

  test('is a refusal where it is declared', async () => {
    for (const own of [{ refusals: { wrongPin: 401 } }, { classify: () => ({ refused: 'wrongPin' }) }])
      expect(await ending({}, { own })).toMatchObject([{ reason: 'wrongPin' }, 'closed']);
  });
});

describe("a 401 beside a client's headers", () => {
  const anonymous = { host: 'gateway', 'accept-language': 'de', 'x-request-id': '1' };
  const signedIn = { ...anonymous, authorization: 'Bearer user', 'x-user': 'user' };
  const forwarding = (name: string, auth?: unknown) => ({ forwardHeaders: [name], auth });
  const exchanging = {
    auth: ({ clientHeaders }: any) => ({ 'x-token': `for ${clientHeaders.authorization}` }),
  };

  test.each<[string, object, object, object, string]>([
    ['a forwarded token', forwarding('Authorization'), signedIn, REFUSAL, 'closed'],
    ['a token beside our key', forwarding('X-User', bearer('key')), signedIn, REFUSAL, 'closed'],
    ['a token that an auth function read', exchanging, signedIn, REFUSAL, 'closed'],
    ['a missing token, and no key', forwarding('Authorization'), anonymous, REFUSAL, 'closed'],
    ['a missing token beside our key', forwarding('X-User', bearer('key')), anonymous, OUTAGE, 'closed'],
    ['a token that ours replaces', forwarding('Authorization', bearer('key')), signedIn, OUTAGE, 'open'],
    ['a forwarded language', forwarding('Accept-Language', bearer('key')), signedIn, OUTAGE, 'open'],
    ['a forwarded request id', forwarding('X-Request-Id'), signedIn, OUTAGE, 'open'],
    ['no client, as in a workflow', forwarding('Authorization'), {}, OUTAGE, 'open'],
  ])('with %s', async (_, options, headers, expected, breaker) => {
    expect(await ending(options, { headers })).toMatchObject([expected, breaker]);
  });

  test("is a refusal if the resolver copied the client's token", async () => {
    const input = { headers: { Authorization: signedIn.authorization } };
    expect(await ending({}, { headers: signedIn, input })).toMatchObject([REFUSAL, 'closed']);
  });
});

describe('a function', () => {
  const other = () => ({ refused: 'other' });
  const failing = (fields: object) => async () => Promise.reject(Object.assign(new Error('No.'), fields));
  async function call(send: any, headers = {}) {
    const api = upstream('api', { ...oneCall, forwardHeaders: ['authorization'], operations: { send } });
    const { run, events } = start(api);
    const denials = events('upstream.denied');
    return [await settled(run(() => (api as any).send(), { headers })), denials.map(({ denial }) => denial)];
  }

  test.each([{ status: 401 }, { statusCode: 401 }, { response: { status: 401 } }])(
    'whose unnamed refusal has %j is in an outage',
    async (fields) => {
      for (const send of [
        read(failing(fields), { classifyError: other }),
        write(failing(fields), { classifyError: other }),
        write(async () => fields, { classify: other }),
      ])
        expect(await call(send)).toMatchObject([OUTAGE, ['unauthorized']]);
    },
  );

  test('may say so itself', async () => {
    const send = write(failing({ code: 16 }), { classifyError: () => 'unauthorized' });
    expect(await call(send)).toMatchObject([OUTAGE, ['unauthorized']]);
  });

  test('that classes nothing leaves its write unknown, and the 401 is named', async () => {
    expect(await call(write(failing({ status: 401 })))).toMatchObject([
      { kind: 'unknown' },
      ['unauthorized'],
    ]);
  });

  test("keeps the refusal of a client's token, and of a 403", async () => {
    const refusing = (code: number) => write(failing({ status: code }), { classifyError: other });
    expect(await call(refusing(401), { authorization: 'user' })).toMatchObject([REFUSAL, []]);
    expect(await call(refusing(403))).toMatchObject([REFUSAL, ['forbidden']]);
  });

  test('is not repeated when an earlier request of its own has worked', async () => {
    const { url, seen } = await serve((response, request) =>
      json(response, {}, request.url === '/a' ? 201 : 401),
    );
    const twoRequests = async () => {
      await (await fetch(`${url}/a`, { method: 'POST' })).text();
      return fetch(`${url}/b`, { method: 'POST' });
    };
    const api = upstream('api', { ...atOnce, operations: { send: write(twoRequests, { classify: other }) } });
    expect(await start(api).run(() => api.send())).toMatchObject({ kind: 'unknown' });
    expect(seen).toHaveLength(2);
  });
});
