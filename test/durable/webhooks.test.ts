import { createHmac } from 'node:crypto';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { sign as signAsGitHub } from '@octokit/webhooks-methods';
import '@shopify/shopify-api/adapters/web-api';
import { ApiVersion, LogSeverity, shopifyApi } from '@shopify/shopify-api';
import { isValidSlackRequest } from '@slack/bolt';
import { BreakwaterError, fromEnv, signal, webhook, workflow } from 'breakwater';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { z } from 'zod';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { HMAC_SCHEMES } from '../../src/signatures/hmac-schemes.ts';
import { signWebhook } from '../../src/signatures/webhook-signatures.ts';
import { readDurableSettings } from '../../src/durable/durable-settings.ts';
import { describeOnPostgres } from '../support/postgres.ts';
import { until } from '../support/until.ts';
import { credit, useBilling } from './billing.ts';
import { gate } from './engine.ts';

const [OLD, NEW, OTHER] = ['old', 'new', 'other'].map(
  (word) => `whsec_${Buffer.from(word.repeat(8)).toString('base64')}`,
) as [string, string, string];
const secret = fromEnv('SECRETS');
let seen: any[];
let handle: (event: any, context: any) => unknown;
const run = (event: unknown, context: any) => (seen.push(event), handle(event, context));
const Reading = z.object({ meter: z.int(), at: z.coerce.date().optional() });

const read = signal<number>('read');
const awaiting = workflow('awaiting', (flow) => flow.waitFor('reading', read, { key: '1' }));
const hooks = {
  known: (['standard-webhooks', 'stripe', 'github', 'shopify', 'slack'] as const).map((verify) =>
    webhook(verify, { verify, secret, run }),
  ),
  plain: webhook('plain', {
    verify: { header: 'X-Signature', algorithm: 'sha512', encoding: 'base64' },
    secret,
    run,
  }),
  own: webhook('own', {
    secret,
    verify: ({ query }, secrets) =>
      query.token === 'throw'
        ? JSON.parse('{')
        : query.token === 'text'
          ? 'yes'
          : secrets.includes(query.token!),
    handshake: ({ method, query }) => (method === 'GET' ? query.challenge : undefined),
    answer: '[accepted]',
    run,
  }),
  hint: webhook('hint', { verify: 'unverified', event: Reading, bodyBytes: 100, run }),
  readings: webhook('readings', {
    verify: 'standard-webhooks',
    secret,
    events: (body: any) => body.items,
    event: Reading.extend({ id: z.string() }),
    id: ({ id }) => id,
    key: ({ meter }) => String(meter),
    retry: { attempts: 2 },
    run,
  }),
};
const suite = useBilling({
  workflows: [...Object.values(hooks).flat(), awaiting],
  environment: { SECRETS: `${OLD}, ${NEW}` },
});

beforeEach(() => {
  seen = [];
  handle = () => {};
});

async function post(name: string, body: string | Buffer, headers: object = {}, url = suite.app.url) {
  const answer = await fetch(new URL(`/webhooks/${name}`, url), {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json', ...headers },
  });
  return { status: answer.status, text: await answer.text() };
}

const ours = (scheme: keyof typeof HMAC_SCHEMES, key: string, body: string, at: number) =>
  signWebhook(HMAC_SCHEMES[scheme], key, Buffer.from(body), 'unused', at);

/** Each by its maker's package. Where that only verifies, it must accept what we sign. */
const senders: Record<
  string,
  (key: string, body: string, at: number, id: string) => object | Promise<object>
> = {
  'standard-webhooks': (key, body, at, id) => ({
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(at / 1000)),
    'webhook-signature': `v1a,${'A'.repeat(88)} ${new StandardWebhook(key).sign(id, new Date(at), body)}`,
  }),
  stripe: (key, payload, at) => ({
    'stripe-signature': `${Stripe.webhooks.generateTestHeaderString({ payload, secret: key, timestamp: Math.floor(at / 1000) })},v1=00`,
  }),
  github: async (key, body, _, id) => ({
    'x-hub-signature-256': await signAsGitHub(key, body),
    'x-github-event': 'push',
    'x-github-delivery': id,
  }),
  async shopify(key, rawBody, _, id) {
    const headers = {
      ...ours('shopify', key, rawBody, 0),
      'x-shopify-topic': 'orders/paid',
      'x-shopify-shop-domain': 'shop.example',
      'x-shopify-api-version': '2026-01',
      'x-shopify-webhook-id': id,
    };
    const { webhooks } = shopifyApi({
      apiKey: 'key',
      apiSecretKey: key,
      hostName: 'shop.example',
      isEmbeddedApp: false,
      apiVersion: ApiVersion.October25,
      logger: { level: LogSeverity.Error },
    });
    expect(
      await webhooks.validate({
        rawBody,
        rawRequest: new Request(suite.app.url, { method: 'POST', headers }),
      }),
    ).toMatchObject({ valid: true });
    return headers;
  },
  slack(signingSecret, body, at) {
    const headers = ours('slack', signingSecret, body, at);
    const asRead = {
      ...headers,
      'x-slack-request-timestamp': Number(headers['x-slack-request-timestamp']),
    } as never;
    expect(isValidSlackRequest({ signingSecret, body, headers: asRead, nowMilliseconds: at })).toBe(true);
    return headers;
  },
  plain: (key, body) => ({ 'x-signature': createHmac('sha512', key).update(body).digest('base64') }),
};

describe.each(Object.entries(senders))('%s', (name, sign) => {
  // Parsing and printing it again would give other bytes.
  const body = (id: string) =>
    `{ "id":"${id}",\r\n "event_id": "${id}", "name": "Zoë \\u00e9", "big": 9007199254740993 }`;
  const send = async (key: string, id: string, at = Date.now(), sent = body(id)) =>
    (await post(name, sent, await sign(key, body(id), at, id))).status;

  it('is taken under either secret, and once however often it comes', async () => {
    expect([await send(OLD, 'a'), await send(NEW, 'b'), await send(NEW, 'a')]).toEqual([200, 200, 200]);
    await suite.app.skipTime('31d');
    await suite.app.runSchedule('breakwater.clean-up');
    expect([await send(NEW, 'a', Date.now() + 1_000), await suite.app.runTasks()]).toEqual([200, 0]);
    expect(seen.map(({ id }) => id).sort((a, b) => a.localeCompare(b))).toEqual(['a', 'b']);
    expect(seen[0]).toMatchObject({ name: 'Zoë é', big: 9007199254740993n });
  });

  it('is refused with another secret, a changed body or no signature, at no cost to the database', async () => {
    const foreground = suite.first.database!.db;
    const query = foreground.query.bind(foreground);
    let queries = 0;
    foreground.query = (...args) => ((queries += 1), query(...args));
    const statuses = [
      await send(OTHER, 'a'),
      await send(NEW, 'a', Date.now(), `${body('a')} `),
      (await post(name, body('a'))).status,
    ];
    const refusedAt = queries;
    await send(NEW, 'a');
    foreground.query = query;
    expect([statuses, refusedAt, queries]).toEqual([[401, 401, 401], 0, 1]);
  });

  if (!['standard-webhooks', 'stripe', 'slack'].includes(name)) return;
  it('is refused outside its window, both ways', async () => {
    const offsets = [-310_000, -280_000, 280_000, 310_000];
    expect(await Promise.all(offsets.map((ms) => send(NEW, String(ms), Date.now() + ms)))).toEqual([
      401, 200, 200, 401,
    ]);
  });
});

describe('a request', () => {
  const form = { 'content-type': 'application/x-www-form-urlencoded' };

  it("may be a form, with or without JSON in it, and tells GitHub's kinds of event apart", async () => {
    const [command, wrapped] = [
      'text=a+b%26c&tag=1&tag=2',
      `payload=${encodeURIComponent('{"zen":"Keep it simple."}')}`,
    ];
    const kinds: unknown[] = [];
    handle = (_, { headers }) => kinds.push(headers['x-github-event']);
    await post('slack', command, { ...form, ...(await senders.slack!(NEW, command, Date.now(), '')) });
    await suite.app.runTasks();
    for (const kind of ['ping', 'star']) {
      await post('github', wrapped, {
        ...form,
        ...(await senders.github!(NEW, wrapped, 0, '')),
        'x-github-event': kind,
      });
      await suite.app.runTasks();
    }
    expect(seen).toEqual([
      { text: 'a b&c', tag: ['1', '2'] },
      { zen: 'Keep it simple.' },
      { zen: 'Keep it simple.' },
    ]);
    expect(kinds).toEqual([undefined, 'ping', 'star']);
  });

  it("may be a sender's handshake, which is answered and not stored", async () => {
    const body = '{"type":"url_verification","challenge":"<b>hello</b>"}';
    expect(await post('slack', body, await senders.slack!(NEW, body, Date.now(), ''))).toEqual({
      status: 200,
      text: '<b>hello</b>',
    });
    expect((await post('slack', body)).status).toBe(401);
    const asked = await fetch(new URL('/webhooks/own?challenge=1234', suite.app.url));
    expect([await asked.text(), asked.headers.get('content-type'), await suite.app.runTasks()]).toEqual([
      '1234',
      'text/plain; charset=utf-8',
      0,
    ]);
    expect((await fetch(new URL('/webhooks/stripe', suite.app.url))).status).toBe(405);
    expect((await post('unknown', '{}')).status).toBe(404);
  });

  it("passes a function of one's own only if that says true", async () => {
    const send = (token: string) => post(`own?token=${encodeURIComponent(token)}`, '{}');
    expect(await send(NEW)).toEqual({ status: 200, text: '[accepted]' });
    expect(
      await Promise.all([OTHER, 'throw', 'text'].map(async (token) => (await send(token)).status)),
    ).toEqual([401, 401, 401]);
  });

  it('to an unverified webhook is bounded and checked, and is never taken for a repeat', async () => {
    const bodies = [
      '{"meter":1}',
      '\uFEFF{"meter":1}',
      '{"meter":"one"}',
      '{',
      '',
      Buffer.from([0xff]),
      `{"meter":1}${' '.repeat(100)}`,
    ];
    const statuses = [];
    for (const body of bodies) statuses.push((await post('hint', body)).status);
    expect([statuses, await suite.app.runTasks(hooks.hint)]).toEqual([
      [200, 200, 400, 400, 400, 400, 413],
      2,
    ]);
  });

  it('gets 503 while its event cannot be stored', async () => {
    const { db } = suite.first.database!;
    const query = db.query.bind(db);
    db.query = () => query(`select set_config('transaction_read_only', 'on', true); delete from note`);
    const { status } = await post('hint', '{"meter":1}');
    db.query = query;
    expect(status).toBe(503);
  });
});

describe('a handler', () => {
  const batch = (...items: object[]) => suite.app.webhook(hooks.readings, { items });

  it('gets each event of a batch once and typed, and its signal waits for a run that comes later', async () => {
    handle = ({ meter }, { db }) => db.unitOfWork((tx: never) => read.send(tx, String(meter), 42));
    const [first, second] = [
      { id: 'a', meter: 1, at: '2027-01-01T00:00:00Z' },
      { id: 'b', meter: 2 },
    ];
    expect([await batch(first, first), await batch(second, first), await batch()]).toEqual([200, 200, 200]);
    expect(seen).toEqual([{ ...first, at: new Date('2027-01-01') }, second]);
    expect(await awaiting.start(suite.app.db)).toMatchObject({ status: 'done', result: 42 });
  });

  it('that fails holds up the later events of its key alone, and ends as a dead letter', async () => {
    handle = async ({ id, meter }, { db }) => {
      if (id === 'a') throw new BreakwaterError('LATER', 'Try later.', { retryAfterMs: 0 });
      await credit(db, meter, 1);
    };
    await batch(
      { id: 'a', meter: 1 },
      { id: 'b', meter: 1 },
      { id: 'c', meter: 2 },
      { id: 'd', meter: 'none' },
    );
    expect(seen.map(({ id }) => id).sort((a, b) => a.localeCompare(b))).toEqual(['a', 'c']);
    await suite.app.skipTime('2s');
    expect([seen.slice(2).map(({ id }) => id), await suite.credits()]).toEqual([
      ['a', 'b'],
      [1, 1, 0, 0],
    ]);

    const { deadLetters } = await suite.first.durable!.status();
    expect(deadLetters.map(({ task, problem }) => `${task} ${problem}`)).toEqual([
      'webhook.readings LATER: Try later.',
      expect.stringMatching(/InvalidEvent.*at meter/),
    ]);
    handle = () => {};
    await suite.first.durable!.operator.retryDeadLetter(deadLetters[0]!.id);
    await suite.app.skipTime(0);
    expect((await suite.first.durable!.status()).deadLetters).toHaveLength(1);
  });

  describeOnPostgres('at two replicas', () => {
    it('takes the events of one key one at a time and in order, and others meanwhile', async () => {
      const held = gate();
      const running = new Set<number>();
      let overlaps = 0;
      handle = async ({ id, meter }, { db }) => {
        if (running.has(meter)) overlaps += 1;
        running.add(meter);
        await (id === '0' ? held.pass() : credit(db, meter, 1));
        running.delete(meter);
      };
      const replicas = [await suite.start(true), await suite.start(true)];
      for (let id = 0; id < 24; id += 1) {
        const body = JSON.stringify({ items: [{ id: String(id), meter: 1 + (id % 2) }] });
        await post(
          'readings',
          body,
          await senders['standard-webhooks']!(NEW, body, Date.now(), String(id)),
          replicas[(id >> 1) % 2]!.gateway.url,
        );
      }
      await until(() => seen.length === 13);
      held.open();
      await until(() => seen.length === 24);
      const order = (meter: number) =>
        seen.filter((event) => event.meter === meter).map(({ id }) => Number(id));
      expect([overlaps, order(1)]).toEqual([0, Array.from({ length: 12 }, (_, index) => 2 * index)]);
    });
  });
});

it('is not defined without a way to verify, and does not start in production without a usable secret', () => {
  expect(() => webhook('open', { run } as any)).toThrow(/verify of webhook 'open'/);
  expect(() => webhook('typo', { verify: 'strype', run } as any)).toThrow(/'stripe'/);
  expect(() => webhook('loose', { verify: { header: 'x', timestamp: { header: 't' } }, run })).toThrow(
    /read and sign/,
  );
  const problems = (environment: object) => {
    const reader = new SettingsReader({ NODE_ENV: 'production', ...environment });
    readDurableSettings(reader, [webhook('bank-a', { verify: 'standard-webhooks', run })]);
    return () => reader.assertValid();
  };
  expect(problems({})).toThrow(/BANK_A_WEBHOOK_SECRET is not set/);
  expect(problems({ BANK_A_WEBHOOK_SECRET: 'whsec_' })).toThrow(/must be in base64/);
  expect(problems({ BANK_A_WEBHOOK_SECRET: ' , ' })).toThrow(/holds no secret/);
  expect(problems({ BANK_A_WEBHOOK_SECRET: NEW })).not.toThrow();
});
