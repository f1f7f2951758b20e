import { type ClientRequest, request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { fromEnv, webhook } from 'breakwater';
import { HMAC_SCHEMES, type SchemeName } from '../../src/signatures/hmac-schemes.ts';
import { signWebhook } from '../../src/signatures/webhook-signatures.ts';
import { until } from '../support/until.ts';
import { useBilling } from './billing.ts';
import { gate } from './engine.ts';

const MIB = 1024 * 1024;
const KEY = 'k'.repeat(32);
// Small enough for a body to arrive in one chunk, so that exactly 32 fit.
const LIMIT = 40_000;
const secret = fromEnv('SECRET');
let lengths: number[];
let verifying: ReturnType<typeof gate>;
let waiting: number;
const overlaps: number[] = [];
const open: ClientRequest[] = [];
const run = ({ text }: any) => void lengths.push(text.length);

const suite = useBilling({
  environment: { SECRET: KEY },
  workflows: [
    ...(['github', 'shopify', 'stripe'] as const).map((verify) => webhook(verify, { verify, secret, run })),
    webhook('counted', {
      verify: async () => {
        overlaps.push((waiting += 1));
        // A small body needs no turn, and by its answer the other large ones have had time to arrive.
        await send('small', bodyOf(20));
        return (waiting -= 1) >= 0;
      },
      events: () => [],
      bodyBytes: 2 * MIB,
      run,
    }),
    webhook('held', { verify: 'github', secret, run: (event) => (run(event), verifying.pass()) }),
    webhook('small', { verify: 'github', secret, bodyBytes: LIMIT, run }),
    webhook('slow', {
      verify: () => ((waiting += 1), verifying.pass().then(() => true)),
      bodyBytes: LIMIT,
      run,
    }),
  ],
});

beforeEach(() => void ([lengths, verifying, waiting] = [[], gate(), 0]));
afterEach(() => {
  verifying.open();
  for (const sending of open.splice(0)) sending.destroy();
});

const bodyOf = (bytes: number) => Buffer.from(`{"text":"${'x'.repeat(bytes - 11)}"}`);

/** With a `declared` length above the body's, the request never ends. */
function send(name: string, body: Buffer, headers: object = {}, declared = body.length) {
  return new Promise<number | undefined>((resolve) => {
    const options = { method: 'POST', agent: false, headers: { 'content-length': declared, ...headers } };
    const sending = request(new URL(`/webhooks/${name}`, suite.app.url), options, (answer) =>
      resolve(answer.resume().statusCode),
    );
    open.push(sending.on('error', () => resolve(undefined)));
    sending.write(body);
  });
}

const signed = (scheme: SchemeName, body: Buffer) =>
  signWebhook(HMAC_SCHEMES[scheme], KEY, body, 'id', Date.now());

it.each<[SchemeName, number]>([
  ['github', 25 * MIB],
  ['shopify', 10 * MIB],
  ['stripe', 1_000_000],
])('an event of %s may have %i bytes, and reaches its handler whole', async (scheme, bytes) => {
  const body = bodyOf(bytes);
  const headers = { ...signed(scheme, body), 'x-github-delivery': 'guid' };
  expect([await send(scheme, body, headers), await send(scheme, bodyOf(20), {}, bytes + 1)]).toEqual([
    200, 413,
  ]);
  await suite.app.runTasks();
  expect(lengths).toEqual([bytes - 11]);
});

it("a compressed body doesn't get a sender's larger default", async () => {
  expect(await send('github', gzipSync(bodyOf(2 * MIB)), { 'content-encoding': 'gzip' })).toBe(413);
});

it.each([
  ['plain', bodyOf(LIMIT), {}],
  ['compressed', gzipSync(bodyOf(LIMIT - 500)), { 'content-encoding': 'gzip' }],
])('%s bodies count against the bound on memory until they are answered', async (_, body, headers) => {
  const held = Array.from({ length: 32 }, () => send('slow', body, headers));
  await until(() => waiting === 32);
  const further = send('slow', body, headers);
  expect(await Promise.race([further, until(() => waiting > 32).then(() => 'held too')])).toBe(503);
  held.push(send('slow', bodyOf(20)));
  await until(() => waiting === 33);
  verifying.open();
  expect(new Set(await Promise.all(held))).toEqual(new Set([200]));
  expect(await send('slow', body, headers)).toBe(200);
});

it('large bodies that never end give way to an ordinary one', async () => {
  const stalled = Array.from({ length: 33 }, () => send('small', bodyOf(LIMIT - 1), {}, LIMIT));
  // Only 32 fit, so the first refusal shows that the room is used up.
  expect(await Promise.race(stalled)).toBe(503);
  const body = bodyOf(LIMIT / 2);
  expect(await send('small', body, signed('github', body))).toBe(200);
});

it("GitHub's bodies take 128 MiB at most, all together", async () => {
  const body = Buffer.alloc(24 * MIB);
  expect(await Promise.race(Array.from({ length: 6 }, () => send('github', body, {}, 25 * MIB)))).toBe(503);
});

it('large bodies are verified and stored one at a time', async () => {
  const statuses = await Promise.all([1, 2, 3].map(() => send('counted', bodyOf(MIB))));
  expect([statuses, overlaps]).toEqual([
    [200, 200, 200],
    [1, 1, 1],
  ]);
});

it('a replica takes no further event while those in hand have 32 MB', async () => {
  const body = bodyOf(17 * MIB);
  for (const id of ['a', 'b', 'c'])
    expect(await send('held', body, { ...signed('github', body), 'x-github-delivery': id })).toBe(200);
  await suite.start(true);
  await until(() => lengths.length >= 2);
  expect(await suite.sql('select count(lease)::int as held from breakwater.run')).toEqual([{ held: 2 }]);
  verifying.open();
  await until(() => lengths.length === 3);
});
