import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { oauth2, read, upstream } from '../../src/upstream/public.ts';
import { type Handler, json, reset, serve, settled, start, times } from './stage.ts';

const granting: Handler = (response, _, count) =>
  json(response, { access_token: `t${count}`, expires_in: 100 });

async function stage(issue: Handler, accepts: (token: string, path: string) => boolean = () => true) {
  const issuer = await serve(issue);
  const { url } = await serve((response, { headers, url: path }) => {
    const token = headers.authorization!.replace('Bearer ', '');
    json(response, token, accepts(token, path) ? 200 : 401);
  });
  const api = upstream('api', {
    retry: { retries: 0 },
    breaker: { minimumCalls: 1_000 },
    auth: oauth2({ tokenUrl: issuer.url, clientId: 'id', clientSecret: 'secret' }),
    operations: { get: read('GET /{id}') },
  });
  const { run, clock } = start(api, url);
  return { clock, fetches: () => issuer.seen.length, get: (id = 0) => settled(run(() => api.get({ id }))) };
}

test.each([1, 200])(
  '200 reads that get 401, %i at a time, fetch a few tokens, and recover',
  async (atOnce) => {
    let accepting = false;
    let seenUpTo = 0;
    const { get, fetches, clock } = await stage(
      granting,
      (token) => accepting && Number(token.slice(1)) > seenUpTo,
    );
    for (let done = 0; done < 200; done += atOnce) {
      expect(await Promise.all(times(atOnce, get))).toMatchObject(
        times(atOnce, () => ({ reason: 'failed' })),
      );
    }
    expect(fetches()).toBeLessThanOrEqual(4);
    [accepting, seenUpTo] = [true, fetches()];
    await clock.advance(2_000);
    expect(await get()).toBe(`t${seenUpTo + 1}`);
  },
);

test('a path that always gets 401 costs one token in 2 s, and other paths nothing', async () => {
  const { get, fetches, clock } = await stage(granting, (_, path) => path === '/1');
  for (let round = 0; round < 50; round++) {
    expect([await get(0), await get(1)]).toMatchObject([{ reason: 'failed' }, `t${fetches()}`]);
    await clock.advance(200);
  }
  expect(fetches()).toBe(8);
});

test.each<[string, Handler]>([
  ['refuses', (response) => json(response, { error: 'invalid_client' }, 401)],
  ['fails', (response) => json(response, {}, 500)],
  ['resets', reset],
])('an issuer that %s is asked a few times, and again later', async (_, failing) => {
  let issue = failing;
  const { get, fetches, clock } = await stage((...request) => issue(...request));
  for (let round = 0; round < 20; round++) expect(await get()).toMatchObject({ reason: 'failed' });
  expect(fetches()).toBe(4);
  issue = granting;
  await clock.advance(2_000);
  expect(await get()).toBe('t5');
});

test("an issuer's Retry-After is heeded", async () => {
  const { get, fetches, clock } = await stage((response, request, count) =>
    count === 1 ? json(response, {}, 429, { 'retry-after': '30' }) : granting(response, request, count),
  );
  await get();
  await clock.advance(29_000);
  expect([await get(), fetches()]).toMatchObject([{ reason: 'failed' }, 1]);
  await clock.advance(1_000);
  expect(await get()).toBe('t2');
});

test('a token whose renewal fails serves until it expires', async () => {
  const { get, clock } = await stage(
    (response, request, count) =>
      count === 1 ? granting(response, request, count) : json(response, {}, 503),
    (_, path) => path === '/0',
  );
  expect([await get(), await get(1), await get()]).toMatchObject(['t1', { reason: 'failed' }, 't1']);
  await clock.advance(95_000);
  expect([await get(), await get()]).toEqual(['t1', 't1']);
  await clock.advance(5_000);
  expect(await get()).toMatchObject({ reason: 'failed' });
});

test("a token's answer is read in its charset and coding", async () => {
  const headers = { 'content-type': 'application/json; charset=utf-16le', 'content-encoding': 'x-gzip' };
  const body = gzipSync(Buffer.from('{"access_token":"wide"}', 'utf16le'));
  expect(await (await stage((response) => response.writeHead(200, headers).end(body))).get()).toBe('wide');
});
