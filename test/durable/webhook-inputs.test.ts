import { createHmac, timingSafeEqual } from 'node:crypto';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { fromEnv, webhook } from 'breakwater';
import { z } from 'zod';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { HMAC_SCHEMES } from '../../src/signatures/hmac-schemes.ts';
import { signWebhook } from '../../src/signatures/webhook-signatures.ts';
import { readDurableSettings } from '../../src/durable/durable-settings.ts';
import { useBilling } from './billing.ts';

const KEY = `whsec_${Buffer.from('key'.repeat(8)).toString('base64')}`;
const ADYEN_KEY = 'ab'.repeat(32);
const FORM = 'application/x-www-form-urlencoded';
const secret = fromEnv('SECRET');
let seen: any[];
const run = (event: any) => {
  seen.push(event);
  if (event.fails) throw new Error('It fails.');
};

const signAsAdyen = (item: any, key: string) => {
  const { pspReference, originalReference, merchantAccountCode, merchantReference, amount } = item;
  const fields = [pspReference, originalReference, merchantAccountCode, merchantReference];
  return createHmac('sha256', Buffer.from(key, 'hex'))
    .update([...fields, amount.value, amount.currency, item.eventCode, item.success].join(':'))
    .digest();
};
const itemsOf = (body: any) => body.notificationItems.map((each: any) => each.NotificationRequestItem);

const suite = useBilling({
  environment: { SECRET: KEY, ADYEN_WEBHOOK_SECRET: ADYEN_KEY },
  workflows: [
    webhook('any', { verify: 'github', secret, bodyBytes: 50_000, run }),
    webhook('svix', { verify: 'standard-webhooks', secret, run }),
    webhook('objects', { verify: 'stripe', secret, events: (body: any) => [body.data.object], run }),
    webhook('commits', { verify: 'github', secret, events: (body: any) => body.commits, run }),
    webhook<any>('named', { verify: 'github', secret, id: ({ id }) => id, key: ({ key }) => key, run }),
    webhook('greeted', { verify: 'unverified', handshake: async ({ query }) => query.token, run }),
    webhook('hints', { verify: 'unverified', events: (body: any) => body, run }),
    webhook('adyen', {
      verify: ({ body }, keys) =>
        itemsOf(JSON.parse(String(body))).every((item: any) =>
          keys.some((key) =>
            timingSafeEqual(signAsAdyen(item, key), Buffer.from(item.additionalData.hmacSignature, 'base64')),
          ),
        ),
      events: itemsOf,
      event: z.object({ pspReference: z.string(), eventCode: z.string(), success: z.string() }),
      id: ({ pspReference, eventCode, success }) => `${pspReference} ${eventCode} ${success}`,
      answer: '[accepted]',
      run,
    }),
  ],
});

beforeEach(() => void (seen = []));

const sign = (body: string | Buffer, scheme: keyof typeof HMAC_SCHEMES = 'github') =>
  signWebhook(HMAC_SCHEMES[scheme], KEY, Buffer.from(body), 'id', Date.now());

/** In chunks, and handled before it returns. */
async function post(path: string, body: string | Buffer, headers: object = sign(body)) {
  const status = await new Promise((resolve, reject) => {
    const sending = request(
      new URL(`/webhooks/${path}`, suite.app.url),
      { method: 'POST', headers: { 'Content-Type': 'application/json', ...headers } },
      (answer) => resolve(answer.resume().statusCode),
    ).on('error', reject);
    sending.write(Buffer.from(body).subarray(0, 3));
    sending.end(Buffer.from(body).subarray(3));
  });
  await suite.app.runTasks();
  return status;
}
const postAs = (type: string, body: string | Buffer) =>
  post('any/', body, { ...sign(body), 'Content-Type': type });

describe('a body', () => {
  it('keeps whatever JSON can say', async () => {
    const body = `{"id":"\\u0000${'x'.repeat(9_000)}\\ud83d","key":"\\udc00\\u0000","__proto__":{"\\ud83d":1e400}}`;
    expect([await post('named', body), await post('named', body)]).toEqual([200, 200]);
    expect(seen.map((event) => Object.entries(event))).toEqual([Object.entries(JSON.parse(body))]);
  });

  it('may be compressed, before or after it was signed, and is still bounded', async () => {
    const gzip = { 'Content-Encoding': 'gzip' };
    const [first, second, large] = ['{"n":1}', '{"n":2}', `{"n":3}${' '.repeat(50_000)}`];
    expect([
      await post('any', gzipSync(first), { ...gzip, ...sign(gzipSync(first)) }),
      await post('any', gzipSync(second), { ...gzip, ...sign(second) }),
      await post('any', gzipSync(second), { ...gzip, ...sign(first) }),
      await post('any', gzipSync(large), { ...gzip, ...sign(large) }),
      await post('any', first, { ...gzip, ...sign(first) }),
    ]).toEqual([200, 200, 401, 413, 200]);
    expect(seen).toEqual([{ n: 1 }, { n: 2 }]);
  });

  it('is read in the charset that it names, and is never garbled', async () => {
    expect([
      await postAs('application/json; charset="ISO-8859-1"', Buffer.from('{"a":"Zoë"}', 'latin1')),
      await postAs('application/json', '{"b":"Zoë"}'),
      await postAs(`${FORM}; charset=EUC-KR`, 'c=%C7%D1+%2B&&d&e=1%=2'),
      await postAs(FORM, 'f=Zo%EB'),
    ]).toEqual([200, 200, 200, 400]);
    expect(seen).toEqual([{ a: 'Zoë' }, { b: 'Zoë' }, { c: '한 +', d: '', e: '1%=2' }]);
  });

  it('that nobody has signed holds a bounded number of events', async () => {
    const send = (count: number) => post('hints', JSON.stringify(Array.from({ length: count }, () => ({}))));
    expect([await send(2), await send(1_001), seen.length]).toEqual([200, 413, 2]);
  });

  it('is refused if it is too deep to be read back', async () => {
    const send = (levels: number) => post('greeted', '['.repeat(levels) + ']'.repeat(levels));
    expect([await send(256), await send(3_000), await send(100_000)]).toEqual([200, 400, 400]);
  });

  it('may be JSON that is called a form, as by curl', async () => {
    await postAs(FORM, '{"sum":"1+1=2"}');
    expect(seen).toEqual([{ sum: '1+1=2' }]);
  });
});

describe('a repeat', () => {
  it("is known by its sender's event, whichever part of it is handled", async () => {
    for (const id of ['evt_1', 'evt_2', 'evt_1']) {
      const body = JSON.stringify({ id, data: { object: { id: 'pi_1', after: id } } });
      await post('objects', body, sign(body, 'stripe'));
    }
    for (const ref of ['draft', 'main', 'main'])
      await post('commits', JSON.stringify({ ref, commits: [{ after: 'push' }] }));
    expect(seen.map(({ after }) => after)).toEqual(['evt_1', 'evt_2', 'push', 'push']);
  });

  it('is never known by an id that says nothing', async () => {
    const statuses = [];
    for (const [n, id] of ['', '', { a: 1 }, { a: 2 }].entries())
      statuses.push(await post('named', JSON.stringify({ id, n })));
    expect([statuses, seen.length]).toEqual([[200, 200, 500, 500], 2]);
  });

  it('is dropped after its dead letter was discarded, which holds up nothing', async () => {
    const body = '{"id":"a","key":"k","fails":true}';
    await post('named', body);
    const { durable } = suite.first;
    await durable!.operator.discardDeadLetter((await durable!.status()).deadLetters[0]!.id);
    await post('named', body);
    await post('named', '{"id":"b","key":"k"}');
    expect([seen.map(({ id }) => id), (await durable!.status()).deadLetters]).toEqual([['a', 'b'], []]);
  });
});

describe('a sender', () => {
  it('may be Svix, which has its own names for the headers', async () => {
    const headers = Object.entries(sign('{}', 'standard-webhooks')).map(([name, value]) => [
      name.replace('webhook', 'Svix'),
      value,
    ]);
    expect(await post('svix', '{}', Object.fromEntries(headers))).toBe(200);
    await post('svix', '{}', sign('{}', 'standard-webhooks'));
    expect(seen).toEqual([{}]);
  });

  it('may be Adyen, which signs some fields of each item', async () => {
    const item = (pspReference: string, key = ADYEN_KEY) => {
      const fields = { pspReference, eventCode: 'AUTHORISATION', success: 'true', amount: { value: 5 } };
      const additionalData = { hmacSignature: signAsAdyen(fields, key).toString('base64') };
      return { NotificationRequestItem: { ...fields, additionalData } };
    };
    const send = (...notificationItems: object[]) => post('adyen', JSON.stringify({ notificationItems }), {});
    expect([
      await send(item('a')),
      await send(item('b'), item('a')),
      await send(item('c'), item('d', 'cd')),
    ]).toEqual([200, 200, 401]);
    expect(seen.map(({ pspReference }) => pspReference)).toEqual(['a', 'b']);
  });

  it('is refused with the cause at hand when verify throws', async () => {
    const errors: unknown[] = [];
    suite.first.runtime.events.on('webhook.received', ({ error }) => void errors.push(error));
    expect([await post('adyen', '{}'), String(errors)]).toEqual([401, expect.stringContaining('TypeError')]);
  });

  it('may shake hands with any body, and an async handshake swallows no event', async () => {
    expect([await post('greeted?token=1', 'hello'), await post('greeted', '{"n":1}')]).toEqual([200, 200]);
    expect(seen).toEqual([{ n: 1 }]);
  });
});

it('does not start in production without the secret that a function of its own asks for', () => {
  const start = (verify: (request: any, secrets: readonly string[]) => boolean) => () => {
    const reader = new SettingsReader({ NODE_ENV: 'production' });
    readDurableSettings(reader, [webhook('own', { verify, run })]);
    reader.assertValid();
  };
  expect(start(({ headers }, [token]) => headers.token === token)).toThrow(/OWN_WEBHOOK_SECRET is not set/);
  expect(start(({ headers }) => headers.token === 'checked elsewhere')).not.toThrow();
});

it('does not start with two secrets that would be taken for one', () => {
  const reader = new SettingsReader({ CARDS_WEBHOOK_SECRET: `${KEY} ${KEY}` });
  readDurableSettings(reader, [webhook('cards', { verify: 'stripe', run })]);
  expect(() => reader.assertValid()).toThrow(/commas between/);
});
