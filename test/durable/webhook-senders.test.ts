import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { sign as signAsGitHub } from '@octokit/webhooks-methods';
import { fromEnv, standIn, startSandbox, webhook } from 'breakwater';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { HMAC_SCHEMES, type SchemeName } from '../../src/signatures/hmac-schemes.ts';
import { signWebhook } from '../../src/signatures/webhook-signatures.ts';
import { readDurableSettings } from '../../src/durable/durable-settings.ts';
import { linkedProject, succeeds } from '../support/linked-project.ts';
import { ROOT } from '../support/replica.ts';
import { useBilling } from './billing.ts';

const secretOf = (word: string, bytes = 24) => `whsec_${Buffer.alloc(bytes, word).toString('base64')}`;
const [KEY, SECOND, THIRD] = [secretOf('key'), secretOf('second'), secretOf('third')];
const KNOWN = Object.keys(HMAC_SCHEMES) as SchemeName[];
const secret = fromEnv('SECRET');
let seen: any[];
const run = (event: unknown, { headers }: any) => void seen.push({ event, headers });

const known = KNOWN.map((verify) => webhook(verify, { verify, secret, run }));
const suite = useBilling({
  environment: { SECRET: KEY, SUPABASE_WEBHOOK_SECRET: `v1,${KEY},${SECOND}, v1,${THIRD}` },
  workflows: [
    ...known,
    webhook('supabase', { verify: 'standard-webhooks', run }),
    webhook('hex', { verify: { header: 'x-signature' }, secret, run }),
    webhook('url', { verify: { header: 'x-signature', encoding: 'base64url' }, secret, run }),
    webhook('numbered', {
      verify: { header: 'x-signature' },
      secret,
      id: (_, headers) => headers['x-number'],
      run,
    }),
  ],
});

beforeEach(() => void (seen = []));

async function post(name: string, body: string, headers: object) {
  const answer = await fetch(new URL(`/webhooks/${name}`, suite.app.url), {
    method: 'POST',
    body: body || undefined,
    headers: { ...headers },
  });
  await answer.arrayBuffer();
  await suite.app.runTasks();
  return answer.status;
}

const sign = (scheme: SchemeName, body: string, key = KEY, id = 'id') =>
  signWebhook(HMAC_SCHEMES[scheme], key, Buffer.from(body), id, Date.now());
const hmac = (body: string) => createHmac('sha256', KEY).update(body);

describe("Supabase's spelling", () => {
  it('gives each secret, and never the key `v1`', async () => {
    const statuses = [];
    for (const key of [KEY, SECOND, THIRD, 'v1'])
      statuses.push(await post('supabase', '{}', sign('standard-webhooks', '{}', key, key)));
    expect(statuses).toEqual([200, 200, 200, 401]);
  });

  it('may put a comma and a space between signatures', async () => {
    const at = new Date();
    const signatures = [KEY, secretOf('other')].map((key) => new StandardWebhook(key).sign('id', at, '{}'));
    const headers = { 'webhook-id': 'id', 'webhook-timestamp': String(Math.floor(+at / 1000)) };
    const send = (list: string) => post('supabase', '{}', { ...headers, 'webhook-signature': list });
    expect([await send(signatures.join(', ')), await send(`${signatures[0]},`)]).toEqual([200, 401]);
  });
});

describe('a secret', () => {
  const start = (verify: any, text: string, NODE_ENV = 'production') => {
    const reader = new SettingsReader({ NODE_ENV, HOOK_WEBHOOK_SECRET: text });
    const { webhooks } = readDurableSettings(reader, [webhook('hook', { verify, run })]);
    reader.assertValid();
    return webhooks[0]!.secrets;
  };
  const ownFunction = (_: unknown, secrets: string[]) => secrets.length > 0;

  it.each<[any, string, string]>([
    ['standard-webhooks', secretOf('a', 15), secretOf('a', 16)],
    ['standard-webhooks', `v1,${KEY.slice(6)}`, `v1,${KEY}`],
    ['stripe', `whsec_${'a'.repeat(15)}`, `whsec_${'a'.repeat(16)}`],
    ['github', `${'a'.repeat(30)},b`, 'a'.repeat(16)],
    ['shopify', 'secret', 'ab'.repeat(16)],
    ['slack', `changeme, ${KEY}`, `${SECOND}, ${KEY}`],
    [{ header: 'x', key: 'hex' }, 'ab'.repeat(15), 'ab'.repeat(16)],
    [ownFunction, 'token', `v1,${KEY}`],
  ])('of %p that could be guessed stops production alone: %s', (verify, short, long) => {
    expect(() => start(verify, short)).toThrow(
      /HOOK_WEBHOOK_SECRET holds a secret of under 16 bytes.*openssl/,
    );
    expect(() => [start(verify, long), start(verify, short, 'development')]).not.toThrow();
  });

  it("reaches a function of one's own without Supabase's `v1,` and `|`", () => {
    expect(start(ownFunction, `v1,${KEY}|v1,${SECOND}`, 'test')).toEqual([KEY, SECOND]);
  });

  it.each([`${KEY}|${SECOND}`, `v1,${KEY} v1,${SECOND}`])('is refused where two would be one: %s', (text) => {
    expect(() => start('stripe', text)).toThrow(/commas between/);
  });
});

describe('a signature', () => {
  it.each(KNOWN)('of %s passes only as it was written', async (scheme) => {
    const { header } = HMAC_SCHEMES[scheme];
    const headers = sign(scheme, '{}');
    const right = headers[header]!;
    const altered = [
      ...['0', 'z', '=', '!', 'zz00', 'é'].map((more) => right + more),
      `${right.slice(0, -4)}*${right.slice(-4)}`,
      right.slice(0, -1),
    ];
    const statuses = [];
    for (const signature of [...altered, right])
      statuses.push(await post(scheme, '{}', { ...headers, [header]: signature }));
    expect(statuses).toEqual([...altered.map(() => 401), 200]);
  });

  it('may be hex in either case, or base64url with or without its padding', async () => {
    const [hex, url] = [hmac('{}').digest('hex'), hmac('{}').digest('base64url')];
    const send = (name: string, signature: string) => post(name, '{}', { 'x-signature': signature });
    expect([
      await send('hex', hex.toUpperCase()),
      await send('url', url),
      await send('url', `${url}=`),
      await send('url', `${url}==`),
    ]).toEqual([200, 200, 200, 401]);
  });
});

describe('events that are alike', () => {
  it("are told apart by GitHub's delivery id, which a redelivery keeps", async () => {
    const deliveries = { 1: 'added', 2: 'removed', 3: 'added', 4: 'removed' };
    for (const id of [1, 2, 3, 4, 3] as const) {
      const body = JSON.stringify({ action: deliveries[id] });
      await post('github', body, {
        'X-Hub-Signature-256': await signAsGitHub(KEY, body),
        'X-GitHub-Event': 'member',
        'X-GitHub-Delivery': `guid-${id}`,
      });
    }
    expect(seen.map(({ event }) => event.action)).toEqual(Object.values(deliveries));
  });

  it.each(['X-Shopify', 'Shopify'])('are told apart by %s-Webhook-Id', async (prefix) => {
    const body = '{"shop_id":1}';
    const statuses = [];
    for (const id of ['a', 'b', 'a']) {
      const headers = {
        [`${prefix}-Hmac-Sha256`]: hmac(body).digest('base64'),
        [`${prefix}-Topic`]: 'shop/redact',
        [`${prefix}-Shop-Domain`]: 'shop.example',
        [`${prefix}-Webhook-Id`]: id,
        [`${prefix}-Event-Id`]: 'one action',
      };
      statuses.push(await post('shopify', body, headers));
    }
    const handled = {
      event: { shop_id: 1 },
      headers: { 'x-shopify-topic': 'shop/redact', 'x-shopify-shop-domain': 'shop.example' },
    };
    expect(statuses).toEqual([200, 200, 200]);
    expect(seen).toMatchObject([handled, handled]);
  });

  it.each(['github', 'shopify'] as const)(
    'get their own ids from a stand-in and a test of %s',
    async (scheme) => {
      const sender = standIn(scheme, { webhook: { scheme }, routes: {} });
      const sandbox = await startSandbox([sender], { secrets: { [scheme]: KEY } });
      sandbox.sendWebhooksTo([suite.app.url]);
      for (const id of ['a', 'b', 'a']) await sandbox.sendWebhook(scheme, {}, { id });
      await sandbox.stop();
      for (let times = 0; times < 2; times += 1) await suite.app.webhook(known[KNOWN.indexOf(scheme)]!, {});
      expect(seen).toHaveLength(4);
    },
  );

  it('are told apart by an `id` that reads a header', async () => {
    for (const number of ['1', '2', '1'])
      await post('numbered', '{}', { 'x-signature': hmac('{}').digest('hex'), 'X-Number': number });
    expect(seen).toHaveLength(2);
  });
});

describe('a POST with no body', () => {
  it.each(KNOWN)('is an event if %s has signed it', async (scheme) => {
    const statuses = [await post(scheme, '', sign(scheme, '')), await post(scheme, '', sign(scheme, '{}'))];
    expect([statuses, seen.map(({ event }) => event)]).toEqual([[200, 401], [{}]]);
  });

  it('is a repeat only if an id says so', async () => {
    const headers = { 'x-signature': hmac('').digest('hex'), 'x-number': '1' };
    for (const name of ['hex', 'hex', 'numbered', 'numbered']) await post(name, '', headers);
    expect(seen).toHaveLength(3);
  });
});

it("the manual's Stripe sample settles an intent only when it can no longer change", async () => {
  const manual = readFileSync(join(ROOT, 'docs/guides/webhooks.md'), 'utf8');
  const project = await linkedProject();
  try {
    project.write('sample.ts', /^\/\/ workflows\/stripe-events\.ts\n.*?(?=^```)/ms.exec(manual)![0]);
    project.write(
      'kinds.ts',
      `import { stripeEvents } from './sample.ts';
       const kinds = ['payment_failed', 'succeeded', 'canceled'];
       console.log(kinds.filter((kind) => stripeEvents.options.events({ type: 'payment_intent.' + kind }).length).join());`,
    );
    expect(await succeeds(project.node('kinds.ts'))).toMatch(/^succeeded,canceled$/m);
  } finally {
    project.remove();
  }
});
