import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { readAdminSettings } from '../../src/admin/admin-settings.ts';
import type { Application } from '../../src/app/application.ts';
import { SettingsReader } from '../../src/core/settings/settings-reader.ts';
import { startReferenceApp } from '../support/application.ts';
import { startQuickApp } from './quick-app.ts';
import { act, askAdmin, statusAt } from './admin-http.ts';

const ADMIN_TOKEN = 'an-admin-token-for-tests-long-enough';

function settingsFor(environment: Record<string, string>, publicPort = 4000) {
  const reader = new SettingsReader(environment);
  const settings = readAdminSettings(reader, publicPort);
  reader.assertValid();
  return settings;
}

describe('settings', () => {
  test('by default it is the next port, on loopback', () => {
    expect(settingsFor({})).toEqual({ host: '127.0.0.1', port: 4001, token: undefined });
    expect(settingsFor({}, 0).port).toBe(0);
    expect(() => settingsFor({}, 65_535)).toThrow('ADMIN_PORT is not set');
    expect(() => settingsFor({ ADMIN_PORT: '4000' })).toThrow('must differ from PORT');
  });

  test.each(['0.0.0.0', '::', '10.0.0.1', '127.0.0.1.example.com'])('%s demands a token', (ADMIN_HOST) => {
    expect(() => settingsFor({ ADMIN_HOST })).toThrow('ADMIN_TOKEN is not set');
    expect(() => settingsFor({ ADMIN_HOST, ADMIN_TOKEN: 'short' })).toThrow('at least 32');
    expect(settingsFor({ ADMIN_HOST, ADMIN_TOKEN }).token).toBe(ADMIN_TOKEN);
  });
});

describe('without a token', () => {
  let app: Application;
  beforeAll(async () => void (app = await startQuickApp({})));
  afterAll(() => app.stop());
  const order = { upstream: 'points', mode: 'open' };

  test.each([
    [{ host: 'rebound.example' }],
    [{ host: 'localhost.rebound.example', origin: 'http://localhost.rebound.example' }],
    [{ origin: 'https://other.example' }],
    [{ origin: 'http://127.0.0.1:1' }],
    [{ origin: 'null' }],
  ])('refuses %j, and changes nothing', async (headers) => {
    for (const path of ['/', '/metrics', '/api/status']) {
      expect((await askAdmin(app.admin.url, path, headers)).status).toBe(403);
    }
    expect((await act(app.admin.url, 'force-breaker', order, headers)).status).toBe(403);
    expect(JSON.stringify(app.upstreams.status())).not.toContain('"open"');
  });

  test('serves its own page, also through a tunnel on another port', async () => {
    const { status, headers } = await askAdmin(app.admin.url, '/', {
      host: 'LOCALHOST:9',
      origin: 'http://localhost:9',
    });
    expect(status).toBe(200);
    expect(headers['content-security-policy']).toContain("default-src 'none'");
  });

  test.each([
    '/../package.json',
    '/../jest.config.js',
    '/%2e%2e/jest.config.js',
    '//etc/x.js',
    '/missing.js',
  ])('has no file at %s', async (path) => expect((await askAdmin(app.admin.url, path)).status).toBe(404));

  test('says what is wrong with an action', async () => {
    const { url } = app.admin;
    const json = { 'content-type': 'application/json' };
    const path = '/api/actions/force-breaker';
    expect((await askAdmin(url, path, { 'content-type': 'text/plain' }, JSON.stringify(order))).status).toBe(
      415,
    );
    expect((await askAdmin(url, path, json, '{')).status).toBe(400);
    expect((await askAdmin(url, path, json, ' '.repeat(70_000))).status).toBe(413);
    expect(await act(url, 'force-breaker', { ...order, mode: 'ajar' })).toMatchObject({
      status: 400,
      body: expect.stringContaining('mode'),
    });
    expect(await act(url, 'force-breaker', { ...order, provider: 'nobody' })).toMatchObject({
      status: 404,
      body: expect.stringContaining('no such upstream or provider'),
    });
    expect(await act(url, 'constructor', {})).toMatchObject({
      status: 404,
      body: expect.stringContaining('force-breaker'),
    });
  });

  test('a port that is taken stops the start, and names the variable', async () => {
    const ADMIN_PORT = new URL(app.admin.url).port;
    await expect(startQuickApp({ ADMIN_PORT })).rejects.toThrow(/another program.*ADMIN_PORT/);
  });
});

test('with a token, all but the empty page demands it, under any name', async () => {
  const app = await startQuickApp({ ADMIN_TOKEN });
  try {
    const right = { authorization: `Bearer ${ADMIN_TOKEN}`, host: 'replica-1:4001' };
    for (const path of ['/metrics', '/api/status']) {
      expect((await askAdmin(app.admin.url, path)).status).toBe(401);
      expect((await askAdmin(app.admin.url, path, { authorization: `Bearer ${ADMIN_TOKEN}x` })).status).toBe(
        401,
      );
      expect((await askAdmin(app.admin.url, path, right)).status).toBe(200);
    }
    expect((await act(app.admin.url, 'run-schedule', { name: 'reconcile-charges' })).status).toBe(401);
  } finally {
    await app.stop();
  }
});

test('where an upstream is real, there is no switch for it and no demo traffic', async () => {
  const app = await startReferenceApp({ PAYMENTS_URL: 'http://127.0.0.1:9' }, { workers: false });
  try {
    expect((await statusAt(app.admin.url)).demoTraffic).toBeUndefined();
    expect((await act(app.admin.url, 'set-demo-traffic', { running: true })).status).toBe(404);
    const dead = { upstream: 'payments', provider: 0, condition: 'dead' };
    expect((await act(app.admin.url, 'set-sandbox', dead)).status).toBe(404);
  } finally {
    await app.stop();
  }
});
