import { createPrivateKey } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { connect, type Socket } from 'node:net';
import { getCACertificates, setDefaultCACertificates, type TLSSocket } from 'node:tls';
import { describe, expect, jest, test } from '@jest/globals';
import { createRuntime } from '../../src/core/runtime.ts';
import { createScope, runInScope } from '../../src/core/scope.ts';
import { fromEnv, SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { oauth2, read, upstream, write } from '../../src/upstream/public.ts';
import { readUpstreamSettings } from '../../src/upstream/upstream-settings.ts';
import { Upstreams } from '../../src/upstream/upstreams.ts';
import { freePort } from '../support/free-port.ts';
import { until } from '../support/until.ts';
import { certificate } from './certificates.ts';
import { type Handler, hang, json, reset, serve, settled, start } from './stage.ts';

const authority = certificate('authority');
const [server, client] = [certificate('server', authority), certificate('client', authority)];
const stranger = certificate('stranger');
const mutual = { ...server, ca: authority.cert, requestCert: true };
const files = { API_TLS_CA: authority.certFile, API_TLS_CERT: client.certFile, API_TLS_KEY: client.keyFile };

const operations = { get: read('GET /'), put: write('POST /') };
const retry = { retries: 0 };
const api = upstream('api', { retry, operations });
const ok: Handler = (response) => json(response, 'ok');
const whoIsIt: Handler = (response) =>
  json(response, (response.socket as TLSSocket).getPeerCertificate().subject.CN);
const granting: Handler = (response) => json(response, { access_token: 't' });
const secured = (tokenUrl: string) =>
  upstream('api', { retry, operations, auth: oauth2({ tokenUrl, clientId: 'id', clientSecret: 's' }) });

describe('TLS', () => {
  test('takes a private CA and a client certificate as options, in every usual form', async () => {
    const { url } = await serve(whoIsIt, 0, mutual);
    const saved = `${authority.certFile}.saved`;
    writeFileSync(saved, `\uFEFF${stranger.cert}${authority.cert}`.replaceAll('\n', '\r\n'));
    const locked = createPrivateKey(client.key).export({
      type: 'pkcs8',
      format: 'pem',
      cipher: 'aes-128-cbc',
      passphrase: 'open',
    });
    const bank = upstream('api', {
      operations,
      tls: { ca: fromEnv('CA', saved), cert: fromEnv('CERT'), key: String(locked), passphrase: 'open' },
    });
    const { run } = start(bank, url, { CERT: client.cert.replaceAll('\n', '\\n') });
    expect(await run(() => bank.get())).toBe('client');
  });

  test('takes them as settings, also for the token endpoint', async () => {
    const bank = secured((await serve(granting, 0, mutual)).url);
    expect(await start(bank, (await serve(whoIsIt, 0, mutual)).url, files).run(() => bank.get())).toBe(
      'client',
    );
  });

  test("a provider uses its own, or else the upstream's", async () => {
    const { url } = await serve(whoIsIt, 0, mutual);
    const tls = { ca: authority.cert, cert: server.cert, key: server.key };
    const bank = upstream('api', { operations, providers: { a: { tls }, b: { headers: { b: 'b' } } } });
    const { run } = start(bank, `a=${url},b=${url}`, files);
    const seenAs = (provider: string) => run(() => bank.get({}, { provider }));
    expect([await seenAs('a'), await seenAs('b')]).toEqual(['server', 'client']);
  });

  test.each([
    ['an unknown authority', server, { API_TLS_CA: stranger.certFile }, 'UNABLE_TO_VERIFY'],
    ["another host's certificate", certificate('other', authority, '127.0.0.2'), files, 'ALTNAME'],
    ['a missing client certificate', mutual, { API_TLS_CA: authority.certFile }, 'CERTIFICATE_REQUIRED'],
  ])('after %s a write was not sent', async (_, options, environment, cause) => {
    const { url, seen } = await serve(ok, 0, options);
    expect(await settled(start(api, url, environment).run(() => api.put()))).toMatchObject({
      cause: { message: expect.stringContaining(cause) },
    });
    expect(seen).toEqual([]);
  });

  test.each([
    [{ API_TLS_CA: `${authority.certFile}.missing` }, /API_TLS_CA is neither.*ENOENT/],
    [{ API_TLS_CA: authority.key }, /API_TLS_CA holds no certificate/],
    [{ API_TLS_CERT: client.certFile }, /needs both a cert and a key/],
    [{ ...files, API_TLS_KEY: stranger.key }, /doesn't fit its key/],
  ])('what cannot work stops the start (%#)', (environment, message) => {
    expect(() => start(api, 'https://127.0.0.1', environment)).toThrow(message);
  });
});

describe('a proxy', () => {
  type Tunneller = (socket: Socket, port: number) => unknown;
  const tunnel: Tunneller = (socket, port) => {
    const onward = connect(port, '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    onward.on('error', () => socket.destroy());
    socket.on('close', () => onward.destroy());
  };

  async function proxy(handle = tunnel, tls?: object, forward = hang) {
    const { server: listener, url, seen } = await serve(forward, 0, tls);
    const asked: IncomingMessage[] = [];
    listener.on('connect', (request, socket: Socket) => {
      asked.push(request);
      handle(
        socket.on('error', () => {}),
        Number(request.url!.split(':').at(-1)),
      );
    });
    const withPassword = url.replace('//', '//me:p%40ss-word@');
    const environment = { NODE_USE_ENV_PROXY: '1', HTTP_PROXY: withPassword, HTTPS_PROXY: withPassword };
    return { url, asked, seen, environment };
  }

  test('carries calls and token fetches, with their certificates, and alone sees its password', async () => {
    const [{ asked, environment }, issuer, bank] = [
      await proxy(),
      await serve(granting),
      await serve(whoIsIt, 0, mutual),
    ];
    const service = secured(issuer.url);
    const { run } = start(service, bank.url, { ...environment, ...files });
    expect(await run(() => service.get({ headers: { 'Proxy-Authorization': 'mine' } }))).toBe('client');
    expect(
      asked.map(({ url, headers }) => [url, headers['proxy-authorization'], headers.authorization]),
    ).toEqual(
      [issuer, bank].map(({ url }) => [new URL(url).host, `Basic ${btoa('me:p@ss-word')}`, undefined]),
    );
    for (const { seen } of [issuer, bank]) expect(seen[0]!.headers['proxy-authorization']).toBeUndefined();
  });

  test('may itself be reached over TLS', async () => {
    const usual = getCACertificates();
    setDefaultCACertificates([authority.cert]);
    try {
      const { asked, environment } = await proxy(tunnel, server);
      const { run } = start(api, (await serve(ok, 0, server)).url, environment);
      expect([await run(() => api.get()), asked.length]).toEqual(['ok', 1]);
    } finally {
      setDefaultCACertificates(usual);
    }
  });

  const refusing =
    (status: number): Tunneller =>
    (socket) =>
      socket.end(`HTTP/1.1 ${status} No\r\n\r\n`);

  test.each<[string, Tunneller]>([
    ['the proxy answered 407', refusing(407)],
    ['the proxy answered 502', refusing(502)],
    ['no connection', (socket) => socket.destroy()],
    ['no connection', (socket) => socket.resetAndDestroy()],
  ])('whose tunnel fails has sent nothing, so a write fails over: %s', async (problem, handle) => {
    const [{ asked, environment }, backup] = [await proxy(handle), await serve(ok)];
    const main = await serve(ok, 0, problem === 'no connection' ? server : undefined);
    const { run, events } = start(api, `main=${main.url},backup=${backup.url}`, {
      ...environment,
      NO_PROXY: new URL(backup.url).host,
    });
    const attempts = events('upstream.attempt');
    expect(await run(() => api.put())).toMatchObject({ kind: 'done', provider: 'backup' });
    expect(attempts[0]).toMatchObject({ outcome: 'notSent', problem: expect.stringContaining(problem) });
    expect([asked.length, main.seen]).toEqual([1, []]);
    expect(JSON.stringify(attempts)).not.toContain('ss-word');
  });

  /** Makes no tunnels, and answers what it is asked to forward. */
  async function forwarding(handle: Tunneller, answer: Handler) {
    const { seen, asked, environment } = await proxy(handle, undefined, answer);
    const target = await serve(ok);
    const trusting = upstream('api', { retry, operations, nothingDone: [503] });
    const { run } = start(trusting, `${target.url}/v1?a=1`, environment);
    return { seen, asked, target, put: () => settled(run(() => trusting.put({ body: 7 }))) };
  }

  test.each<Tunneller>([refusing(403), refusing(405), refusing(501), (socket) => socket.destroy()])(
    'that makes no tunnel to an http:// address forwards each write once (%#)',
    async (handle) => {
      const { seen, asked, target, put } = await forwarding(handle, ok);
      expect([await put(), await put()]).toMatchObject([{ value: 'ok' }, { value: 'ok' }]);
      const headers = {
        host: new URL(target.url).host,
        'proxy-authorization': `Basic ${btoa('me:p@ss-word')}`,
      };
      const request = { url: `${target.url}/v1/?a=1`, body: '7', headers };
      expect(seen).toMatchObject([request, request]);
      expect([asked.length, target.seen]).toEqual([1, []]);
    },
  );

  test.each<[string, Handler, object]>([
    ['407 has sent nothing', (response) => json(response, 'Who?', 407), { reason: 'failed' }],
    ['503 is no promise of the upstream', (response) => json(response, 'Lost.', 503), { kind: 'unknown' }],
    ['reset leaves a write unknown', reset, { kind: 'unknown' }],
  ])('that forwards: its %s', async (_, answer, outcome) => {
    const { seen, put } = await forwarding(refusing(403), answer);
    expect([await put(), await put(), seen.length]).toMatchObject([outcome, outcome, 2]);
  });

  test('that has tunnelled is not asked to forward when it hangs up', async () => {
    const closing: Handler = (response) => json(response, 'ok', 200, { connection: 'close' });
    const { asked, seen, environment } = await proxy((socket, port) =>
      asked.length === 1 ? tunnel(socket, port) : socket.destroy(),
    );
    const { run } = start(api, (await serve(closing)).url, environment);
    await run(() => api.get());
    expect([await settled(run(() => api.put())), seen]).toMatchObject([{ reason: 'failed' }, []]);
  });

  test('that is down has sent nothing', async () => {
    const environment = { NODE_USE_ENV_PROXY: '1', http_proxy: `http://127.0.0.1:${await freePort()}` };
    const { run } = start(api, (await serve(ok)).url, environment);
    await expect(run(() => api.put())).rejects.toMatchObject({ reason: 'failed' });
  });

  test('whose tunnel opens after the connect timeout carries no write', async () => {
    const waiting: Parameters<Tunneller>[] = [];
    const [{ environment }, target] = [await proxy((...asked) => waiting.push(asked)), await serve(ok)];
    const { run, clock } = start(api, target.url, environment);
    const call = settled(run(() => api.put()));
    await until(() => waiting.length + target.seen.length);
    await clock.advance(3_000);
    expect(await call).toMatchObject({ reason: 'timeout' });
    tunnel(...waiting[0]!);
    const next = run(() => api.get());
    await until(() => waiting.length > 1 || target.seen.length);
    if (waiting[1]) tunnel(...waiting[1]);
    await next;
    expect(target.seen.map(({ method }) => method)).toEqual(['GET']);
  });

  test('whose tunnel breaks after the request leaves a write unknown', async () => {
    const [{ asked, environment }, target] = [await proxy(), await serve(reset)];
    expect(await start(api, target.url, environment).run(() => api.put())).toMatchObject({ kind: 'unknown' });
    expect([asked.length, target.seen.length]).toEqual([1, 1]);
  });

  test('is not asked for a stand-in', async () => {
    const [{ asked, environment }, standIn] = [await proxy(), await serve(ok)];
    const runtime = createRuntime();
    const settings = readUpstreamSettings(new SettingsReader(environment), [api], new Set(['api']));
    const upstreams = new Upstreams(runtime, settings, { api: [standIn.url] });
    expect([await runInScope(createScope(runtime), () => api.get()), asked]).toEqual(['ok', []]);
    await upstreams.close();
  });

  test("is asked for the gateway's own calls, such as for JWKS_URL", async () => {
    const [{ asked, environment }, { url }] = [await proxy(), await serve(ok)];
    const keys = upstream('keys', { url, operations });
    const runtime = createRuntime();
    const replaced = jest.replaceProperty(process, 'env', environment);
    const upstreams = Upstreams.standalone(runtime, keys);
    replaced.restore();
    expect([await runInScope(createScope(runtime), () => keys.get()), asked.length]).toEqual(['ok', 1]);
    await upstreams.close();
  });

  /** Only reads settings: nothing is sent to these hosts. */
  function chosen(target: string, environment: object) {
    const proxies = { HTTP_PROXY: 'http://plain.invalid', HTTPS_PROXY: 'http://secure.invalid' };
    const reader = new SettingsReader({
      API_URL: target,
      NODE_USE_ENV_PROXY: '1',
      ...proxies,
      ...environment,
    });
    const [settings] = readUpstreamSettings(reader, [api]);
    reader.assertValid();
    return settings!.proxyFor(new URL(target))?.hostname.replace('.invalid', '');
  }

  test.each([
    ['http://a.test', {}, 'plain'],
    ['https://a.test', {}, 'secure'],
    ['https://a.test', { https_proxy: 'http://lower.invalid' }, 'lower'],
    ['https://a.test', { HTTPS_PROXY: '' }, undefined],
    ['https://a.test', { NODE_USE_ENV_PROXY: '' }, undefined],
    ['https://a.test', { NODE_USE_ENV_PROXY: '', NODE_OPTIONS: '--a --use-env-proxy' }, 'secure'],
    ['https://a.test', { NODE_OPTIONS: '--no-use-env-proxy' }, undefined],
    ['https://a.test', { NO_PROXY: '*', no_proxy: 'b.test' }, 'secure'],
  ])('for %s under %j is %s', (target, environment, name) => {
    expect(chosen(target, environment)).toBe(name);
  });

  test.each([
    ['*', ['a.test', '192.0.2.1'], []],
    ['x.test, A.test', ['a.test', 'b.a.test', 'a.test.', 'a.test:8443'], ['ba.test', 'a.test.b']],
    ['.a.test', ['a.test', 'b.a.test'], ['ba.test']],
    ['*.a.test', ['b.a.test'], ['a.test']],
    ['a.test:443', ['a.test'], ['a.test:8443']],
    ['192.0.2.1,my-host', ['192.0.2.1', 'my-host'], ['192.0.2.10']],
    ['192.0.2.1-192.0.2.100', ['192.0.2.20'], ['192.0.2.101']],
    ['192.0.2.0/25', ['192.0.2.127'], ['192.0.2.128', '[::1]']],
    ['::1,[2001:db8::1]:444', ['[::1]', '[2001:db8::1]:444'], ['[2001:db8::1]']],
  ])('is passed by under NO_PROXY=%s', (NO_PROXY, direct, proxied) => {
    expect([...direct, ...proxied].filter((host) => chosen(`https://${host}`, { NO_PROXY }))).toEqual(
      proxied,
    );
  });

  test('with a wrong URL stops the start, and is not quoted', () => {
    const starting = () => chosen('https://a.test', { HTTPS_PROXY: 'me:ss-word@proxy.invalid' });
    expect(starting).toThrow('HTTPS_PROXY must be');
    expect(starting).not.toThrow('ss-word');
  });
});
