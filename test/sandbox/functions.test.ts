import { afterAll, expect, test } from '@jest/globals';
import { read, standIn, upstream, write } from '../../src/index.ts';
import { serveOnLoopback } from '../../src/sandbox/serve-on-loopback.ts';
import { startTestApp } from '../../src/testing.ts';

let requests = 0;
const real = await serveOnLoopback((_, response) => response.end(String((requests += 1))));
afterAll(() => real.close());

const get = (url: string) => fetch(url, { headers: { connection: 'close' } }).then((answer) => answer.text());
const sdk = upstream('sdk', {
  retry: { retries: 0 },
  operations: {
    url: read(async (_: void, { url, provider }) => `${provider} ${url}`),
    send: write((url: string) => get(url)),
  },
});
const fake = standIn('sdk', { routes: { 'GET /': () => ({ body: 'fake' }) } });

test("a function gets its stand-in's URL, and can reach nothing else", async () => {
  await using app = await startTestApp({ definitions: [sdk, fake] });
  const [url] = app.sandbox.urls.sdk!;
  expect(await app.run(() => sdk.url())).toBe(`sdk ${url}`);
  expect(await app.run(() => sdk.send(url!))).toMatchObject({ value: '"fake"' });
  const before = requests;
  await expect(app.run(() => sdk.send(real.url))).rejects.toThrow(
    /sdk\.send tried to reach 127\.0\.0\.1:\d+, and nothing was sent/,
  );
  expect(requests).toBe(before);
  // The test's own code is not held back.
  await get(real.url);
});

test("without a stand-in, a function may reach loopback, but not the shell's proxy there", async () => {
  await using app = await startTestApp({ definitions: [sdk] });
  expect(await app.run(() => sdk.url())).toBe('sdk undefined');
  expect(await app.run(() => sdk.send(real.url))).toMatchObject({ kind: 'done' });
  process.env.TEST_PROXY = real.url;
  await expect(app.run(() => sdk.send(real.url))).rejects.toThrow('nothing was sent');
  delete process.env.TEST_PROXY;
});

test('NAME_URL reaches the function as it is, and leaves its provider the name that runs have stored', async () => {
  await using app = await startTestApp({
    definitions: [sdk, fake],
    environment: { SDK_URL: 'redis://127.0.0.1:1/2' },
  });
  expect(await app.run(() => sdk.url())).toBe('sdk redis://127.0.0.1:1/2');
});

test('faults happen around a function that has no stand-in', async () => {
  let charges = 0;
  const classifyError = (error: unknown) =>
    (error as { code?: string }).code === 'ECONNREFUSED' ? 'notSent' : undefined;
  const charge = write(async () => (charges += 1), { classifyError });
  const bank = upstream('bank', { retry: { retries: 0 }, operations: { charge } });
  await using app = await startTestApp({ definitions: [bank] });
  const outcomes = [];
  for (const fault of [
    { kind: 'drop', when: 'after', route: 'POST /charge' },
    { kind: 'drop' },
    { kind: 'status', status: 500 },
    { kind: 'slow', ms: 1 },
    { kind: 'dead' },
  ] as const) {
    app.sandbox.inject('bank', fault);
    const { kind, code } = await app.run(() => bank.charge()).catch((error) => error);
    outcomes.push(`${kind ?? code} ${charges}`);
    await app.heal();
  }
  expect(outcomes).toEqual(['unknown 1', 'unknown 1', 'unknown 1', 'done 2', 'UPSTREAM_UNAVAILABLE 2']);
});

test('a stand-in serves an upstream that names its providers, under those names', async () => {
  const operations = { get: read('GET /'), url: read(async (_: void, { url }) => url) };
  const named = upstream('named', { providers: { main: {}, backup: {} }, operations });
  const twice = standIn('named', { providers: 2, routes: { 'GET /': ({ url }) => ({ body: url }) } });
  await using app = await startTestApp({ definitions: [named, twice] });
  const [, second] = app.sandbox.urls.named!;
  const options = { provider: 'backup' };
  expect(await app.run(() => Promise.all([named.get({}, options), named.url(undefined, options)]))).toEqual([
    second,
    second,
  ]);
});
