import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { request } from 'undici';
import { idempotentWrite, upstream, write } from '../../src/upstream/public.ts';
import { freePort } from '../support/free-port.ts';
import { type LinkedProject, linkedProject, succeeds } from '../support/linked-project.ts';
import { ROOT } from '../support/replica.ts';
import { type Handler, json, reset, serve, settled, start, times } from './stage.ts';

const status =
  (code: number): Handler =>
  (response) =>
    json(response, code < 300 ? { id: 'pi_1' } : { error: { message: 'No.' } }, code);
const cutOff: Handler = (response) => response.write('{', () => response.destroy());
const inTurn =
  (script: Handler[]): Handler =>
  (response, seen, count) =>
    (script[count - 1] ?? script.at(-1)!)(response, seen, count);

const clients = {
  async fetch(url: string) {
    const response = await fetch(url, { method: 'POST' });
    return response.text().then(() => response.status);
  },
  async undici(url: string) {
    const { statusCode, body } = await request(url, { method: 'POST' });
    return body.text().then(() => statusCode);
  },
};

/** An SDK that sends once more after a broken connection or a 5xx, and tells only of the last answer. */
function wrapped(send: (url: string) => Promise<number>) {
  const call = async ([first, second = first]: [string, string?]) => {
    const answer = await send(first).catch(() => 500);
    return answer < 500 ? answer : send(second);
  };
  const classify = (code: number) =>
    code === 429 || code === 503
      ? 'notSent'
      : code >= 400
        ? { refused: code === 402 ? 'declined' : 'other' }
        : undefined;
  return upstream('api', {
    retry: { retries: 0 },
    operations: { keyed: idempotentWrite(call, { classify }), plain: write(call, { classify }) },
  });
}

for (const [client, send] of Object.entries(clients)) {
  test.each<[string, Handler[], string | undefined, string | undefined]>([
    ['a reset, then 429', [reset, status(429)], 'unknown', 'unknown'],
    ['a success that was cut off, then 401', [cutOff, status(401)], 'unknown', 'unknown'],
    ['500, then 400', [status(500), status(400)], 'unknown', 'unknown'],
    ['a reset, then a named refusal', [reset, status(402)], 'refused', 'unknown'],
    ['a reset, then success', [reset, status(200)], 'done', 'done'],
    ['401 alone', [status(401)], 'refused', 'refused'],
    ['503 twice', [status(503)], undefined, undefined],
  ])(`an SDK over ${client} meets %s`, async (_, script, keyed, plain) => {
    const api = wrapped(send);
    const { run } = start(api);
    for (const [operation, kind] of [
      [api.keyed, keyed],
      [api.plain, plain],
    ] as const) {
      const { url } = await serve(inTurn(script));
      expect(await settled(run(() => operation([url])))).toMatchObject(
        kind ? { kind } : { reason: 'failed' },
      );
    }
  });

  test(`an SDK over ${client} is doubted neither for another call's resend, nor for a refused connection`, async () => {
    const api = wrapped(send);
    const { run } = start(api);
    const [dead, resetting, refusing] = [
      `http://127.0.0.1:${await freePort()}`,
      (await serve(reset)).url,
      (await serve(status(401))).url,
    ];
    const outcomes = await Promise.all(
      [resetting, dead, refusing].map((url) => run(() => api.plain([url, refusing]))),
    );
    expect(outcomes.map(({ kind }) => kind)).toEqual(['unknown', 'refused', 'refused']);
  });
}

let project: LinkedProject;
beforeAll(async () => {
  project = await linkedProject();
  const manual = readFileSync(join(ROOT, 'docs/guides/sdks.md'), 'utf8');
  const sample = /^\/\/ datasources\/stripe\.ts\n.*?(?=^```)/ms.exec(manual)![0];
  const onLoopback = sample.replace(
    'new Stripe(key, settings)',
    "new Stripe(key, { ...settings, host: '127.0.0.1', protocol: 'http', port: process.argv[2], telemetry: false })",
  );
  if (onLoopback === sample) throw new Error('The sample would call Stripe itself.');
  project.write('stripe.ts', onLoopback);
  project.write('sample.ts', sample);
  const source = (path: string) => JSON.stringify(join(ROOT, 'src', path));
  project.write(
    'pay.ts',
    `import { createRuntime } from ${source('core/runtime.ts')};
     import { createScope, runInScope } from ${source('core/scope.ts')};
     import { Upstreams } from ${source('upstream/upstreams.ts')};
     import { stripe } from './stripe.ts';
     process.env.STRIPE_SECRET_KEY = process.argv[3];
     const runtime = createRuntime();
     const upstreams = Upstreams.standalone(runtime, stripe);
     const pay = (amount) => runInScope(createScope(runtime), () => stripe.pay({ amount, currency: 'eur' }));
     const endings = Array.from({ length: Number(process.argv[4]) }, (_, amount) =>
       pay(amount).then(({ kind }) => kind, ({ cause }) => cause.message));
     console.log(JSON.stringify(await Promise.all(endings)));
     await upstreams.close();`,
  );
});
afterAll(() => project.remove());

async function pay(key: string, scripts: Handler[][]) {
  const { url, seen } = await serve((response, sent) => {
    const script = scripts[Number(new URLSearchParams(sent.body).get('amount'))]!;
    inTurn(script)(response, sent, seen.filter(({ body }) => body === sent.body).length);
  });
  const output = await succeeds(project.node('pay.ts', new URL(url).port, key, String(scripts.length)));
  return { endings: JSON.parse(/^\[.*\]$/m.exec(output)![0]), seen };
}

test("the manual's Stripe sample never denies a charge that may have been made", async () => {
  const { endings } = await pay('sk_test_1', [
    [reset, status(429)],
    [reset, status(401)],
    [reset, status(200)],
    [status(401)],
    [status(402)],
    [status(429)],
  ]);
  expect(endings).toEqual([
    ...times(2, () => 'unknown'),
    'done',
    expect.stringContaining('credentials'),
    'refused',
    expect.stringContaining('the function failed'),
  ]);
});

test("the manual's Stripe sample says that nothing was sent without a key, and why", async () => {
  expect(await pay('', [[status(200)]])).toEqual({
    endings: [expect.stringContaining('STRIPE_SECRET_KEY')],
    seen: [],
  });
});

test("in a test and in a simulation, the manual's Stripe sample reaches only its stand-in, and faults reach the SDK", async () => {
  project.write(
    'tested.ts',
    `import assert from 'node:assert/strict';
     import { standIn, workflow } from 'breakwater';
     import { simulate, startTestApp } from 'breakwater/testing';
     import { stripe } from './sample.ts';
     process.env.STRIPE_SECRET_KEY = 'sk_live_of_the_shell';
     const fake = standIn('stripe', {
       state: () => ({ byKey: new Map() }),
       routes: {
         'POST /v1/payment_intents': ({ headers, state }) => {
           assert.doesNotMatch(headers.authorization, /live/);
           const key = headers['idempotency-key'];
           if (!state.byKey.has(key)) state.byKey.set(key, { id: 'pi_' + state.byKey.size });
           return { body: state.byKey.get(key) };
         },
       },
     });
     const payment = { amount: 1, currency: 'eur' };
     const app = await startTestApp({ definitions: [stripe, fake] });
     assert.equal((await app.run(() => stripe.pay(payment))).value.id, 'pi_0');
     app.sandbox.inject('stripe', { kind: 'status', status: 500, when: 'after' });
     assert.equal((await app.run(() => stripe.pay(payment))).kind, 'unknown');
     await app.stop();

     const buy = workflow('buy', (run) => run.call('pay', { run: () => stripe.pay(payment) }));
     const { faults } = await simulate({
       definitions: [stripe, fake, buy],
       histories: 12,
       actions: { buy: (app) => buy.start(app.db, undefined) },
       async check(app) {
         const runs = await app.db.query("select from breakwater.run where status = 'done'");
         assert.equal(app.sandbox.state(fake).byKey.size, runs.length);
       },
     });
     assert.ok(faults['lost answer'] > 0);`,
  );
  await succeeds(project.node('tested.ts'));
});
